// Package schema finds out whose deployment the servers hold, and brings our own up to date.
//
// Tables come from numbered migrations, each applied once: sql/migrations and clickhouse/migrations.
// Functions and procedures hold no data, so sql/routines is simply applied again at every start.
package schema

import (
	"context"
	"fmt"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	inspectSQL   = db.PG("schema/schema.sql#inspect")
	feedSQL      = db.PG("schema/schema.sql#feed")
	claimFeedSQL = db.PG("schema/schema.sql#claim_feed")

	schedulerSQL    = db.PG("schema/schema.sql#scheduler")
	setSchedulerSQL = db.PG("schema/schema.sql#set_scheduler")
)

// Kind says who built what the servers hold.
type Kind int

// The kinds of deployment.
const (
	Empty   Kind = iota // nothing yet, or a first start that was cut short
	Ours                // it has the control tables
	Adopted             // it has the data tables and no control schema
)

// Inspect only reads the catalogs, so it needs no privilege.
func Inspect(ctx context.Context, s *db.Servers) (Kind, error) {
	var controlSchema, tables, controlTables bool
	if err := s.PG.QueryRow(ctx, inspectSQL).Scan(&controlSchema, &tables, &controlTables); err != nil {
		return Empty, fmt.Errorf("postgres at %s: %w", s.PGAddress(), err)
	}
	switch {
	case controlTables:
		return Ours, nil
	case tables && !controlSchema:
		return Adopted, nil
	default:
		return Empty, nil
	}
}

// Migrate brings both engines up to date. Processes that call it at once take turns.
func Migrate(ctx context.Context, s *db.Servers) error {
	conn, err := s.ConnectPG(ctx)
	if err != nil {
		return err
	}
	defer db.ClosePG(conn)
	if err := migratePostgres(ctx, conn); err != nil {
		return fmt.Errorf("set up the Postgres schema: %w", err)
	}
	if err := migrateClickHouse(ctx, s); err != nil {
		return fmt.Errorf("set up ClickHouse at %s: %w", s.CHAddress(), err)
	}
	return nil
}

// Feed returns the feed that the store holds, which is empty until one is claimed.
func Feed(ctx context.Context, s *db.Servers) (feed string, err error) {
	err = s.PG.QueryRow(ctx, feedSQL).Scan(&feed)
	return feed, err
}

// ClaimFeed gives a store that has no feed this one, and returns the feed that it then holds.
func ClaimFeed(ctx context.Context, s *db.Servers, feed string) (string, error) {
	if _, err := s.PG.Exec(ctx, claimFeedSQL, feed); err != nil {
		return "", err
	}
	return Feed(ctx, s)
}

// Scheduler returns what [SetScheduler] last stored.
func Scheduler(ctx context.Context, s *db.Servers) (scheduler string, err error) {
	err = s.PG.QueryRow(ctx, schedulerSQL).Scan(&scheduler)
	return scheduler, err
}

// SetScheduler stores what runs routes 2 and 3.
func SetScheduler(ctx context.Context, s *db.Servers, scheduler string) error {
	_, err := s.PG.Exec(ctx, setSchedulerSQL, scheduler)
	return err
}

func tooNew(have, known int) error {
	return fmt.Errorf("the store is at version %d, and this program knows only %d. Use a newer citibike-tui", have, known)
}
