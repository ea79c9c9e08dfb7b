package pane

import (
	"fmt"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/chart"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var churn = spec{
	title:    "Churn in stations",
	probe:    func(s status.Status) probe { return probeOf(s.Churn) },
	warns:    []string{status.WarnChurn},
	draw:     drawChurn,
	figure:   func(s status.Status) float64 { return float64(s.Churn.Value.LastHour) },
	measured: func(s status.Status) bool { return s.Churn.Value.Logged },
	charted:  "Rewrites in the last hour",
	unit:     text.Count[float64],
	meaning: "Every UPDATE of a station, even one that changes nothing, leaves a dead tuple in Postgres, WAL in the slot, and one more row version " +
		"in ClickHouse that each read must discard. At 1.00× every station has one version. Merges soon hide the evidence, so the hourly count " +
		"and the most-changed stations come from a log of versions.",
	remedy: func(k ui.Kit) string {
		return "Find the writer, and have it skip rows that are the same: ON CONFLICT … DO UPDATE … WHERE (old columns) IS DISTINCT FROM (new columns). " +
			"The Stations screen shows what each version changed. Then " + k.Keys.Press(keymap.Merge) + " to merge the versions that have piled up."
	},
}

func drawChurn(s scene) []string {
	c := s.Churn.Value
	if c.Stations == 0 {
		return []string{s.Dim("No station is in ClickHouse yet.")}
	}
	ratio, ink := float64(c.Versions)/float64(c.Stations), s.Good
	if ratio >= 1.5 {
		ink = s.Warn
	}
	parts := ""
	if s.width >= 48 {
		parts = s.Dim(" in ") + text.Plural(c.Parts, "part")
	}
	lines := []string{
		text.Spread(text.Count(c.Versions)+s.Dim(" versions of ")+text.Count(c.Stations)+parts, s.Bold(ink(fmt.Sprintf("%.2f×", ratio))), s.width),
		s.Dim("Postgres ") + text.Plural(c.Updates, "update") + ", " + text.Count(c.DeadTuples) + " dead",
	}
	if !c.Logged {
		return append(lines, s.Dim("no log of versions here, so no rate"))
	}
	rate := "+" + text.Count(c.LastHour) + s.Dim(" in the last hour")
	if c.Needless > 0 {
		rate = "+" + text.Count(c.LastHour) + s.Dim("/hour ") + s.Mark(ui.Warning, text.Count(c.Needless)+" needless")
	}
	lines = append(lines, text.Spread(rate, s.Accent(chart.Spark(c.PerMinute, min(s.width-text.Width(rate)-2, 30))), s.width))
	var names []string
	for i, station := range c.MostChanged {
		if i < 2 || s.full {
			names = append(names, text.Spread(text.Clean(station.Name), text.Count(station.Versions)+"×", min(s.width-5, 44)))
		}
	}
	return append(lines, text.Hang(s.Dim("most "), names)...)
}
