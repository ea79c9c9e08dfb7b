package pipeline

import (
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

const flowWidth = 80

// flow draws the routes as a diagram, each arrow in its route's state.
func (r *routes) flow(height int) []string {
	k := r.kit
	node := func(name, under string) []string {
		rule := strings.Repeat("─", len(name)+2)
		return []string{
			text.Spaces(len(name) + 4), k.Border("╭" + rule + "╮"), k.Border("│ ") + k.Bold(name) + k.Border(" │"), k.Border("╰" + rule + "╯"),
			text.Centre(under, len(name)+4),
		}
	}
	link := func(width int, there, back string) []string {
		return layout.Fill([]string{
			"", text.Centre(r.label(there), width), r.arrow(there, width, "", "▶"), r.arrow(back, width, "◀", ""), text.Centre(r.label(back), width),
		}, layout.Size{W: width, H: 5})
	}
	body := layout.Beside(
		node("GBFS", ""), link(8, status.RouteFeed, ""),
		node("ClickHouse", k.Dim("landing")), link(8, status.RouteSync, ""),
		node("Postgres", "↻ "+r.label(status.RouteTrips)), link(12, status.RouteMirror, status.RoutePushdown),
		node("ClickHouse", k.Dim("mirror")))
	return layout.Box{Title: "Flow"}.Draw(k.Theme, layout.Size{W: flowWidth, H: height}, body)
}

func (r *routes) named(name string) (status.Route, bool) {
	for _, route := range r.status.Routes {
		if route.Name == name {
			return route, true
		}
	}
	return status.Route{}, false
}

func (r *routes) label(name string) string {
	route, ok := r.named(name)
	if !ok {
		return ""
	}
	symbol, _, ink := r.look(route)
	return ink(symbol + " " + name)
}

// arrow is solid while its route runs, and broken otherwise.
func (r *routes) arrow(name string, width int, left, right string) string {
	route, ok := r.named(name)
	if !ok {
		return ""
	}
	shaft := "╌"
	if route.State == status.Running {
		shaft = "━"
	}
	_, _, ink := r.look(route)
	return " " + ink(left+strings.Repeat(shaft, width-3)+right)
}
