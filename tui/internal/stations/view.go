package stations

import (
	"fmt"
	"strconv"

	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/stationmap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

// View draws the list and the map, with the selected station in a third column
// or, on a narrow screen, in a strip below.
func (m *Model) View(size layout.Size) []string {
	const wide, strip = 150, 5
	if size.W >= wide {
		side := layout.Size{W: size.W * 3 / 10, H: size.H}
		detail := layout.Box{Title: "Station"}.Draw(m.kit.Theme, side, m.summary(side.Inner(), min(size.H/4, 14)))
		return layout.Beside(m.listBox(side), m.mapBox(layout.Size{W: size.W - 2*side.W, H: size.H}), detail)
	}
	list := layout.Size{W: size.W * 11 / 20, H: size.H - strip}
	return append(layout.Beside(m.listBox(list), m.mapBox(layout.Size{W: size.W - list.W, H: list.H})), m.strip(layout.Size{W: size.W, H: strip})...)
}

func (m *Model) listBox(size layout.Size) []string {
	k, l, inner := m.kit, &m.list, size.Inner()
	box := layout.Box{Title: "Stations", Badge: m.Badge(k), Foot: k.Dim(l.cursor.Place(len(l.shown))), Focused: true}
	var body []string
	switch {
	case m.err != nil && m.loadedAt.IsZero():
		box.Badge, body = k.Alarm("FAILED"), text.Hang(k.Bad("✗ "), text.Wrap(m.err.Error(), inner.W-2, k.Bad))
	case m.loadedAt.IsZero():
		body = layout.Middle(inner, k.Dim("Reading the stations…"))
	case len(l.shown) == 0 && m.Value() != "":
		body = layout.Middle(inner, k.Dim("No station matches the filter."))
	case len(l.shown) == 0:
		body = layout.Middle(inner, k.Dim("Postgres has no stations yet."), k.Dim("The feed and the sync bring them."))
	default:
		body = append([]string{"  " + m.heading(inner.W-2)}, l.cursor.Rows(k, len(l.shown), inner.W, inner.H-1, func(i int) string { return m.row(l.shown[i], inner.W-2) })...)
	}
	if m.err != nil && !m.loadedAt.IsZero() {
		box.Badge = text.Join(" ", box.Badge, k.Caution("STALE "+text.Span(k.Now().Sub(m.loadedAt))))
	}
	return box.Draw(k.Theme, size, body)
}

// columns sets a name before its three counts.
func columns(width int, name, bikes, ebikes, docks string) string {
	if width < 48 {
		return text.Spread(name, text.Right(bikes, 6)+text.Right(ebikes, 4)+text.Right(docks, 7), width)
	}
	return text.Spread(name, text.Right(bikes, 6)+text.Right(ebikes, 9)+text.Right(docks, 7), width)
}

func (m *Model) heading(width int) string {
	titles := make([]string, len(orders))
	for i, o := range orders {
		title := o.name
		if title == "e-bikes" && width < 48 {
			title = "e"
		}
		if titles[i] = m.kit.Dim(title); i == m.list.order {
			arrow := "↓"
			if m.list.reversed == (o.count != nil) {
				arrow = "↑"
			}
			titles[i] = m.kit.Bold(arrow + title)
		}
	}
	return columns(width, titles[0], titles[1], titles[2], titles[3])
}

func (m *Model) row(e *entry, width int) string {
	bikes := count(e.Bikes)
	if e.Closed {
		bikes = "closed"
	}
	return columns(width, e.label, e.spot.Supply.Ink(m.kit.Theme)(bikes), count(e.EBikes), count(e.Docks))
}

func count(n *int) string {
	if n == nil {
		return "–"
	}
	return strconv.Itoa(*n)
}

func (m *Model) mapBox(size layout.Size) []string {
	k, l := m.kit, &m.list
	box := layout.Box{Title: "Map", Foot: stationmap.Legend(k.Theme)}
	view := stationmap.View{Area: l.area, Zoom: m.zoom}
	if e := l.selected(); e != nil && e.Located {
		view.Selected = &e.spot
	} else if e != nil {
		box.Badge = k.Warn("no position")
	}
	if m.zoom > 0 {
		box.Title = fmt.Sprintf("Map ×%d", 1<<m.zoom)
	}
	if len(l.spots) == 0 {
		return box.Draw(k.Theme, size, layout.Middle(size.Inner(), k.Dim("Nothing to place.")))
	}
	return box.Draw(k.Theme, size, view.Draw(k.Theme, size.Inner(), l.spots))
}
