// Package stationmap draws stations as braille dots, eight to a cell, on an
// equirectangular projection, which is true enough across one city.
package stationmap

import (
	"math"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

// Supply is how a station stands for bikes.
type Supply int

// The kinds of supply. Unknown is for a station that has not reported.
const (
	Unknown Supply = iota
	Empty
	Low
	Fine
	Full
	supplies
)

// Ink returns the supply's colour.
func (s Supply) Ink(t *theme.Theme) theme.Ink {
	return [supplies]theme.Ink{t.Dim, t.Bad, t.Warn, t.Good, t.Accent}[s]
}

// The map draws with a pen for each supply, and with two more.
const (
	crosshair = supplies + iota
	selection
	pens
)

// marks gives each supply a shape of its own, so that the map reads without colour.
var marks = [supplies]rune{'?', '×', '◦', '⣿', '▪'}

func (s Supply) mark(t *theme.Theme) string { return s.Ink(t)(string(marks[s])) }

// Spot is a station on the map.
type Spot struct {
	Lat, Lon float64
	Supply   Supply
}

// Area is the part of the world that the map shows when it is not zoomed.
type Area struct{ south, north, west, east float64 }

// Around returns the area of the spots. It leaves out those far from all the
// others, such as a depot in another city, which would shrink the rest to a dot.
func Around(spots []Spot) Area {
	if len(spots) == 0 {
		return Area{}
	}
	lats, lons := make([]float64, len(spots)), make([]float64, len(spots))
	for i, s := range spots {
		lats[i], lons[i] = s.Lat, s.Lon
	}
	var a Area
	a.south, a.north = extent(lats)
	a.west, a.east = extent(lons)
	return a
}

func extent(values []float64) (low, high float64) {
	slices.Sort(values)
	n := len(values)
	core, top := values[n/20], values[n-1-n/20]
	values = slices.DeleteFunc(values, func(v float64) bool { return v < 2*core-top || v > 2*top-core })
	return values[0], values[len(values)-1]
}

// View is one look at the map.
type View struct {
	Area Area
	// Zoom doubles the scale so many times, about the selected spot.
	Zoom     int
	Selected *Spot
}

type cell struct {
	dots   rune
	counts [supplies]int32
}

var dotBits = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// Draw draws the spots. A cell takes the supply that most of its stations have.
func (v View) Draw(t *theme.Theme, size layout.Size, spots []Spot) []string {
	project := v.projection(size)
	cells := make([]cell, size.W*size.H)
	for _, s := range spots {
		if x, y, ok := project(s); ok {
			c := &cells[y/4*size.W+x/2]
			c.dots |= dotBits[y%4][x%2]
			c.counts[s.Supply]++
		}
	}
	markX, markY := -1, -1
	if v.Selected != nil {
		if x, y, ok := project(*v.Selected); ok {
			markX, markY = x/2, y/4
		}
	}
	var inks [pens]theme.Ink
	for s := range supplies {
		inks[s] = s.Ink(t)
	}
	inks[crosshair], inks[selection] = t.Border, func(s string) string { return t.Bold(t.Cursor(s)) }
	lines := make([]string, size.H)
	for y := range lines {
		// Neighbours of one colour share an escape sequence, which halves what a dense map sends.
		var line, run strings.Builder
		var current Supply
		for x, c := range cells[y*size.W : (y+1)*size.W] {
			glyph, pen := ' ', current
			switch {
			case x == markX && y == markY:
				glyph, pen = '◆', selection
			case c.dots != 0:
				glyph, pen = c.draw()
			case y == markY:
				glyph, pen = '╌', crosshair
			case x == markX:
				glyph, pen = '╎', crosshair
			}
			if pen != current {
				line.WriteString(inks[current](run.String()))
				run.Reset()
			}
			run.WriteRune(glyph)
			current = pen
		}
		lines[y] = line.String() + inks[current](run.String())
	}
	return lines
}

func (c cell) draw() (rune, Supply) {
	supply := Supply(slices.Index(c.counts[:], slices.Max(c.counts[:])))
	if supply == Fine {
		return 0x2800 + c.dots, supply
	}
	return marks[supply], supply
}

// Legend explains the map's marks.
func Legend(t *theme.Theme) string {
	return Empty.mark(t) + t.Dim(" empty ") + Low.mark(t) + t.Dim(" low ") + Fine.mark(t) + t.Dim(" ok ") + Full.mark(t) + t.Dim(" full")
}

// projection returns a function from a spot to its dot. Braille dots are about
// as far apart across as down, so one scale serves both ways.
func (v View) projection(size layout.Size) func(Spot) (x, y int, inView bool) {
	const leastDegrees = 0.002
	a, across, down := v.Area, float64(2*size.W), float64(4*size.H)
	lat, lon := (a.south+a.north)/2, (a.west+a.east)/2
	squeeze := math.Cos(lat * math.Pi / 180)
	scale := min((across-2)/max((a.east-a.west)*squeeze, leastDegrees), (down-2)/max(a.north-a.south, leastDegrees))
	scale = math.Ldexp(scale, v.Zoom)
	if s := v.Selected; s != nil && (v.Zoom > 0 || s.Lat < a.south || s.Lat > a.north || s.Lon < a.west || s.Lon > a.east) {
		lat, lon = s.Lat, s.Lon
	}
	return func(s Spot) (int, int, bool) {
		x, y := across/2+(s.Lon-lon)*squeeze*scale, down/2-(s.Lat-lat)*scale
		return int(x), int(y), x >= 0 && x < across && y >= 0 && y < down
	}
}
