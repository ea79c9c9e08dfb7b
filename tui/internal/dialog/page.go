package dialog

import (
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Page is text to read and scroll.
type Page struct {
	Kit   ui.Kit
	Title string
	// Body draws the text for the room there is, and may be taller. It is
	// called for every frame, so a page stays live.
	Body func(room layout.Size) []string
	// Actions, if set, lists what can be done while the page is open.
	Actions func() []ui.Offer

	closer
	page scroll.Page
}

// Offers lists the page's own actions, then scrolling and closing.
func (p *Page) Offers() []ui.Offer {
	var offers []ui.Offer
	if p.Actions != nil {
		offers = p.Actions()
	}
	return append(append(offers, p.page.Offers()...),
		ui.Offer{Action: keymap.Back, Hint: "close", Run: p.closing(nil)},
		ui.Offer{Action: keymap.Open, Run: p.closing(nil)})
}

// View draws the page.
func (p *Page) View(screen layout.Size) []string {
	size := room(screen, 132)
	body := p.page.Window(p.Body(size.Inner()), size.Inner().H)
	return snug(p.Kit, layout.Box{Title: p.Title, Foot: p.Kit.Dim(p.page.Place())}, size, body)
}
