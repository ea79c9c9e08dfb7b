package query_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestLocalPath(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, rowsSQL)
	e := open(t, bed.Endpoints)

	t.Run("takes a statement as people type it", func(t *testing.T) {
		for _, sql := range []string{"select count(*) from STATIONS;", "-- how many?\r\nSELECT count(*)\r\nFROM stations ;; -- all\r\n", "(VALUES (30))"} {
			testbed.Must(t, testbed.Equal(value(t, e, sql), "30"))
		}
		testbed.Must(t, testbed.Equal(value(t, e, "SHOW search_path"), "ny_citibike"))
		testbed.Must(t, testbed.Equal(value(t, e, "SHOW timezone"), "UTC"))
		wantPhrase(t, value(t, e, "EXPLAIN SELECT * FROM stations"), "Seq Scan")
	})

	t.Run("points at a mistake in characters, and says what to do", func(t *testing.T) {
		testbed.Must(t, testbed.Equal(fails(t, e, onLocal("SELECT '東京',\n namex FROM stations"), `"stations.name"`), 15))
		testbed.Must(t, testbed.Equal(fails(t, e, onLocal("SELECT 1 / (capacity - 21) FROM stations"), "division by zero"), 0))
		for sql, phrase := range map[string]string{
			"SELECT 1; SELECT 2":                           "one statement at a time",
			"-- nothing":                                   "no statement",
			"SELECT $1::int":                               "Write the value",
			"SELECT '\x00'":                                "NUL",
			"SELECT '\xff'":                                "UTF8",
			"TABLE gbfs_status":                            "the local path does not have them",
			"SELECT _peerdb_version FROM stations":         "only in ClickHouse",
			"SELECT '" + strings.Repeat("x", 1<<20) + "'":  "longer than 1 MiB",
			"SELECT 1" + strings.Repeat("+1", 200_000):     "stack depth",
			"SELECT " + strings.Repeat("(", 200_000) + "1": "memory exhausted",
			"SELECT repeat('x', 65 << 20)":                 "larger than 64 MiB",
		} {
			fails(t, e, onLocal(sql), phrase)
		}
	})

	t.Run("cuts an answer off, and says so only then", func(t *testing.T) {
		for limit, cut := range map[int]bool{29: true, 30: false} {
			result := run(t, e, engine.Query{SQL: "TABLE stations", Local: true, MaxRows: limit})
			if len(result.Rows) != limit || result.Truncated != cut {
				t.Errorf("limit %d: %d rows, cut off %v", limit, len(result.Rows), result.Truncated)
			}
		}
		endless := run(t, e, onLocal("SELECT generate_series(1, 1e15)"))
		testbed.Must(t, testbed.Equal(len(endless.Rows), e.Config().Query.MaxRows))
		awaitBackends(t, bed.Servers, "1e15", 0)
		wide := run(t, e, onLocal("SELECT repeat('x', 1 << 20) FROM generate_series(1, 1000)"))
		if !wide.Truncated || len(wide.Rows) != 64 {
			t.Errorf("%d rows of a mebibyte are held", len(wide.Rows))
		}
	})

	t.Run("writes every row to a stream, and nothing for a mistake", func(t *testing.T) {
		var out strings.Builder
		if _, err := e.QueryTo(t.Context(), onLocal("SELECT 1 / (capacity - 21) FROM stations"), &out, "json"); err == nil || out.Len() > 0 {
			t.Errorf("got %v and %q", err, out.String())
		}
		result, err := e.QueryTo(t.Context(), onLocal("SELECT generate_series(1, 20000)"), &out, "csv")
		testbed.Must(t, err)
		testbed.Must(t, testbed.Equal([3]int{strings.Count(out.String(), "\n"), int(result.RowCount), len(result.Rows)}, [3]int{20001, 20000, 0}))
	})

	t.Run("leaves no setting or lock for the next query", func(t *testing.T) {
		run(t, e, onLocal("SELECT set_config('timezone', 'Asia/Tokyo', false), pg_advisory_lock(7)"))
		testbed.Must(t, testbed.Equal(value(t, e, "SHOW timezone"), "UTC"))
		testbed.Must(t, testbed.Equal(value(t, e, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 7"), "0"))
	})

	t.Run("stops at the timeout", func(t *testing.T) {
		hasty := open(t, bed.Endpoints, func(c *engine.Config) { c.Query.Timeout = engine.Duration(200 * time.Millisecond) })
		fails(t, hasty, onLocal("SELECT set_config('statement_timeout', '0', true), pg_sleep(600)"), "raise query.timeout")
		awaitBackends(t, bed.Servers, "pg_sleep", 0)
	})

	t.Run("stops when the engine closes", func(t *testing.T) {
		closing := open(t, bed.Endpoints)
		ended := begin(t.Context(), closing, onLocal("SELECT pg_sleep(600)"))
		awaitBackends(t, bed.Servers, "pg_sleep", 1)
		closing.Close()
		if err := ended(); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		awaitBackends(t, bed.Servers, "pg_sleep", 0)
	})

	t.Run("reads a table of the user's once it is mirrored", func(t *testing.T) {
		bed.Exec(t, "CREATE SCHEMA sport; CREATE TABLE sport.goals (id int PRIMARY KEY, scorer text); INSERT INTO sport.goals VALUES (1, 'a')")
		fails(t, e, onLocal("TABLE sport.goals"), "GRANT it USAGE")
		bed.Exec(t, "CREATE PUBLICATION ny_citibike_pub FOR TABLE sport.goals")
		testbed.Must(t, testbed.Equal(value(t, e, "SELECT scorer FROM goals"), "a"))
	})

	t.Run("offers tables and columns for completion", func(t *testing.T) {
		bed.Exec(t, "CREATE TABLE public.notes (id int, gone int, body text); ALTER TABLE public.notes DROP gone")
		relations, err := e.Relations(t.Context())
		testbed.Must(t, err)
		wantPhrase(t, fmt.Sprint(relations), "{public notes [id body]}")
		wantPhrase(t, fmt.Sprint(relations), "{ny_citibike stations [station_key station_id")
		if slices.ContainsFunc(relations, func(r status.Relation) bool { return r.Schema == "ny_citibike_ctl" || r.Name == "spatial_ref_sys" }) {
			t.Errorf("plumbing is offered: %v", relations)
		}
	})
}
