package disk

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	factCutoffSQL    = db.PG("disk/retention.sql#fact_cutoff")
	deleteSQL        = db.PG("disk/retention.sql#delete")
	nextKeySQL       = db.PG("disk/retention.sql#next_key")
	tombstonesSQL    = db.CH("disk/retention.sql#tombstones")
	nextTombstoneSQL = db.CH("disk/retention.sql#next_tombstone")
	purgeSQL         = db.CH("disk/retention.sql#purge")
)

const (
	deleteBatch = 20_000
	// A purge writes whole parts again, so it waits until one row in purgeShare is a tombstone.
	purgeShare  = 20
	purgeRanges = 64
)

// factTable fills the templates of the retention statements.
type factTable struct {
	Name, Key, Time string
	// Ranges holds the first and last key of each stretch to purge.
	Ranges [][2]int64
}

var factTables = []factTable{
	{Name: "station_status", Key: "status_id", Time: "polled_at"},
	{Name: "sim_trips", Key: "trip_id", Time: "started_at"},
}

// TrimFacts deletes from Postgres the facts that are more than age behind the high-water mark, a
// bounded batch in each transaction, and returns their number. The mirror carries the deletes over.
func TrimFacts(ctx context.Context, s *db.Servers, age time.Duration) (deleted int64, err error) {
	var cutoff time.Time
	if err := s.PG.QueryRow(ctx, factCutoffSQL, age).Scan(&cutoff); errors.Is(err, pgx.ErrNoRows) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	for _, table := range factTables {
		for batch := int64(deleteBatch); batch == deleteBatch; deleted += batch {
			tag, err := s.PG.Exec(ctx, db.RenderPG(deleteSQL, table), cutoff, deleteBatch)
			if err != nil {
				return deleted, err
			}
			batch = tag.RowsAffected()
		}
	}
	return deleted, nil
}

// PurgeMirror gives back the room of deleted facts in the builtin mirror's tables, where a delete is
// a tombstone that no merge removes.
func PurgeMirror(ctx context.Context, s *db.Servers) error {
	for _, table := range factTables {
		if err := purge(ctx, s, table); err != nil && db.Classify(err) != db.Missing {
			return err
		}
	}
	return nil
}

// purge removes stretches of keys in which Postgres has no row. Choosing rows by their tombstones
// would bring back any whose tombstone went before its older version.
func purge(ctx context.Context, s *db.Servers, table factTable) error {
	var dead, all, lastDead int64
	if err := s.CH.QueryRow(ctx, db.RenderCH(tombstonesSQL, table)).Scan(&dead, &all, &lastDead); err != nil || dead == 0 || dead*purgeShare < all {
		return err
	}
	for last := int64(0); last < lastDead && len(table.Ranges) < purgeRanges; {
		var first int64
		if err := s.CH.QueryRow(ctx, db.RenderCH(nextTombstoneSQL, table), db.CHNumber("after", last)).Scan(&first); err != nil || first <= last {
			return err
		}
		var live *int64
		if err := s.PG.QueryRow(ctx, db.RenderPG(nextKeySQL, table), first).Scan(&live); err != nil {
			return err
		}
		end := lastDead
		if live != nil {
			end = min(end, *live-1)
		}
		table.Ranges, last = append(table.Ranges, [2]int64{first, end}), max(first, end)
	}
	if s.Cluster != "" {
		table.Name += "_local"
	}
	nodes, err := s.Nodes(ctx)
	for _, node := range nodes {
		if err == nil {
			err = node.CH.Exec(ctx, db.RenderCH(purgeSQL, table))
		}
	}
	return err
}
