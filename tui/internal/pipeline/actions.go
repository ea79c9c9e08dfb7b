package pipeline

import (
	"cmp"
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Engine is what the screen asks of the engine.
type Engine interface {
	Start(ctx context.Context, routes ...string) error
	Stop(ctx context.Context, routes ...string) error
	RunNow(ctx context.Context, route string) error
	MergeStations(ctx context.Context) error
	Resync(ctx context.Context, tables ...string) error
	Backfill(ctx context.Context, days int, progress func(status.Backfill)) (status.Backfill, error)
}

// switched is the outcome of starting or stopping a route.
type switched struct {
	route   string
	outcome ui.Changed
}

// blocked says why nothing can be changed now, and is empty if it can.
func (m *Model) blocked() string { return cmp.Or(m.routes.missing(), ui.ReadOnly(m.status)) }

// on reports whether a toggle would stop the route. One that is wanted but was
// stopped outside the console is off: the toggle starts it again.
func on(route status.Route) bool { return route.State != status.Stopped }

func (m *Model) routeOffers() []ui.Offer {
	route := m.routes.selected()
	blocked := cmp.Or(m.blocked(), route.Unavailable)
	toggle := ui.Offer{
		Action: keymap.ToggleRoute, Hint: "start",
		Disabled: cmp.Or(blocked, ui.Unless(m.routes.pending[route.Name] == "", "The "+route.Name+" route is still "+m.routes.pending[route.Name]+".")),
		Run:      func() tea.Cmd { return m.toggle(route) },
	}
	if on(route) {
		toggle.Hint = "stop"
	}
	return []ui.Offer{toggle, {
		Action: keymap.RunRoute, Hint: "run now",
		Disabled: cmp.Or(blocked,
			ui.Unless(route.Name != status.RouteMirror && route.Name != status.RoutePushdown, "The "+route.Name+" route works all the time, so it has no tick to run."),
			ui.Unless(on(route), "The "+route.Name+" route is stopped: "+m.kit.Keys.Press(keymap.ToggleRoute)+" to start it.")),
		Run: func() tea.Cmd {
			return ui.Attempt("Asking "+route.Name+" for a tick…", "The "+route.Name+" route runs now.", func() error { return m.engine.RunNow(m.ctx, route.Name) })
		},
	}}
}

func (m *Model) toggle(route status.Route) tea.Cmd {
	name := route.Name
	change, doing, done := m.engine.Start, "starting", "Started "+name+"."
	if on(route) {
		change, doing, done = m.engine.Stop, "stopping", "Stopped "+name+". "+paths[name].stopped
	}
	m.routes.pending[name] = doing
	return ui.Then(ui.Say(ui.Busy, "The "+name+" route is "+doing+"…"), func() tea.Msg {
		return switched{name, ui.Outcome(done, change(m.ctx, name))}
	})
}

// everyRouteOffers lists starting and stopping all the routes that can work here.
func (m *Model) everyRouteOffers() []ui.Offer {
	var available []string
	for _, route := range m.status.Routes {
		if route.Unavailable == "" {
			available = append(available, route.Name)
		}
	}
	count := text.Plural(len(available), "route")
	return []ui.Offer{
		{Action: keymap.StartAll, Disabled: m.blocked(), Run: func() tea.Cmd {
			return ui.Attempt("Starting "+count+"…", "Started "+count+".", func() error { return m.engine.Start(m.ctx, available...) })
		}},
		{Action: keymap.StopAll, Disabled: m.blocked(), Run: func() tea.Cmd {
			return ui.Attempt("Stopping "+count+"…", "Stopped "+count+". The mirror's slot stays and retains WAL.", func() error { return m.engine.Stop(m.ctx, available...) })
		}},
	}
}
