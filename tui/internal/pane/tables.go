package pane

import (
	"fmt"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/chart"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var tables = spec{
	title:    "Mirrored tables",
	probe:    func(s status.Status) probe { return probeOf(s.Mirror) },
	warns:    []string{status.WarnSlotLost},
	draw:     drawTables,
	figure:   func(s status.Status) float64 { return s.Mirror.Value.LagSeconds * 1000 },
	measured: measuresLag,
	charted:  "Commit to visible",
	unit:     millis,
	meaning: "The mirror copies each table once, then streams its changes. Commit to visible is how long the latest batch took from its " +
		"commit in Postgres to being readable in ClickHouse. Row counts include superseded versions. A table that meets a change it cannot follow stops alone, and the others go on.",
	remedy: func(k ui.Kit) string {
		return "A stopped table gives its reason above. Mend the cause, then " + k.Keys.Press(keymap.Resync) +
			": the table is copied afresh beside the old one, which answers queries until the two are swapped."
	},
}

func measuresLag(s status.Status) bool { return s.Store.Driver == "builtin" }

func drawTables(s scene) []string {
	mirror := s.Mirror.Value
	lines := s.problem(mirror.NeedsResync)
	if mirror.NeedsResync != "" {
		lines = append(lines, s.Warn(s.Keys.Press(keymap.Resync)+" to resync"))
	}
	if len(mirror.Tables) == 0 {
		return append(lines, s.Dim("No table is mirrored yet."))
	}
	var rows [][]string
	var problems []string
	for _, t := range mirror.Tables {
		name := text.Clean(strings.TrimPrefix(t.Name, ownSchema))
		rows = append(rows, []string{name, text.Count(t.Rows), tableState(s, t)})
		if t.Clamped > 0 {
			problems = append(problems, s.Mark(ui.Warning, name+": "+text.Plural(t.Clamped, "value")+" clamped"))
		}
		if t.Note != "" && s.full {
			problems = append(problems, text.Wrap(name+": "+t.Note, s.width, s.Dim)...)
		}
		if t.Error != "" {
			problems = append(problems, s.problem(name+": "+t.Error)...)
		}
	}
	lag := s.Dim("commit to visible ") + s.Bold(text.Elapsed(text.Seconds(mirror.LagSeconds)))
	lag = text.Spread(lag, s.spark(s.width-28), s.width)
	if !measuresLag(s.Status) {
		lag = s.Dim("driver ") + text.Clean(s.Store.Driver)
	}
	lines = append(append(lines, lag), layout.Columns(rows, "lrl", s.width)...)
	return append(lines, problems...)
}

// ownSchema is left off table names, which are short of room.
const ownSchema = "ny_citibike."

func tableState(s scene, t status.MirrorTable) string {
	state := text.Clean(t.State)
	switch {
	case t.Error != "":
		return s.Mark(ui.Failure, state)
	case state == status.TableCopying:
		return s.Info(fmt.Sprintf("%s %.0f%% ", state, 100*t.Copied)) + chart.Gauge(s.Theme, s.Info, t.Copied, min(s.width-42, 20))
	case state == status.TableStreaming:
		return s.Mark(ui.Fine, state)
	}
	return s.Warn("■ " + state)
}
