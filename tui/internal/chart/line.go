package chart

import (
	"math"
	"strings"
	"time"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"

	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

// Point is a figure at a moment.
type Point struct {
	At    time.Time
	Value float64
}

// Line is a chart of points, oldest first, with its axis at zero.
type Line struct {
	Points []Point
	// Unit writes a value for the axis.
	Unit func(float64) string
	// Ceiling is the least that the axis reaches.
	Ceiling float64
	Ink     func(string) string
}

// Draw draws the chart in braille dots, with times in the given zone.
func (l Line) Draw(t *theme.Theme, size layout.Size, zone *time.Location) []string {
	if len(l.Points) < 2 || size.H < 3 || size.W < 24 {
		return layout.Middle(size, t.Dim("The chart needs a few more readings."))
	}
	top := max(l.Ceiling, 1)
	for _, p := range l.Points {
		top = max(top, p.Value)
	}
	labels := map[int]string{0: l.Unit(top), size.H - 2: l.Unit(0)}
	margin := max(text.Width(labels[0]), text.Width(labels[size.H-2]))
	plot := layout.Size{W: size.W - margin - 2, H: size.H - 1}

	out := make([]string, 0, size.H)
	for y, row := range l.plot(plot, top) {
		axis := " │"
		if labels[y] != "" {
			axis = " ┤"
		}
		dots := strings.NewReplacer("\x00", " ", "\u2800", " ").Replace(string(row))
		out = append(out, t.Dim(text.Right(labels[y], margin))+t.Border(axis)+l.Ink(dots))
	}
	first, last := l.Points[0].At, l.Points[len(l.Points)-1].At.In(zone)
	return append(out, text.Spaces(margin+2)+t.Dim(text.Spread(text.Clock(first, last), last.Format(time.TimeOnly), plot.W)))
}

func (l Line) plot(size layout.Size, top float64) [][]rune {
	start := l.Points[0].At
	span := math.Max(l.Points[len(l.Points)-1].At.Sub(start).Seconds(), 1)
	grid := graph.NewBrailleGrid(size.W, size.H, 0, span, 0, top)
	var previous canvas.Point
	for i, p := range l.Points {
		here := grid.GridPoint(canvas.Float64Point{X: p.At.Sub(start).Seconds(), Y: max(p.Value, 0)})
		if i == 0 {
			previous = here
		}
		for _, dot := range graph.GetLinePoints(previous, here) {
			grid.Set(dot)
		}
		previous = here
	}
	return grid.BraillePatterns()
}
