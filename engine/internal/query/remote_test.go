package query_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// endless keeps ClickHouse busy for hours.
const endless = `SELECT max(a.meters + b.meters * c.duration_s - d.meters) FROM sim_trips a
	JOIN sim_trips b USING (source) JOIN sim_trips c USING (source) JOIN sim_trips d USING (source)`

func awaitClickHouse(t *testing.T, bed *testbed.Bed, busy bool) {
	t.Helper()
	testbed.Eventually(t, fmt.Sprint("ClickHouse to be busy: ", busy), func() error {
		return testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM system.processes WHERE query LIKE '%JOIN%sim_trips%' AND query NOT LIKE '%processes%'") > 0, busy)
	})
}

func TestThroughTheBridge(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, rowsSQL)
	e := open(t, bed.Endpoints)
	count := engine.Query{SQL: "SELECT count(*), sum(capacity) FROM stations"}
	testbed.Must(t, testbed.Equal(run(t, e, count).Verdict, status.Pushed))
	compare := func(t *testing.T, q engine.Query, want status.Agreement, phrase string) {
		t.Helper()
		both, err := e.Compare(t.Context(), q)
		testbed.Must(t, err)
		if both.Agreement != want || !strings.Contains(both.Detail, phrase) || both.Speedup <= 0 {
			t.Errorf("got %s, %g times: %s", both.Agreement, both.Speedup, both.Detail)
		}
	}

	t.Run("a dragged query has its cause, and a fix that works", func(t *testing.T) {
		for _, c := range []struct{ sql, cause, fix, mended string }{
			{
				"SELECT DISTINCT member_casual FROM sim_trips", "DISTINCT", "GROUP BY",
				"SELECT member_casual FROM sim_trips GROUP BY 1",
			},
			{
				"SELECT stddev(meters) FROM sim_trips", "stddev", "another way",
				"SELECT count(*), sum(meters), sum(meters * meters) FROM sim_trips",
			},
			{
				"SELECT to_char(started_at, 'HH24'), count(*) FROM sim_trips GROUP BY 1", "count(*) by to_char(", "date_trunc",
				"SELECT to_char(h, 'HH24'), n FROM (SELECT date_trunc('hour', started_at) AS h, count(*) AS n FROM sim_trips GROUP BY 1) t",
			},
			{
				"SELECT source, member_casual, count(*) FROM sim_trips GROUP BY ROLLUP (1, 2)", "ROLLUP", "GROUP BY",
				"SELECT source, member_casual, count(*) FROM sim_trips GROUP BY 1, 2",
			},
			{
				"SELECT count(*) FROM sim_trips t WHERE NOT EXISTS (SELECT FROM stations s WHERE s.station_key = t.end_station_key)", "EXISTS", "left join",
				"SELECT count(*) FILTER (WHERE s.station_key IS NULL) FROM sim_trips t LEFT JOIN stations s ON s.station_key = t.end_station_key",
			},
			{
				"SELECT trip_id FROM sim_trips ORDER BY random() LIMIT 3", "random()", "plain columns",
				"SELECT trip_id FROM sim_trips ORDER BY meters LIMIT 3",
			},
			{
				"SELECT count(*) FROM sim_trips t JOIN sim_params p ON t.meters > p.decay_m", "ny_citibike.sim_params is local", "mirror.tables",
				"SELECT count(*) FROM sim_trips WHERE meters > (SELECT decay_m FROM sim_params)",
			},
		} {
			got := run(t, e, engine.Query{SQL: c.sql})
			if got.Verdict != status.Dragged || !strings.Contains(got.Cause, c.cause) || !strings.Contains(got.Fix, c.fix) {
				t.Errorf("%s is %s: %s. %s\n%s", c.sql, got.Verdict, got.Cause, got.Fix, strings.Join(got.Plan, "\n"))
			}
			if mended := run(t, e, engine.Query{SQL: c.mended}); mended.Verdict != status.Pushed {
				t.Errorf("%s is %s: %s\n%s", c.mended, mended.Verdict, mended.Cause, strings.Join(mended.Plan, "\n"))
			}
		}
	})

	t.Run("a filter that cannot be translated runs locally, with the reason", func(t *testing.T) {
		q := engine.Query{SQL: "SELECT count(*) FROM stations WHERE name ~ '^Broadway \\d\\M'"}
		got := run(t, e, q)
		testbed.Must(t, testbed.Equal([3]string{string(got.Verdict), got.SearchPath, *got.Rows[0][0]}, [3]string{"local", "ny_citibike", "3"}))
		wantPhrase(t, got.Cause, "~")
		wantPhrase(t, fmt.Sprint(got.Notes), "Ran again on the local path")
		compare(t, q, status.Inconclusive, "in Postgres alone")
		fails(t, e, engine.Query{SQL: "SELECT count(*) FROM gbfs_stations WHERE name ~ '\\M'"}, "~")
	})

	t.Run("a rewrite is told, and moves no error's position", func(t *testing.T) {
		got := run(t, e, engine.Query{SQL: preset("fleet-by-hour").SQL})
		wantPhrase(t, fmt.Sprint(got.Notes), "extract")
		if recent := run(t, e, engine.Query{SQL: suite["the last years"].sql}); recent.RowsCrossed == nil {
			t.Error("a filter on now() needs a second run to count its one row")
		}
		testbed.Must(t, testbed.Equal(fails(t, e, engine.Query{SQL: "SELECT extract(hour FROM polled_at), nope FROM station_status"}, "nope"), 38))
		fails(t, e, engine.Query{SQL: "SELECT sum(1 / (capacity - 21)) FROM stations"}, "division by zero")
	})

	t.Run("a cancel and the timeout stop both servers", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := begin(ctx, e, engine.Query{SQL: endless})
		awaitClickHouse(t, bed, true)
		cancel()
		if err := ended(); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		awaitBackends(t, bed.Servers, "sim_trips", 0)
		awaitClickHouse(t, bed, false)

		hasty := open(t, bed.Endpoints, func(c *engine.Config) { c.Query.Timeout = engine.Duration(500 * time.Millisecond) })
		fails(t, hasty, engine.Query{SQL: endless}, "raise query.timeout")
		awaitClickHouse(t, bed, false)
	})

	t.Run("an answer that is cut off stops ClickHouse", func(t *testing.T) {
		q := engine.Query{SQL: "SELECT a.meters, b.meters, c.meters FROM sim_trips a JOIN sim_trips b USING (source) JOIN sim_trips c USING (source)", MaxRows: 5}
		if got := run(t, e, q); !got.Truncated || got.RowsCrossed != nil {
			t.Errorf("got %+v", got)
		}
		awaitClickHouse(t, bed, false)
		compare(t, engine.Query{SQL: "TABLE sim_trips", MaxRows: 5}, status.Inconclusive, "cut off")
	})

	t.Run("a comparison tells lag from a difference", func(t *testing.T) {
		bed.Exec(t, "UPDATE ny_citibike.stations SET capacity = capacity + 1")
		compare(t, count, status.Match, "match")
		compare(t, engine.Query{SQL: "SELECT count(*), random() FROM stations"}, status.Lagging, "changes from run to run")

		testbed.Must(t, e.Stop(t.Context(), status.RouteMirror))
		bed.Exec(t, "DELETE FROM ny_citibike.stations WHERE station_key = 30")
		compare(t, count, status.Lagging, "the mirror is stopped. Postgres has (29, ")
		wantPhrase(t, fmt.Sprint(run(t, e, count).Notes), "ClickHouse may be behind")
		testbed.Must(t, e.Start(t.Context(), status.RouteMirror))
		compare(t, count, status.Match, "match")

		bed.ExecCH(t, "INSERT INTO ny_citibike.stations (station_key, station_id, _peerdb_version) VALUES (99, 'only here', 1)")
		compare(t, count, status.Differ, "where ClickHouse has (30, ")
	})

	t.Run("with route 5 stopped, queries run locally and say why", func(t *testing.T) {
		testbed.Must(t, e.Stop(t.Context(), status.RoutePushdown))
		got := run(t, e, count)
		testbed.Must(t, testbed.Equal([2]string{string(got.Verdict), got.SearchPath}, [2]string{"local", "ny_citibike"}))
		wantPhrase(t, fmt.Sprint(got.Notes), "route start pushdown")
		fails(t, e, engine.Query{SQL: "TABLE gbfs_status"}, "Route 5 is stopped")
		_, err := e.Compare(t.Context(), count)
		wantPhrase(t, fmt.Sprint(err), "nothing to compare")
	})
}
