// Package records reads CSV and JSON Lines as people save them. It finds a CSV file's separator,
// line ends and header, passes over titles and blank rows, and says on which line each row is. What
// the values mean is left to its callers.
package records

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// Limits on one row.
const (
	maxLine  = 16 << 20
	maxDepth = 200
	// MaxColumns leaves room under Postgres's 1,600 for the loader's own.
	MaxColumns = 1590
)

// headSize is how much of a file is looked at to tell its shape.
const headSize = 256 << 10

var (
	errEmpty    = errors.New("the file is empty. Check that it was saved or downloaded whole")
	errLongLine = fmt.Errorf("the row is longer than the limit of %d MiB. Look for a quote that is not closed, or for missing line ends", maxLine>>20)
	errEncoding = errors.New("the text is not UTF-8. Save the file as UTF-8, or convert it with iconv")
	ErrWide     = fmt.Errorf("there are more than %d columns, which is the limit. Split the file, or nest some fields", MaxColumns)
)

// At puts a place before an error. column is a name, and may be empty.
func At(line int64, column string, err error) error {
	if column == "" {
		return fmt.Errorf("line %d: %w", line, err)
	}
	return fmt.Errorf("line %d, column %s: %w", line, Show(column), err)
}

// Show quotes a value for a message, and shortens a long one.
func Show(value string) string {
	const most = 80
	if len(value) > most {
		return fmt.Sprintf("%.*q…", most, value)
	}
	return strconv.Quote(value)
}

// Text is a file whose beginning has been looked at.
type Text struct {
	r *bufio.Reader
	// head is valid until r is read.
	head  []byte
	whole bool
}

// Peek reads the beginning of a file.
func Peek(r io.Reader) (*Text, error) {
	t := &Text{r: bufio.NewReaderSize(r, headSize)}
	var err error
	t.head, err = t.r.Peek(headSize)
	if t.whole = errors.Is(err, io.EOF); err != nil && !t.whole {
		return nil, err
	}
	if t.whole && len(bytes.TrimSpace(t.head)) == 0 {
		return nil, errEmpty
	}
	if endsLinesWithCR(t.head) {
		swapCR(t.head)
		t.r = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(t.head), &crReader{t.r, len(t.head)}), headSize)
	}
	return t, nil
}

// IsJSON reports whether the text begins as JSON does, or has an object on a line near its top, which
// CSV would have in quotes. A header such as [id],[name] is not JSON.
func (t *Text) IsJSON() bool {
	for _, line := range bytes.SplitN(t.head, []byte("\n"), maxTitles) {
		if bytes.HasPrefix(line, []byte(`{"`)) && json.Valid(line) {
			return true
		}
	}
	rest, array := bytes.CutPrefix(bytes.TrimSpace(t.head), []byte("["))
	rest = bytes.TrimSpace(rest)
	return bytes.HasPrefix(rest, []byte("{")) || array && bytes.HasPrefix(rest, []byte("]"))
}

// endsLinesWithCR goes by the first line end outside quotes, since a cell can hold the other kind.
func endsLinesWithCR(head []byte) bool {
	quoted := false
	for i, c := range head {
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\n':
			if !quoted {
				return false
			}
		case c == '\r' && !quoted:
			return !bytes.HasPrefix(bytes.TrimLeft(head[i:], "\r"), []byte("\n"))
		}
	}
	return false
}

// crReader turns CR line ends into LF, after skipping the bytes that the head holds already.
type crReader struct {
	r    *bufio.Reader
	skip int
}

func (c *crReader) Read(p []byte) (int, error) {
	skipped, err := c.r.Discard(c.skip)
	if c.skip -= skipped; err != nil {
		return 0, err
	}
	n, err := c.r.Read(p)
	swapCR(p[:n])
	return n, err
}

func swapCR(text []byte) {
	for i, c := range text {
		if c == '\r' {
			text[i] = '\n'
		}
	}
}
