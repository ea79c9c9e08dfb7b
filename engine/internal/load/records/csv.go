package records

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
)

// CSV reads rows of the header's width.
type CSV struct {
	// Header holds the names as written, without the spaces around them.
	Header    []string
	Separator rune

	r      *csv.Reader
	guard  *guard
	above  int64 // lines that r never saw
	line   int64
	titles int
	// blanks counts rows of separators alone, and headers those that repeat the header.
	blanks, headers int
}

// CSV finds the header. isHeader knows it at sight, or is nil when any header will do.
func (t *Text) CSV(isHeader func(cells []string) bool) (*CSV, error) {
	s := t.sniff(isHeader)
	if _, err := t.r.Discard(int(s.offset)); err != nil {
		return nil, err
	}
	c := &CSV{Separator: s.separator, above: s.line - 1, line: s.line - 1, titles: s.titles}
	c.guard = &guard{r: t.r, separator: []byte{byte(s.separator)}}
	c.r = csv.NewReader(c.guard)
	c.r.Comma, c.r.FieldsPerRecord, c.r.ReuseRecord, c.r.TrimLeadingSpace = s.separator, -1, true, s.spaced
	cells, err := c.read()
	if errors.Is(err, io.EOF) {
		return nil, errEmpty
	} else if err != nil {
		return nil, err
	}
	for len(cells) > MaxColumns && !hasText(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	switch {
	case len(cells) > MaxColumns:
		return nil, At(c.line, "", ErrWide)
	case isValue(cells[0]):
		return nil, At(c.line, "", fmt.Errorf("the header begins with %s, which is a value. Put a row of column names above the data", Show(cells[0])))
	case slices.ContainsFunc(cells, func(name string) bool { return !utf8.ValidString(name) || strings.Contains(name, "\x00") }):
		return nil, At(c.line, "", errEncoding)
	}
	for _, name := range cells {
		c.Header = append(c.Header, strings.TrimSpace(name))
	}
	return c, nil
}

// Line is where the latest row begins.
func (c *CSV) Line() int64 { return c.line }

// Next returns a row, which the next call overwrites, or io.EOF.
func (c *CSV) Next() ([]string, error) {
	cells, err := c.read()
	for ; err == nil && c.repeatsHeader(cells); cells, err = c.read() {
		c.headers++
	}
	if err != nil {
		return nil, err
	}
	if len(cells) != len(c.Header) {
		if cells, err = c.fit(cells); err != nil {
			return nil, err
		}
	}
	for i, cell := range cells {
		if !utf8.ValidString(cell) {
			return nil, At(c.line, c.name(i), errEncoding)
		}
	}
	return cells, nil
}

// repeatsHeader finds the seam of two files joined by cat. In one column, it could be a value.
func (c *CSV) repeatsHeader(cells []string) bool {
	return len(c.Header) > 1 && slices.EqualFunc(cells, c.Header, func(cell, name string) bool {
		return strings.TrimSpace(strings.TrimPrefix(cell, "\uFEFF")) == name
	})
}

// fit forgives a row that differs from the header only by empty cells without a name.
func (c *CSV) fit(cells []string) ([]string, error) {
	width := len(c.Header)
	misfit := func(column int, remedy string) error {
		return At(c.line, c.name(column), fmt.Errorf("the row has %s and the header %d. %s", english.Plural(len(cells), "field", ""), width, remedy))
	}
	switch {
	case len(cells) > width && filled(cells[width:]) > 0:
		return nil, misfit(width, fmt.Sprintf("Put quotes around a value that holds %q", c.Separator))
	case len(cells) > width:
		return cells[:width], nil
	case filled(c.Header[len(cells):]) > 0:
		return nil, misfit(len(cells), "Complete or remove the row, and check that the file is not cut short")
	}
	return append(cells, make([]string, width-len(cells))...), nil
}

func (c *CSV) name(column int) string {
	if column < len(c.Header) && c.Header[column] != "" {
		return c.Header[column]
	}
	return fmt.Sprint("#", column+1)
}

func (c *CSV) read() ([]string, error) {
	for {
		c.guard.bytes, c.guard.separators = 0, 0
		cells, err := c.r.Read()
		if err != nil {
			return nil, c.explain(err, len(cells))
		}
		line, _ := c.r.FieldPos(0)
		if c.line = c.above + int64(line); slices.ContainsFunc(cells, hasText) {
			return cells, nil
		}
		if len(cells) > 1 && c.Header != nil {
			c.blanks++
		}
	}
}

func (c *CSV) explain(err error, column int) error {
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return At(c.above+int64(bad.StartLine), c.name(column), errors.New(`a quote is out of place or never closed. Put quotes around the whole value, and write "" for each quote in it`))
	}
	if errors.Is(err, errLongLine) || errors.Is(err, ErrWide) {
		return At(c.line+1, "", err)
	}
	return err
}

// Notes says what was passed over.
func (c *CSV) Notes() (notes []string) {
	for _, passed := range []struct {
		count       int
		noun, where string
	}{{c.titles, "row", " above the header"}, {c.blanks, "row", " of empty cells"}, {c.headers, "repeat", " of the header"}} {
		if passed.count > 0 {
			notes = append(notes, "passed over "+english.Plural(passed.count, passed.noun, "")+passed.where)
		}
	}
	return notes
}

// maxSeparators bounds what encoding/csv spends on one row, some 50 bytes for each field.
const maxSeparators = 1 << 20

// guard ends a row that passes the limits, which encoding/csv would otherwise gather whole.
type guard struct {
	r                 io.Reader
	separator         []byte
	bytes, separators int
}

func (g *guard) Read(p []byte) (int, error) {
	switch {
	case g.bytes > maxLine:
		return 0, errLongLine
	case g.separators > maxSeparators:
		return 0, ErrWide
	}
	n, err := g.r.Read(p)
	g.bytes += n
	g.separators += bytes.Count(p[:n], g.separator)
	return n, err
}
