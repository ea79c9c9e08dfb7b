package pane

import (
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var marks = spec{
	title: "Sync high-water mark",
	probe: func(s status.Status) probe { return probeOf(s.Marks) },
	warns: []string{status.WarnBacklog},
	draw:  drawMarks,
	figure: func(s status.Status) float64 {
		return s.Marks.Value.SyncBacklogSeconds + s.Marks.Value.MirrorBacklogSeconds
	},
	charted: "Backlog from landing to mirror",
	unit:    span,
	meaning: "Each line is the newest polled_at at one hop: where the feed lands in ClickHouse, in Postgres after the sync, and back in " +
		"ClickHouse after the mirror. The sync copies whole snapshots past Postgres's mark, so any number of missed ticks leaves no gap. " +
		"A late snapshot is one that arrived behind the mark; it is counted and not copied.",
	remedy: func(k ui.Kit) string {
		return "If Postgres is behind, look at the sync route; if the mirror is behind, at the mirror route. Select it and " +
			k.Keys.Press(keymap.ToggleRoute) + " to start it, or " + k.Keys.Press(keymap.Open) +
			" to read its error. Nothing is lost while either waits: the backlog closes by itself."
	},
}

func drawMarks(s scene) []string {
	m := s.Marks.Value
	newest := m.Landing.In(s.Now().Location())
	hop := func(name string, at time.Time, behind float64) []string {
		switch {
		case at.IsZero():
			return []string{name, s.Dim("no rows"), ""}
		case behind > 0:
			return []string{name, text.Clock(at, newest), s.Mark(ui.Warning, span(behind)+" behind")}
		}
		return []string{name, text.Clock(at, newest), s.Mark(ui.Fine, "caught up")}
	}
	rows := [][]string{hop("landing", m.Landing, 0), hop("Postgres", m.Postgres, m.SyncBacklogSeconds), hop("mirror", m.Mirror, m.MirrorBacklogSeconds)}
	if !m.Landing.IsZero() {
		rows[0][2] = s.Dim(s.since(m.Landing))
		if day := newest.Format(time.DateOnly); day != s.Now().Format(time.DateOnly) {
			rows[0][2] = s.Dim("on " + day)
		}
	}
	if s.width >= 52 {
		rows[0][0], rows[2][0] = "ClickHouse landing", "ClickHouse mirror"
	}
	lines := append(layout.Columns(rows, "lll", s.width), s.Dim("waiting for the sync ")+text.Plural(m.SyncBacklogRows, "row"))
	if m.LateSnapshots > 0 {
		lines = append(lines, s.Mark(ui.Warning, text.Plural(m.LateSnapshots, "late snapshot")+" not copied"))
	}
	return lines
}
