package records

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

const (
	separators = ",;\t|"
	sampleRows = 100
	maxTitles  = 20
)

var (
	quoted = regexp.MustCompile(`"[^"]*"`)
	year   = regexp.MustCompile(`^(19|20)\d\d$`)
)

// shape is one way to read a file.
type shape struct {
	separator rune
	// offset and line are where the header begins.
	offset, line int64
	header       []string
	// fits counts the sampled rows that have the header's width.
	fits int
	// titles counts the rows with text above the header.
	titles int
	// spaced says that the header has a space after a separator, as typed files do in every row.
	spaced bool
}

type sampled struct {
	cells        []string
	filled       int
	offset, line int64
	afterBlank   bool
	spaced       bool
}

// sniff picks the separator under which most rows fit a header. isHeader may be nil.
func (t *Text) sniff(isHeader func([]string) bool) shape {
	candidates := separators
	// Excel reads and writes a first line that names the separator.
	if rest, named := bytes.CutPrefix(bytes.TrimPrefix(t.head, []byte(`"`)), []byte("sep=")); named && len(rest) > 0 && strings.IndexByte(separators, rest[0]) >= 0 {
		candidates = string(rest[:1])
	}
	var best shape
	for i, separator := range candidates {
		rows := t.sample(separator)
		if len(candidates) == 1 && len(rows) > 0 {
			rows = rows[1:]
		}
		s := shapeOf(rows, isHeader)
		s.separator = separator
		if i == 0 || s.fits > best.fits || s.fits > 0 && s.fits == best.fits && len(s.header) > len(best.header) {
			best = s
		}
	}
	return best
}

// sample returns the first rows that are not blank. A row that is not CSV counts as one cell.
func (t *Text) sample(separator rune) (rows []sampled) {
	r := csv.NewReader(bytes.NewReader(t.head))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	for blank := false; len(rows) < sampleRows && r.InputOffset() < int64(len(t.head)); {
		offset := r.InputOffset()
		cells, err := r.Read()
		raw := t.head[offset:r.InputOffset()]
		if cut := !t.whole && r.InputOffset() == int64(len(t.head)); cut && len(rows) > 0 {
			break
		}
		if err != nil {
			cells = []string{string(raw)}
		}
		row := sampled{cells: cells, filled: filled(cells), offset: offset, afterBlank: blank || raw[0] == '\n' || raw[0] == '\r'}
		row.spaced = r.TrimLeadingSpace && bytes.Contains(quoted.ReplaceAll(raw, nil), []byte{byte(separator), ' '})
		if blank = row.filled == 0; !blank {
			row.line = int64(bytes.Count(t.head[:offset], []byte("\n"))) + 1
			rows = append(rows, row)
		}
	}
	return rows
}

func shapeOf(rows []sampled, isHeader func([]string) bool) shape {
	if len(rows) == 0 {
		return shape{line: 1}
	}
	at, known := -1, 0
	if isHeader != nil {
		at = slices.IndexFunc(rows, func(r sampled) bool { return isHeader(r.cells) })
	}
	if at >= 0 {
		known = sampleRows
	} else {
		at = headerAmong(rows)
	}
	s := shape{offset: rows[at].offset, line: rows[at].line, header: rows[at].cells, titles: at, fits: known, spaced: rows[at].spaced}
	for _, row := range rows[at:] {
		if len(s.header) > 1 && len(row.cells) == len(s.header) {
			s.fits++
		}
	}
	return s
}

// headerAmong passes over titles. In doubt it takes the first row, so that a misfit is reported as one.
func headerAmong(rows []sampled) int {
	width := 0
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row.cells)
		if counts[n]++; counts[n] >= counts[width] {
			width = n
		}
	}
	first := rows[0]
	if len(first.cells) == width && first.filled == width-1 && !hasText(first.cells[0]) {
		return 0 // pandas and R leave the name of the first column empty
	}
	widest := first.filled
	for i := 1; i < min(len(rows), maxTitles+1); i++ {
		row := rows[i]
		if len(row.cells) == width && isBelowTitles(first, rows[i:], widest) {
			return i
		}
		// Data under a first row that can be its header ends the search.
		if len(row.cells) == width && 2*min(first.filled, row.filled) > width && row.hasValue() {
			break
		}
		widest = max(widest, row.filled)
	}
	return 0
}

// isBelowTitles reports whether rest begins with the header. No row above it fills more cells than widest.
func isBelowTitles(first sampled, rest []sampled, widest int) bool {
	row := rest[0]
	switch {
	case row.hasValue():
		// Years name columns too, where the first row is too short to.
		return len(first.cells) < len(row.cells) && row.filled > 2*widest && !isValue(row.cells[0]) &&
			!slices.ContainsFunc(row.cells, func(cell string) bool { return isValue(cell) && !year.MatchString(cell) })
	case row.filled >= 2*widest:
		return true
	case row.filled == widest && row.afterBlank && !slices.ContainsFunc(row.cells, spelling.IsMarker):
		// As wide as the title, and set apart: it must be the one row that has only words.
		return first.hasValue() || len(rest) > 1 && !slices.ContainsFunc(rest[1:], func(r sampled) bool { return r.afterBlank || !r.hasValue() })
	}
	return row.filled > widest && row.afterBlank
}

func (s sampled) hasValue() bool { return slices.ContainsFunc(s.cells, isValue) }

// isValue reports whether a cell holds a number or a date, as a header's seldom does.
func isValue(cell string) bool {
	cell = strings.TrimSpace(cell)
	_, point := spelling.ParseNumber(cell, spelling.Point)
	_, comma := spelling.ParseNumber(cell, spelling.Comma)
	_, date := spelling.ParseTime(cell)
	return point || comma || date
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if hasText(cell) {
			n++
		}
	}
	return n
}

func hasText(cell string) bool { return strings.TrimSpace(cell) != "" }
