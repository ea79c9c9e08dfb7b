package grid

import (
	"github.com/citibike-tui/citibike-tui/tui/internal/chart"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

// charted picks the column to draw as bars: the selected one if it holds
// numbers, or else the first that does. The first column is always a label.
func (m *Model) charted() (int, bool) {
	if m.column > 0 && m.columns[m.column].numeric {
		return m.column, true
	}
	for i := 1; i < len(m.columns); i++ {
		if m.columns[i].numeric {
			return i, true
		}
	}
	return 0, false
}

// Chartable reports whether the rows have a label and a number.
func (m *Model) Chartable() bool {
	_, ok := m.charted()
	return ok
}

// Bars draws a bar for each row, labelled by the text columns before its number.
func (m *Model) Bars(size layout.Size) []string {
	k := m.kit
	at, _ := m.charted()
	value := m.columns[at]
	labels, labelWidth := []int{0}, m.columns[0].width
	for i := 1; i < at && !m.columns[i].numeric; i++ {
		labels, labelWidth = append(labels, i), labelWidth+m.columns[i].width+3
	}
	labelWidth = min(labelWidth, size.W/2)
	line := func(cell func(i int) string, bar string) string {
		parts := make([]string, len(labels))
		for n, i := range labels {
			parts[n] = cell(i)
		}
		return text.Fit(text.Join(" · ", parts...), labelWidth) + "  " + text.Right(cell(at), value.width) + " " + bar
	}
	m.first, m.last = 0, len(m.columns)
	head := "  " + k.Bold(line(func(i int) string { return m.columns[i].name }, ""))
	return append([]string{head}, m.cursor.Rows(k, len(m.rows), size.W, size.H-1, func(r int) string {
		n := number(m.rows[r][at])
		ink := k.Accent
		if n < 0 {
			ink = k.Warn
		}
		return line(func(i int) string { return preview(m.rows[r][i]) }, ink(chart.Bar(n, value.top, size.W-labelWidth-value.width-5)))
	})...)
}
