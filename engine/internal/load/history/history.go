// Package history loads Citi Bike's trip files into ny_citibike.trip_history.
//
// The publisher has changed the layout several times, so columns are found by name. Each row is
// checked and converted here, where its line is known, and staged in binary. The merge then adds
// the trips that the table lacks, and touches no other row.
package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/staging"
)

var (
	stageSQL        = db.PG("load/history.sql#stage")
	hasPartitionSQL = db.PG("load/history.sql#has_partition")
	partitionSQL    = db.PG("load/history.sql#partition")
	planSQL         = db.PG("load/history.sql#plan")
	mergeSQL        = db.PG("load/history.sql#merge")
)

// probeBelow is the size of file up to which the merge may look its trips up one by one.
const probeBelow = 5000

// Target is trip_history.
type Target struct {
	servers  *db.Servers
	stations stations
	order    spelling.Order
}

// Open reads the stations. order is empty where each file is to show its own.
func Open(ctx context.Context, s *db.Servers, order spelling.Order) (*Target, error) {
	known, err := readStations(ctx, s)
	return &Target{s, known, order}, err
}

// Name is the table's.
func (*Target) Name() string { return db.Schema + ".trip_history" }

// Ordered is false, since files give the same table in any order.
func (*Target) Ordered() bool { return false }

// Stage reads a file into its staging table.
func (t *Target) Stage(ctx context.Context, f *staging.File) (staging.Merge, error) {
	rows, err := openTrips(f.Text)
	if err != nil {
		return nil, err
	}
	if _, err := f.Tx.Exec(ctx, stageSQL); err != nil {
		return nil, err
	}
	c := &converter{reader: rows, file: f, stations: t.stations, order: t.order, out: f.Copy(ctx), months: map[int64]bool{}}
	for err == nil {
		err = c.next(ctx)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err := c.out.End(err); err != nil {
		return nil, err
	}
	c.report()
	return func(ctx context.Context) error { return t.merge(ctx, f, slices.Sorted(maps.Keys(c.months))) }, nil
}

func (c *converter) report() {
	f := c.file
	f.Report.Notes = append(f.Report.Notes, c.Notes()...)
	if len(c.unknown) > 0 {
		f.Note("left out, as trip_history has no such column: %s", strings.Join(c.unknown, ", "))
	}
	why := ""
	switch {
	case c.ids == 0:
	case c.old():
		why = " (ids from before 2021 are not in the feed)"
	case len(c.stations.exact) == 0:
		why = " (the store has no stations yet)"
	}
	f.Note("%s of %s station ids matched a station%s", humanize.Comma(c.matched), humanize.Comma(c.ids), why)
	f.Count(c.stationless, "trips kept that lack a station")
	f.Count(c.backwards, "trips kept that end before they start")
	f.Count(c.strangeRiders, "trips kept whose rider is neither member, Subscriber, casual nor Customer")
	f.Count(c.skippedHour, "trips with a time in the hour that daylight saving skips, read as standard time")
	f.Count(c.repeatedHour, "trips with a time in the hour that daylight saving repeats, placed by their duration")
	f.CountReplaced(c.out.Replaced)
}

func (t *Target) merge(ctx context.Context, f *staging.File, months []int64) error {
	if len(months) == 0 {
		return nil
	}
	for _, month := range months {
		if err := t.ensurePartition(ctx, time.Unix(month, 0).In(newYork)); err != nil {
			return err
		}
	}
	rows := f.Rows.Load()
	if _, err := f.Tx.Exec(ctx, planSQL, strconv.FormatBool(rows < probeBelow)); err != nil {
		return err
	}
	from, to := time.Unix(months[0], 0), time.Unix(months[len(months)-1], 0).In(newYork).AddDate(0, 1, 0)
	tag, err := f.Tx.Exec(ctx, mergeSQL, pgx.QueryExecModeExec, from, to)
	f.Report.Inserted, f.Report.Skipped = tag.RowsAffected(), rows-tag.RowsAffected()
	f.Count(f.Report.Skipped, "trips skipped that the table, or an earlier row, has already")
	return err
}

// ensurePartition commits by itself, since its lock would keep every reader out for the whole merge.
func (t *Target) ensurePartition(ctx context.Context, month time.Time) error {
	partition := struct{ Name, From, To string }{
		db.PGIdent(db.Schema, month.Format("trip_history_2006_01")), month.Format(time.RFC3339), month.AddDate(0, 1, 0).Format(time.RFC3339),
	}
	var exists bool
	if err := t.servers.PG.QueryRow(ctx, hasPartitionSQL, partition.Name).Scan(&exists); err != nil || exists {
		return err
	}
	if _, err := t.servers.PG.Exec(ctx, db.RenderPG(partitionSQL, partition)); err != nil {
		return fmt.Errorf("make the partition for %s: %w", month.Format("January 2006"), err)
	}
	return nil
}
