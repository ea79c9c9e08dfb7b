// Package factsync is route 2: it copies what has landed in ClickHouse into Postgres.
//
// It keeps no state of its own. The high-water mark is max(polled_at) of station_status, and it moves
// in the transaction that writes the facts, so no crash can leave a gap or a repeat. Each batch is
// staged in temporary tables and merged by sql/routines/sync.sql, which pg_cron's job uses too.
package factsync

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	beginSQL    = db.PG("sync/sync.sql#begin")
	mergeSQL    = db.PG("sync/sync.sql#merge")
	onMarkSQL   = db.PG("sync/sync.sql#on_mark")
	batchEndSQL = db.CH("sync/sync.sql#batch_end")
	statusSQL   = db.CH("sync/sync.sql#status")
	stationsSQL = db.CH("sync/sync.sql#stations")
	behindSQL   = db.CH("sync/sync.sql#behind")
)

const (
	// batchRows is where a batch stops taking further snapshots.
	batchRows = 50_000
	// batchTimeout frees the sync's lock when a server stalls in the middle of a batch.
	batchTimeout = 2 * time.Minute
	// A finished refresh wakes the sync. Failing that, it glances for new facts this often, and
	// compares the stations too once in fullEvery.
	glanceEvery = 5 * time.Second
	fullEvery   = time.Minute
)

// Work runs the route in the engine.
func Work(ctx context.Context, s *db.Servers, run *control.Run) error {
	for {
		err := Tick(ctx, s, func(rows int64, took time.Duration) {
			run.Tick(rows, took)
			if rows > 0 {
				run.Wake(status.RouteTrips)
			}
		})
		if err != nil {
			return err
		}
		if err := awaitReason(ctx, s, run); err != nil {
			return err
		}
	}
}

func awaitReason(ctx context.Context, s *db.Servers, run *control.Run) error {
	full := time.After(fullEvery)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-run.Wakes():
			return nil
		case <-full:
			return nil
		case <-time.After(glanceEvery):
			if behind, err := isBehind(ctx, s); behind || err != nil {
				return err
			}
		}
	}
}

func isBehind(ctx context.Context, s *db.Servers) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	var mark *time.Time
	var rows int64
	if err := s.PG.QueryRow(ctx, onMarkSQL).Scan(&mark, &rows); err != nil {
		return false, err
	}
	var behind *uint8
	err := s.CH.QueryRow(ctx, behindSQL, db.CHNumber("mark", unix(mark)), db.CHNumber("rows", rows)).Scan(&behind)
	return behind != nil && *behind == 1, err
}

// Tick closes the whole gap, in one transaction for each batch, and reports each batch's written rows.
// Ticks from any number of processes take turns.
func Tick(ctx context.Context, s *db.Servers, report func(rows int64, took time.Duration)) error {
	for more := true; more; {
		began := time.Now()
		var rows int64
		var err error
		if rows, more, err = batch(ctx, s); err != nil {
			return fmt.Errorf("sync: %w", err)
		}
		report(rows, time.Since(began))
	}
	return nil
}

func batch(ctx context.Context, s *db.Servers) (rows int64, more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	// The mark must be read after the lock is won, which a stricter default level would prevent.
	err = pgx.BeginTxFunc(ctx, s.PG, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		var mark *time.Time
		if err := tx.QueryRow(ctx, beginSQL).Scan(&mark); err != nil {
			return err
		}
		since := db.CHNumber("mark", unix(mark))
		var through uint32
		if err := s.CH.QueryRow(ctx, batchEndSQL, since, db.CHNumber("rows", batchRows)).Scan(&through); err != nil {
			return err
		}
		if more = through != 0; !more {
			through = math.MaxUint32
		}
		// Facts are read first, so that the station list is at least as new as they are.
		if err := stage(ctx, s, tx, "staged_status", statusSQL, since, db.CHNumber("through", int64(through))); err != nil {
			return err
		}
		if err := stage(ctx, s, tx, "staged_stations", stationsSQL); err != nil {
			return err
		}
		return tx.QueryRow(ctx, mergeSQL, mark).Scan(&rows)
	})
	return rows, more, err
}

func unix(t *time.Time) int64 {
	if t == nil {
		return 0
	}
	return t.Unix()
}
