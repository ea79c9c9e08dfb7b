package layout

import (
	"flag"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line can still give another

func TestBoxesAndOverlaysKeepTheirSizeWithWideCharacters(t *testing.T) {
	colours := theme.New(termenv.TrueColor, true)
	line := rapid.StringOf(rapid.SampledFrom([]rune("a 東京🚲")))
	rapid.Check(t, func(t *rapid.T) {
		size := Size{rapid.IntRange(16, 50).Draw(t, "w"), rapid.IntRange(3, 8).Draw(t, "h")}
		box := Box{line.Draw(t, "title"), colours.Warn(line.Draw(t, "badge")), line.Draw(t, "foot"), rapid.Bool().Draw(t, "focus")}
		base := box.Draw(colours, size, rapid.SliceOf(line).Draw(t, "body"))
		x := rapid.IntRange(0, size.W-5).Draw(t, "x")
		lines := Over(base, []string{"#####"}, x, 1)
		if len(lines) != size.H {
			t.Fatalf("%d lines at %v", len(lines), size)
		}
		for _, l := range lines {
			if text.Width(l) != size.W {
				t.Fatalf("%q is not %d wide", l, size.W)
			}
		}
		if before, _, _ := strings.Cut(ansi.Strip(lines[1]), "#####"); text.Width(before) != x {
			t.Fatalf("the overlay of %q is not at column %d", lines[1], x)
		}
	})
}
