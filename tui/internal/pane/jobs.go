package pane

import (
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var jobs = spec{
	title:  "pg_cron jobs",
	absent: func(s status.Status) bool { return s.Store.Scheduler != "pg_cron" },
	probe:  func(s status.Status) probe { return probeOf(s.Trips) },
	draw:   drawJobs,
	figure: func(s status.Status) (longest float64) {
		for _, job := range s.Trips.Value.Jobs {
			longest = max(longest, 1000*job.Seconds)
		}
		return longest
	},
	charted: "Longest latest run",
	unit:    millis,
	meaning: "Postgres runs the sync and the trips itself, as pg_cron jobs. An overrun is a run that outlasted its schedule's period. The jobs go on " +
		"while this program is closed, if the server is not an embedded one. The sync then gets rows only through pg_clickhouse, since the bridge " +
		"stops with the engine, and so does the builtin mirror.",
	remedy: func(k ui.Kit) string {
		return "A failed run shows its error above. To start or stop a job, select its route and " + k.Keys.Press(keymap.ToggleRoute) +
			". Overruns while a backlog closes are harmless; if they last, the server is too slow for the schedule."
	},
}

func drawJobs(s scene) []string {
	var lines []string
	for _, job := range s.Trips.Value.Jobs {
		state := s.Good("● " + text.Clean(job.Schedule))
		if job.Schedule == "" {
			state = s.Warn("■ missing")
		} else if !job.Active {
			state = s.Warn("■ inactive")
		}
		last := s.Dim("no run yet")
		if !job.LastRun.IsZero() {
			last = text.Join(s.Dim(" · "), s.since(job.LastRun), text.Elapsed(text.Seconds(job.Seconds)), text.Plural(job.Runs, "run"))
		}
		lines = append(lines, text.Spread(s.Bold(text.Clean(job.Name)), state, s.width), "  "+last)
		if job.Failures+job.Overruns > 0 {
			lines = append(lines, "  "+s.Mark(ui.Warning, text.Plural(job.Failures, "failure")+", "+text.Plural(job.Overruns, "overrun")))
		}
		lines = append(lines, s.problem(job.Error)...)
	}
	if lines == nil {
		return []string{s.Dim("There are no jobs.")}
	}
	return lines
}
