// Package chart draws numbers: sparklines, gauges, bars and a line over time.
package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

// Spark draws the last width values as a row of columns, scaled from zero. The
// columns stop short of the cell's top, so that rows of them do not run together.
func Spark[N int64 | float64](values []N, width int) string {
	values = values[max(len(values)-max(width, 0), 0):]
	if len(values) == 0 {
		return ""
	}
	columns, top := []rune("▁▂▃▄▅"), float64(slices.Max(values))
	out := make([]rune, len(values))
	for i, v := range values {
		out[i] = columns[int(math.Round(share(float64(v), top)*float64(len(columns)-1)))]
	}
	return string(out)
}

// Gauge draws a share from 0 to 1 on a track of width cells.
func Gauge(t *theme.Theme, ink func(string) string, part float64, width int) string {
	width = max(width, 0)
	full := int(math.Round(share(part, 1) * float64(width)))
	return ink(strings.Repeat("█", full)) + t.Border(strings.Repeat("░", width-full))
}

// Bar draws the size of value against top. Like a Spark's columns, it stops short of the row above.
func Bar(value, top float64, width int) string {
	cells := int(math.Round(share(math.Abs(value), top) * float64(max(width, 0))))
	if cells == 0 && value != 0 {
		return text.Fit("▏", width)
	}
	return text.Fit(strings.Repeat("▆", cells), width)
}

// share is part/whole held between 0 and 1, and 0 where that has no meaning.
func share(part, whole float64) float64 {
	s := part / whole
	if whole <= 0 || math.IsNaN(s) {
		return 0
	}
	return min(max(s, 0), 1)
}
