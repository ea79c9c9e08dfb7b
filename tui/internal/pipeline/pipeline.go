// Package pipeline is the Pipeline screen: the five routes, and under them a
// grid of live panes that scrolls when the terminal cannot hold them all.
package pipeline

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/pane"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// onRoutes is the focus when it is on the routes and not on a pane.
const onRoutes = -1

// leastPane is the height below which the grid shows fewer rows instead.
const leastPane = 7

// Model is the Pipeline screen.
type Model struct {
	*field.Filter
	ctx    context.Context
	kit    ui.Kit
	engine Engine
	status status.Status

	routes routes
	// panes is those of all that this deployment has a use for, and that match the filter.
	all, panes []*pane.Model
	focus      int
	// columns is the width of the grid as last drawn, and firstRow its top row in view.
	columns, firstRow int
	// anchor is the pane that the grid keeps in view.
	anchor int

	// cancelBackfill is set while a backfill that was begun here runs.
	cancelBackfill context.CancelFunc
}

// New returns the screen with the first route selected.
func New(ctx context.Context, kit ui.Kit, engine Engine) *Model {
	m := &Model{ctx: ctx, kit: kit, engine: engine, routes: newRoutes(kit), all: pane.All(kit), focus: onRoutes, columns: 2}
	m.Filter = field.NewFilter(m.narrow)
	m.observe(status.Status{})
	return m
}

func (m *Model) observe(s status.Status) {
	m.status, m.routes.status = s, s
	for _, p := range m.all {
		p.Observe(s)
	}
	m.narrow()
}

func (m *Model) narrow() {
	m.panes = slices.DeleteFunc(slices.Clone(m.all), func(p *pane.Model) bool { return p.Absent() || !text.Matches(p.Title(), m.Value()) })
	m.focus, m.anchor = min(m.focus, len(m.panes)-1), max(min(m.anchor, len(m.panes)-1), 0)
}

// Update takes a new status.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case status.Status:
		m.observe(msg)
	case switched:
		delete(m.routes.pending, msg.route)
		return ui.Send(msg.outcome)
	case backfilled:
		m.cancelBackfill = nil
		return ui.Send(msg.Changed)
	case ui.Reveal:
		m.Clear()
		m.routes.cursor.Select(paths[msg.Route].number - 1)
		m.focus, m.anchor = onRoutes, max(slices.IndexFunc(m.panes, func(p *pane.Model) bool { return p.Shows(msg.Warning) }), 0)
	}
	return nil
}

// Offers lists the screen's actions.
func (m *Model) Offers() []ui.Offer {
	if m.Typing() {
		return m.Filter.Offers()
	}
	return slices.Concat(m.routeOffers(), []ui.Offer{
		{Action: keymap.Open, Hint: "details", Disabled: m.routes.missing(), Open: m.detail},
		{Action: keymap.NextPane, Hint: "pane", Run: m.cycle(1)},
		{Action: keymap.PreviousPane, Run: m.cycle(-1)},
	}, m.Filter.Offers(), m.careOffers(), m.everyRouteOffers(), m.moves())
}

func (m *Model) cycle(by int) func() tea.Cmd {
	stops := len(m.panes) + 1
	return ui.Do(func() { m.focusOn((m.focus+1+by+stops)%stops - 1) })
}

func (m *Model) focusOn(focus int) {
	m.focus = min(max(focus, onRoutes), len(m.panes)-1)
	m.anchor = max(m.focus, 0)
}

// moves walks the routes and the grid as one surface.
func (m *Model) moves() []ui.Offer {
	last := len(m.panes) - 1
	to := func(a *keymap.Action, focus int) ui.Offer {
		return ui.Offer{Action: a, Run: ui.Do(func() { m.focusOn(focus) })}
	}
	if m.focus != onRoutes {
		return []ui.Offer{
			to(keymap.Up, m.focus-m.columns), to(keymap.Down, m.focus+m.columns),
			to(keymap.Left, max(m.focus-1, 0)), to(keymap.Right, m.focus+1),
			to(keymap.Top, onRoutes), to(keymap.PageUp, onRoutes), to(keymap.Back, onRoutes),
			to(keymap.Bottom, last), to(keymap.PageDown, last),
		}
	}
	n := len(m.status.Routes)
	offers := []ui.Offer{to(keymap.PageDown, last)}
	if m.routes.cursor.At(n) >= n-1 {
		offers = append(offers, to(keymap.Down, 0))
	}
	return append(offers, m.routes.cursor.Offers(n)...)
}

func (m *Model) detail() ui.Dialog {
	if m.focus == onRoutes {
		return &dialog.Page{Kit: m.kit, Title: "Route " + m.routes.selected().Name, Body: m.routes.detail, Actions: m.routeOffers}
	}
	return &dialog.Page{Kit: m.kit, Title: m.panes[m.focus].Title(), Body: m.panes[m.focus].Detail, Actions: m.careOffers}
}

// View draws the routes over the grid.
func (m *Model) View(size layout.Size) []string {
	top := layout.Size{W: size.W, H: len(paths) + 2}
	var lines []string
	if rest := size.W - flowWidth; rest >= 100 {
		lines = layout.Beside(m.routes.view(layout.Size{W: rest, H: top.H}, m.focus == onRoutes, m.Badge(m.kit)), m.routes.flow(top.H))
	} else {
		lines = m.routes.view(top, m.focus == onRoutes, m.Badge(m.kit))
	}
	lines = append(lines, m.work(size.W, min(size.H-len(lines)-leastPane, 7))...)
	return append(lines, m.grid(layout.Size{W: size.W, H: size.H - len(lines)})...)
}

func (m *Model) grid(size layout.Size) []string {
	if len(m.panes) == 0 {
		return layout.Middle(size, m.kit.Dim("No pane matches the filter."))
	}
	m.columns = min(max(size.W/56, 2), 3)
	if size.W < 76 {
		m.columns = 1
	}
	rows := (len(m.panes) + m.columns - 1) / m.columns
	shown := min(max(size.H/leastPane, 1), rows)
	focused := m.anchor / m.columns
	m.firstRow = max(min(m.firstRow, focused, rows-shown), focused-shown+1)

	var lines []string
	for r := range shown {
		from := (m.firstRow + r) * m.columns
		to := min(from+m.columns, len(m.panes))
		var boxes [][]string
		for i := from; i < to; i++ {
			box := layout.Box{Focused: i == m.focus}
			if r == shown-1 && i == to-1 {
				box.Foot = text.Join("  ", m.more(m.panes[:m.firstRow*m.columns], "↑"), m.more(m.panes[to:], "↓"))
			}
			boxes = append(boxes, m.panes[i].View(layout.Size{W: layout.Share(size.W, to-from, i-from), H: layout.Share(size.H, shown, r)}, box))
		}
		lines = append(lines, layout.Beside(boxes...)...)
	}
	return lines
}

// more says that there are panes out of view, and whether one of them needs a look.
func (m *Model) more(hidden []*pane.Model, arrow string) string {
	if len(hidden) == 0 {
		return ""
	}
	label := text.Plural(len(hidden), "pane") + " " + arrow
	if slices.ContainsFunc(hidden, (*pane.Model).Troubled) {
		return m.kit.Mark(ui.Warning, label)
	}
	return m.kit.Dim(label)
}
