// Package dialog has what opens over a screen and takes the keyboard until it
// closes: a page to read, a list to pick from, a question and a prompt.
package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

type closer struct{ closed bool }

func (c *closer) Closed() bool { return c.closed }

// closing returns an Offer.Run that closes the dialog and then runs next, if any.
func (c *closer) closing(next func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		c.closed = true
		if next == nil {
			return nil
		}
		return next()
	}
}

// room is the largest box of at most this width that fits on the screen.
// It takes the whole width rather than leave slivers at its sides.
func room(screen layout.Size, width int) layout.Size {
	if screen.W < width+8 {
		return screen
	}
	return layout.Size{W: width, H: screen.H}
}

// snug draws a box no taller than its body needs.
func snug(kit ui.Kit, box layout.Box, size layout.Size, body []string) []string {
	box.Focused = true
	return box.Draw(kit.Theme, layout.Size{W: size.W, H: min(size.H, len(body)+2)}, body)
}
