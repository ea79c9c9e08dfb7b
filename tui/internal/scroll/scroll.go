// Package scroll keeps a place in a list that is longer than its pane: a Cursor
// on a selected row, or a Page of text with no selection. Both offer the same
// moving actions, so every list answers to the same keys and to the wheel.
package scroll

import (
	"fmt"
	"math"

	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

const far = math.MaxInt32

// Cursor is a selected row and the window around it.
type Cursor struct {
	at, top, height int
}

// At returns the selected row of a list of n. It is 0 for an empty list.
func (c *Cursor) At(n int) int { return max(min(c.at, n-1), 0) }

// Select moves the cursor to row i.
func (c *Cursor) Select(i int) { c.at = max(i, 0) }

// Offers lists the moves in a list of n rows.
func (c *Cursor) Offers(n int) []ui.Offer {
	return moves(c.height, func(by int) { c.Select(min(c.At(n)+by, n-1)) })
}

// Window returns the rows to draw, scrolling no more than it takes to show the cursor.
func (c *Cursor) Window(n, height int) (from, to int) {
	c.height = max(height, 1)
	at := c.At(n)
	c.top = max(min(c.top, at, n-c.height), at-c.height+1, 0)
	return c.top, min(c.top+c.height, n)
}

// Rows draws the window, with a marker and a bar on the selected row. row
// draws row i in two cells less than width.
func (c *Cursor) Rows(kit ui.Kit, n, width, height int, row func(i int) string) []string {
	from, to := c.Window(n, height)
	lines := make([]string, 0, to-from)
	for i := from; i < to; i++ {
		if i == c.At(n) {
			lines = append(lines, kit.Selected(kit.Accent("▸ ")+text.Fit(row(i), width-2)))
		} else {
			lines = append(lines, "  "+row(i))
		}
	}
	return lines
}

// Place writes the cursor's position, as in "3 of 2,500".
func (c *Cursor) Place(n int) string {
	if n == 0 {
		return ""
	}
	return text.Count(c.At(n)+1) + " of " + text.Count(n)
}

// Page is a window on lines of text.
type Page struct {
	top, height, length int
}

// Offers lists the moves over the lines last drawn.
func (p *Page) Offers() []ui.Offer {
	return moves(p.height, func(by int) { p.top = max(min(p.top+by, p.length-p.height), 0) })
}

// Window returns the lines in view.
func (p *Page) Window(lines []string, height int) []string {
	p.height, p.length = max(height, 0), len(lines)
	p.top = max(min(p.top, p.length-p.height), 0)
	return lines[p.top:min(p.top+p.height, p.length)]
}

// Place writes which lines are in view, and nothing if they all are.
func (p *Page) Place() string {
	if p.length <= p.height {
		return ""
	}
	return fmt.Sprintf("↕ %d–%d of %d", p.top+1, p.top+p.height, p.length)
}

func moves(page int, move func(by int)) []ui.Offer {
	by := func(a *keymap.Action, n int) ui.Offer {
		return ui.Offer{Action: a, Run: ui.Do(func() { move(n) })}
	}
	page = max(page-1, 1)
	return []ui.Offer{
		by(keymap.Up, -1), by(keymap.Down, 1),
		by(keymap.PageUp, -page), by(keymap.PageDown, page),
		by(keymap.Top, -far), by(keymap.Bottom, far),
	}
}
