package stationmap

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

func TestNorthIsUpAndAFarStationDoesNotShrinkTheCity(t *testing.T) {
	spots := []Spot{{40.80, -73.90, Empty}, {40.70, -74.00, Full}, {45.5, -73.6, Fine}}
	for i := range 100 {
		spots = append(spots, Spot{40.71 + float64(i)*0.0008, -73.95, Fine})
	}
	view := View{Area: Around(spots), Selected: &spots[50]}
	lines := strings.Split(ansi.Strip(strings.Join(view.Draw(theme.New(termenv.Ascii, true), layout.Size{W: 40, H: 10}, spots), "\n")), "\n")
	north, south := strings.Index(lines[0], "×"), strings.Index(lines[9], "▪")
	if south < 0 || north <= south || !strings.Contains(lines[5], "◆") {
		t.Errorf("the map is\n%s", strings.Join(lines, "\n"))
	}
}
