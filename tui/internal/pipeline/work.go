package pipeline

import (
	"fmt"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/chart"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

// job is long work that is under way, in this process or in another.
type job struct {
	name, figures string
	share         float64
}

func jobs(s status.Status) (found []job) {
	if b := s.Trips.Value.Backfill; b != nil {
		figures := fmt.Sprintf("%d of %s, %s", b.Done, text.Plural(b.Days, "day"), text.Plural(b.Trips, "trip"))
		found = append(found, job{"backfill", text.Join(", ", figures, left(b.SecondsLeft)), float64(b.Done) / float64(max(b.Days, 1))})
	}
	for _, l := range s.Loads.Value {
		rate := text.Plural(l.Rows, "row") + " at " + text.Count(l.RowsPerSecond) + "/s"
		files := fmt.Sprintf("%s, %d of %s", l.Phase, l.FilesDone, text.Plural(l.Files, "file"))
		found = append(found, job{"load", text.Join(", ", rate, left(l.SecondsLeft), files, l.Table, l.File), l.Fraction})
	}
	for _, t := range s.Mirror.Value.Tables {
		if t.State == status.TableCopying {
			found = append(found, job{"copy", t.Name, t.Copied})
		}
	}
	return found
}

func left(seconds float64) string {
	if seconds <= 0 {
		return ""
	}
	return text.Span(text.Seconds(seconds)) + " left"
}

// work draws the jobs in at most height lines, and nothing if there are none.
func (m *Model) work(width, height int) []string {
	k, all := m.kit, jobs(m.status)
	if len(all) == 0 || height < 3 {
		return nil
	}
	box, size := layout.Box{Title: "In progress"}, layout.Size{W: width, H: min(len(all)+2, height)}
	if hidden := len(all) - size.Inner().H; hidden > 0 {
		box.Foot = k.Dim(fmt.Sprintf("+%d more", hidden))
	}
	var lines []string
	for _, j := range all {
		gauge := chart.Gauge(k.Theme, k.Info, j.share, min(width/6, 30))
		lines = append(lines, k.Bold(text.Fit(j.name, 9))+gauge+fmt.Sprintf(" %3.0f%%  ", 100*j.share)+text.Clean(j.figures))
	}
	return box.Draw(k.Theme, size, lines)
}
