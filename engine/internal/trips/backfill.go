package trips

import (
	"context"
	"fmt"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	lockSQL     = db.PG("trips/backfill.sql#lock")
	unlockSQL   = db.PG("trips/backfill.sql#unlock")
	planSQL     = db.PG("trips/backfill.sql#plan")
	daySQL      = db.PG("trips/backfill.sql#day")
	progressSQL = db.PG("trips/backfill.sql#progress")
	primedSQL   = db.PG("trips/backfill.sql#primed")
)

// MaxDays is the longest backfill: twenty years.
const MaxDays = 7305

// Backfill fills those of the days before the feed's first that are not filled yet, and commits each.
// It calls report before the first day and after every one. When ctx ends, the day under way is
// rolled back and the rest are left for the next call. A second backfill waits for the first.
func Backfill(ctx context.Context, s *db.Servers, days int, report func(status.Backfill)) (status.Backfill, error) {
	var progress status.Backfill
	conn, err := s.ConnectPG(ctx)
	if err != nil {
		return progress, err
	}
	defer db.ClosePG(conn)
	if _, err := conn.Exec(ctx, lockSQL); err != nil {
		return progress, err
	}
	var zone string
	var missing []time.Time
	if err := conn.QueryRow(ctx, planSQL, days).Scan(&zone, &missing); err != nil {
		return progress, err
	}
	progress.Days, progress.Skipped = len(missing), days-len(missing)
	report(progress)
	began := time.Now()
	for _, day := range missing {
		if _, err := conn.Exec(ctx, progressSQL, progress); err != nil {
			return progress, err
		}
		var made int64
		if err := conn.QueryRow(ctx, daySQL, day, zone).Scan(&made); err != nil {
			return progress, fmt.Errorf("backfill of %s: %w", day.Format(time.DateOnly), err)
		}
		progress.Done++
		progress.Trips += made
		progress.SecondsLeft = time.Since(began).Seconds() / float64(progress.Done) * float64(progress.Days-progress.Done)
		report(progress)
	}
	_, err = conn.Exec(ctx, unlockSQL)
	return progress, err
}

// Prime backfills one day as soon as there are stations, unless some day has been filled before.
func Prime(ctx context.Context, s *db.Servers) error {
	for {
		var primed, synced bool
		if err := s.PG.QueryRow(ctx, primedSQL).Scan(&primed, &synced); err != nil || primed {
			return err
		}
		if synced {
			_, err := Backfill(ctx, s, 1, func(status.Backfill) {})
			return err
		}
		if err := pace.Sleep(ctx, retryEvery); err != nil {
			return err
		}
	}
}
