// Package trips is route 3: it makes sim_trips, whose rows are all simulated.
//
// A feed shows that a station lost a bike, and nothing more. A tick makes each such departure an
// "observed" trip, and a model supplies the rest. A backfill makes "modelled" trips for the days
// before the feed. The work is done by sql/routines/trip_*.sql, so that pg_cron can do it too.
package trips

import (
	"context"
	"fmt"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	tickSQL     = db.PG("trips/trips.sql#tick")
	caughtUpSQL = db.PG("trips/trips.sql#caught_up")
	probeSQL    = db.PG("trips/trips.sql#probe")
)

// ProbeSQL lists the statements behind [Probe].
var ProbeSQL = []string{probeSQL}

// StandingAside is the route's remark while a backfill holds the lock.
const StandingAside = "standing aside for a backfill"

// The sync wakes the route. The clock is for edits of sim_params, and for the end of a backfill.
const (
	tickEvery  = 5 * time.Second
	retryEvery = 250 * time.Millisecond
)

// Work runs the route in the engine.
func Work(ctx context.Context, s *db.Servers, run *control.Run) error {
	run.Ready() // the first tick builds the pool, which takes a while
	for woken := true; ; {
		ran, err := Tick(ctx, s, func(made int64, took time.Duration) {
			if woken || made > 0 {
				run.Tick(made, took)
			}
		})
		if err != nil {
			return err
		}
		pause, note := tickEvery, ""
		if !ran {
			pause, note = retryEvery, StandingAside
		}
		run.Note(note)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-run.Wakes():
			woken = true
		case <-time.After(pause):
			woken = false
		}
	}
}

// Tick closes the whole gap, in one transaction for each batch, and reports each batch's trips. It
// returns false at once, and does not wait, when someone else is writing trips.
func Tick(ctx context.Context, s *db.Servers, report func(made int64, took time.Duration)) (bool, error) {
	for more := true; more; {
		began := time.Now()
		var made *int64
		if err := s.PG.QueryRow(ctx, tickSQL).Scan(&made, &more); err != nil {
			return false, fmt.Errorf("trips: %w", err)
		}
		if made == nil {
			return false, nil
		}
		report(*made, time.Since(began))
	}
	return true, nil
}

// CaughtUp reports whether every status row has been looked at.
func CaughtUp(ctx context.Context, s *db.Servers) (done bool, err error) {
	err = s.PG.QueryRow(ctx, caughtUpSQL).Scan(&done)
	return done, err
}

// Probe reads the mark, and the progress of a backfill in any process.
func Probe(ctx context.Context, s *db.Servers) (status.Trips, error) {
	var out status.Trips
	var mark *time.Time
	err := s.PG.QueryRow(ctx, probeSQL).Scan(&mark, &out.Backfill)
	if mark != nil {
		out.Mark = mark.UTC()
	}
	return out, err
}
