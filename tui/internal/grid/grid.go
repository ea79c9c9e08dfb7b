// Package grid shows a query's rows, as a table that scrolls both ways or as a
// bar chart. Drawing costs the same for ten rows as for ten thousand, since
// only the cells in view are touched.
package grid

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

const (
	widestColumn = 44
	gap          = 2
	null         = "NULL"
)

type column struct {
	name  string
	width int
	// top is the largest size of a value in a numeric column.
	numeric bool
	top     float64
}

// Model is a table of text, with nil for NULL.
type Model struct {
	kit       ui.Kit
	columns   []column
	all, rows [][]*string
	// folded is each of all as the filter searches it.
	folded      []string
	cursor      scroll.Cursor
	column      int
	first, last int
}

// New measures the rows. It reads them all, so call it off the interface's goroutine.
func New(kit ui.Kit, result status.Result) *Model {
	m := &Model{kit: kit, all: result.Rows, rows: slices.Clone(result.Rows)}
	for _, row := range result.Rows {
		m.folded = append(m.folded, fold(row))
	}
	for i, c := range result.Columns {
		m.columns = append(m.columns, measure(c, result.Rows, i))
	}
	return m
}

func measure(of status.Column, rows [][]*string, i int) column {
	c := column{name: text.Clean(of.Name), numeric: of.Numeric}
	c.width = max(text.Width(c.name), 1)
	for _, row := range rows {
		if c.width < widestColumn {
			c.width = max(c.width, text.Width(preview(row[i])))
		}
		if c.numeric {
			c.top = max(c.top, math.Abs(number(row[i])))
		}
	}
	c.width = min(c.width, widestColumn)
	return c
}

// number is a cell's value for the chart, where NULL, NaN and infinity have no bar.
func number(cell *string) float64 {
	if cell == nil {
		return 0
	}
	n, err := strconv.ParseFloat(*cell, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}

// preview is the start of a cell, enough to fill a column.
func preview(cell *string) string {
	if cell == nil {
		return null
	}
	return text.Clean((*cell)[:min(len(*cell), 8*widestColumn)])
}

// Narrow keeps the rows that match a filter.
func (m *Model) Narrow(filter string) {
	m.cursor.Select(0)
	m.rows = m.rows[:0]
	matches := text.Matcher(filter)
	for i, line := range m.folded {
		if matches(line) {
			m.rows = append(m.rows, m.all[i])
		}
	}
}

func fold(row []*string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if cell != nil {
			cells[i] = *cell
		}
	}
	return strings.ToLower(strings.Join(cells, " "))
}

// Cell returns the selected cell and its column's name. ok is false if there is none.
func (m *Model) Cell() (name string, value *string, ok bool) {
	if len(m.rows) == 0 || len(m.columns) == 0 {
		return "", nil, false
	}
	return m.columns[m.column].name, m.rows[m.cursor.At(len(m.rows))][m.column], true
}

// Offers lists the moves.
func (m *Model) Offers() []ui.Offer {
	return append(m.cursor.Offers(len(m.rows)),
		ui.Offer{Action: keymap.Left, Run: ui.Do(func() { m.column = max(m.column-1, 0) })},
		ui.Offer{Action: keymap.Right, Run: ui.Do(func() { m.column = max(min(m.column+1, len(m.columns)-1), 0) })})
}

// Place writes the cursor's position, and on which sides there are more columns.
func (m *Model) Place() string {
	more := ""
	if m.first > 0 {
		more = "← "
	}
	if m.last < len(m.columns)-1 {
		more += "→ "
	}
	if more != "" {
		more += "column " + strconv.Itoa(m.column+1) + " of " + strconv.Itoa(len(m.columns))
	}
	return text.Join(" · ", more, m.cursor.Place(len(m.rows)))
}

// Table draws the rows under their column names.
func (m *Model) Table(size layout.Size, focused bool) []string {
	k, width := m.kit, size.W-2
	m.scrollAcross(width)
	head := "  " + m.line(width, func(i int) (string, func(string) string) { return m.columns[i].name, k.Bold })
	if len(m.rows) == 0 {
		return append([]string{head}, layout.Middle(layout.Size{W: size.W, H: size.H - 1}, k.Dim("No rows."))...)
	}
	return append([]string{head}, m.cursor.Rows(k, len(m.rows), size.W, size.H-1, func(r int) string {
		return m.line(width, func(i int) (string, func(string) string) {
			cell, ink := m.rows[r][i], k.Plain
			if focused && i == m.column && r == m.cursor.At(len(m.rows)) {
				ink = k.Cursor
			} else if cell == nil {
				ink = k.Dim
			}
			return preview(cell), ink
		})
	})...)
}

// scrollAcross moves the first column in view no more than it takes to show the selected one whole.
func (m *Model) scrollAcross(width int) {
	for m.first = min(m.first, m.column); ; m.first++ {
		used := 0
		for m.last = m.first - 1; m.last+1 < len(m.columns) && used+m.columns[m.last+1].width <= width; m.last++ {
			used += m.columns[m.last+1].width + gap
		}
		if m.last >= m.column || m.first >= m.column {
			return
		}
	}
}

func (m *Model) line(width int, cell func(i int) (string, func(string) string)) string {
	var line strings.Builder
	for i := m.first; i < len(m.columns) && width > 0; i++ {
		value, ink := cell(i)
		place := text.Fit
		if m.columns[i].numeric {
			place = text.Right
		}
		line.WriteString(ink(place(value, min(m.columns[i].width, width))))
		if width -= m.columns[i].width + gap; width > 0 {
			line.WriteString(text.Spaces(gap))
		}
	}
	return line.String()
}
