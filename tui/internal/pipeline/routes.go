package pipeline

import (
	"cmp"
	"fmt"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/chart"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/pane"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// routes is the pane that lists the five routes.
type routes struct {
	kit    ui.Kit
	status status.Status
	cursor scroll.Cursor
	// pending names what has been asked of a route and has not yet taken effect.
	pending map[string]string
}

func newRoutes(kit ui.Kit) routes { return routes{kit: kit, pending: map[string]string{}} }

// missing says why there is no route to act on, and is empty if there is one.
func (r *routes) missing() string {
	return ui.Unless(len(r.status.Routes) > 0, "The routes have not been read yet.")
}

func (r *routes) selected() status.Route {
	if len(r.status.Routes) == 0 {
		return status.Route{}
	}
	return r.status.Routes[r.cursor.At(len(r.status.Routes))]
}

func (r *routes) view(size layout.Size, focused bool, foot string) []string {
	k, inner, all := r.kit, size.Inner(), r.status.Routes
	body := r.cursor.Rows(k, len(all), inner.W, inner.H, func(i int) string { return r.row(all[i], inner.W-2) })
	if len(all) == 0 {
		body = layout.Middle(inner, k.Dim("Waiting for the first reading…"))
	}
	return layout.Box{Title: "Routes", Badge: r.servers(), Foot: foot, Focused: focused}.Draw(k.Theme, size, body)
}

func (r *routes) servers() string {
	var marks []string
	for _, s := range r.status.Servers {
		if s.Up {
			marks = append(marks, r.kit.Good("●")+" "+r.kit.Dim(text.Clean(s.Name)))
		} else {
			marks = append(marks, r.kit.Alarm(text.Clean(s.Name)+" DOWN"))
		}
	}
	return text.Join("  ", marks...)
}

func (r *routes) row(route status.Route, width int) string {
	k, p := r.kit, paths[route.Name]
	line := k.Dim(fmt.Sprint(p.number)) + " " + k.Bold(text.Fit(route.Name, 9))
	switch {
	case width >= 88:
		line += k.Dim(text.Fit(p.long, 26))
	case width >= 70:
		line += k.Dim(text.Fit(p.short, 12))
	}
	line += text.Fit(r.state(route), 14)
	return line + r.remark(route, width-text.Width(line))
}

func (r *routes) state(route status.Route) string {
	symbol, word, ink := r.look(route)
	return ink(symbol + " " + word)
}

func (r *routes) look(route status.Route) (symbol, word string, ink func(string) string) {
	k := r.kit
	switch {
	case r.pending[route.Name] != "":
		return "◌", r.pending[route.Name], k.Info
	case route.Unavailable != "":
		return "–", "unavailable", k.Dim
	case route.State == status.Running:
		return "●", "running", k.Good
	case route.State == status.Failing:
		return "✗", "failing", k.Bad
	case route.State == status.Starting:
		return "◌", "starting", k.Info
	}
	return "■", "stopped", k.Warn
}

// remark is the most useful thing to say of a route in the room left on its line.
func (r *routes) remark(route status.Route, width int) string {
	k := r.kit
	switch {
	case route.Error != "":
		return k.Bad(text.Clean(route.Error))
	case route.Unavailable != "":
		return k.Dim(text.Clean(route.Unavailable))
	case route.State == status.Stopped:
		return k.Warn(text.Join("; ", r.retaining(route), text.Clean(route.Detail)))
	case route.LastRun.IsZero():
		return k.Dim(text.Clean(route.Detail))
	}
	tick := text.Right(text.Count(route.Rows), 6) + k.Dim(" "+text.Fit(paths[route.Name].unit, 10)) + text.Fit(text.Ago(route.LastRun, r.status.At), 9)
	detail := k.Info(text.Clean(route.Detail))
	room := width - text.Width(tick)
	if detail != "" && text.Width(detail) > room {
		return detail
	}
	return tick + text.Join("  ", k.Accent(chart.Spark(route.Recent, min(room-text.Width(detail)-2, 24))), detail)
}

// retaining says what a stopped mirror costs.
func (r *routes) retaining(route status.Route) string {
	for _, slot := range r.status.Slots.Value.Slots {
		if slot.Ours && route.Name == status.RouteMirror {
			return "slot retains " + text.Bytes(slot.RetainedBytes) + ", " + pane.Growth(slot)
		}
	}
	return ""
}

func (r *routes) detail(room layout.Size) []string {
	k, route := r.kit, r.selected()
	p := paths[route.Name]
	figures := []string{k.Bold(p.long) + "   " + r.state(route)}
	if !route.LastRun.IsZero() {
		took := text.Seconds(route.Seconds)
		figures = append(figures, fmt.Sprintf("Latest tick: %s %s in %s, %s.", text.Count(route.Rows), p.unit, text.Elapsed(took), text.Ago(route.LastRun, r.status.At)))
	}
	if note := text.Join("\n", route.Detail, route.Unavailable); note != "" {
		figures = append(figures, text.Wrap(note, room.W, k.Info)...)
	}
	if route.Error != "" {
		figures = append(figures, text.Hang(k.Bad("✗ "), text.Wrap(route.Error, room.W-2, k.Bad))...)
	}
	return pane.Detail{
		Figures: figures,
		Chart:   []string{k.Dim("Recent ticks  ") + cmp.Or(k.Accent(chart.Spark(route.Recent, room.W-14)), k.Dim("none"))},
		Meaning: p.meaning + "\n\n" + unattended(route.Name, r.status), Remedy: p.remedy(k),
	}.Draw(k, room.W)
}
