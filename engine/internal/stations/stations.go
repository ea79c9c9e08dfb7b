// Package stations reads what the Stations screen shows.
//
// "Now" is the newest snapshot in Postgres and not the clock, so that a recorded feed, or one that
// has stopped, still has a present and a last day.
package stations

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	allSQL    = db.PG("query/stations.sql#all")
	newestSQL = db.PG("query/stations.sql#newest")
	daySQL    = db.PG("query/stations.sql#day")

	// NeighboursSQL is what [Neighbours] runs.
	NeighboursSQL = db.PG("query/stations.sql#neighbours")
)

// MaxSamples is a day of snapshots a second apart, which is as close as they can be.
const MaxSamples = 24 * 60 * 60

// All lists the stations by key.
func All(ctx context.Context, s *db.Servers) ([]status.Station, error) {
	rows, _ := s.PG.Query(ctx, allSQL)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[status.Station])
}

// Neighbours lists the nearest stations that have a bike to rent, nearest first.
func Neighbours(ctx context.Context, s *db.Servers, key int64) ([]status.Neighbour, error) {
	rows, _ := s.PG.Query(ctx, NeighboursSQL, key)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[status.Neighbour])
}

// DaySQL is the query for a station's last day. It holds its values, so it can be pasted into the Query screen.
func DaySQL(ctx context.Context, s *db.Servers, key int64) (string, error) {
	var newest time.Time
	if err := s.PG.QueryRow(ctx, newestSQL).Scan(&newest); err != nil {
		return "", err
	}
	return db.RenderPG(daySQL, struct {
		Key   int64
		Since string
	}{key, newest.UTC().Add(-24 * time.Hour).Format(time.RFC3339)}), nil
}

// Day reads the result of [DaySQL]. A count that the feed left out is 0.
func Day(result status.Result) (status.StationDay, error) {
	day := status.StationDay{Verdict: result.Verdict, Note: strings.Join(result.Notes, " "), Elapsed: result.Elapsed}
	for _, row := range result.Rows {
		var at pgtype.Timestamptz
		err := at.Scan(*row[0])
		var counts [3]int
		for i, text := range row[1:] {
			if text != nil {
				var bad error
				counts[i], bad = strconv.Atoi(*text)
				err = errors.Join(err, bad)
			}
		}
		if err != nil {
			return day, err
		}
		day.Samples = append(day.Samples, status.Availability{At: at.Time.UTC(), Bikes: counts[0], EBikes: counts[1], Docks: counts[2]})
	}
	return day, nil
}
