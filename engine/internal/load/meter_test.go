package load

import (
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestProgressRisesThroughThePhasesAndEstimatesTheRest(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	m := newMeter("t", []input.File{{Name: "a", Size: 100}, {Name: "b", Size: 100}}, at(0))
	var last status.Load
	step := func(second int64, phase, file string) {
		t.Helper()
		now := m.read(at(second))
		if now.Phase != phase || now.File != file || now.Fraction <= last.Fraction || (now.Fraction == 1) != (phase == status.LoadMirroring) {
			t.Fatalf("at %d s: %+v after %+v", second, now, last)
		}
		last = now
	}
	m.gauges[0].bytes.Store(50)
	m.gauges[0].rows.Store(600)
	step(2, status.LoadStaging, "a")
	if last.RowsPerSecond != 300 {
		t.Errorf("rate %g, want 300", last.RowsPerSecond)
	}
	m.gauges[0].mergingSince.Store(new(at(3)))
	step(5, status.LoadMerging, "a")
	m.finish(0, at(10))
	step(10, status.LoadStaging, "b")
	if last.SecondsLeft != 10 {
		t.Errorf("%g s left after half the work in 10 s", last.SecondsLeft)
	}
	m.gauges[1].mergingSince.Store(new(at(11)))
	step(500, status.LoadMerging, "b")
	m.finish(1, at(501))
	step(501, status.LoadMirroring, "")
}
