package pane

import (
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var refreshes = spec{
	title:   "RMV refreshes",
	probe:   func(s status.Status) probe { return probeOf(s.Feed) },
	warns:   []string{status.WarnFeedAge},
	draw:    drawRefreshes,
	figure:  func(s status.Status) float64 { return s.Feed.Value.AgeSeconds },
	charted: "Feed age",
	unit:    span,
	meaning: "ClickHouse pulls the feed by itself, through two refreshable materialized views: one appends each status " +
		"snapshot, and one replaces the station list. Feed age is the time since the publisher stamped the newest snapshot. " +
		"A healthy feed draws a sawtooth. A refresh can succeed for hours on a file that never changes, so the age is the figure to trust.",
	remedy: func(k ui.Kit) string {
		return "If a view shows an error, it names the cause: the address, the publisher's answer or the file. Mend that, select the feed route and " +
			k.Keys.Press(keymap.RunRoute) + " to try again at once. If the views are stopped, " + k.Keys.Press(keymap.ToggleRoute) +
			" on the feed route. If refreshes succeed while the age climbs, the publisher has stalled: nothing here is broken, and rows resume when it does."
	},
}

func drawRefreshes(s scene) []string {
	feed := s.Feed.Value
	var lines, problems []string
	for _, v := range feed.Views {
		next := ""
		if !v.NextRefresh.IsZero() {
			next = s.Dim("next " + text.Span(v.NextRefresh.Sub(s.At)))
		}
		last := s.Dim("no success yet")
		if !v.LastSuccess.IsZero() {
			last = text.Join(s.Dim(" · "), s.since(v.LastSuccess), text.Elapsed(text.Seconds(v.Seconds)), text.Plural(v.Rows, "row"))
		}
		lines = append(lines, text.Spread(s.Bold(text.Clean(v.Name))+" "+viewState(s, v), next, s.width), "  "+last)
		if v.LeftOut > 0 {
			lines = append(lines, "  "+s.Mark(ui.Warning, text.Plural(v.LeftOut, "row")+" left out: no id"))
		}
		problems = append(problems, s.problem(v.Error)...)
	}
	if len(feed.Views) == 0 {
		lines = []string{s.Dim("The views do not exist yet.")}
	}
	age := s.Bold(span(feed.AgeSeconds))
	switch {
	case feed.Newest.IsZero():
		age = "no snapshot yet"
	case feed.Recorded:
		age += s.Dim(" (a recording)")
	}
	age = s.Dim("feed age ") + age
	return slices.Concat([]string{text.Spread(age, s.spark(s.width-text.Width(age)-2), s.width)}, problems, lines)
}

func viewState(s scene, v status.View) string {
	switch v.State {
	case status.ViewOK:
		return s.Mark(ui.Fine, v.State)
	case status.ViewRefreshing:
		return s.Mark(ui.Busy, v.State)
	case status.ViewFailed:
		return s.Mark(ui.Failure, v.State)
	}
	return s.Warn("■ " + v.State)
}
