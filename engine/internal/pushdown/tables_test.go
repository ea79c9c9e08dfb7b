package pushdown_test

import (
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func (r *rig) columns(t *testing.T, table string) string {
	t.Helper()
	return testbed.PG[string](t, r.Servers, `SELECT coalesce(string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum), '')
		FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped AND attname <> 'geom'`, table)
}

// follows waits until a foreign table has its twin's columns.
func (r *rig) follows(t *testing.T, twin string) {
	t.Helper()
	_, bare, _ := strings.Cut(twin, ".")
	testbed.Must(t, r.mirror.Wait(patient(t)))
	testbed.Eventually(t, twin, func() error { return testbed.Equal(r.columns(t, "ny_citibike_ch."+bare), r.columns(t, twin)) })
}

// This test takes the best transport that Postgres has, so a server with pg_clickhouse tests that.
func TestForeignTablesFollowTheMirror(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, fill)
	r := start(t, bed, pushdown.None)
	remote, local := r.session(t, remotePath), r.session(t, localPath)

	t.Run("twins have the same types, without geom", func(t *testing.T) {
		for _, table := range []string{"stations", "station_status", "sim_trips", "trip_history"} {
			r.follows(t, "ny_citibike."+table)
		}
		_, err := answer(t.Context(), remote, "SELECT geom FROM stations")
		failure(t, err, "42703", "geom")
	})

	t.Run("superseded and deleted rows never show", func(t *testing.T) {
		r.Exec(t, "UPDATE ny_citibike.stations SET name = 'moved' WHERE station_key < 5; DELETE FROM ny_citibike.stations WHERE station_key > 45")
		r.Exec(t, "DELETE FROM ny_citibike.station_status WHERE status_id % 3 = 0")
		r.settle(t)
		sameAnswer(t, remote, local, "SELECT station_key, name FROM stations ORDER BY 1")
		sameAnswer(t, remote, local, "SELECT name, count(*) FROM station_status JOIN stations USING (station_key) GROUP BY 1 ORDER BY 1")
	})

	t.Run("nothing can be written", func(t *testing.T) {
		for _, write := range []string{
			"INSERT INTO stations (station_key, station_id) VALUES (99, 'x')", "UPDATE stations SET name = 'x'", "DELETE FROM stations",
			"TRUNCATE stations", "COPY stations (station_key) FROM PROGRAM 'echo 99'", "INSERT INTO gbfs_stations (station_id) VALUES ('x')",
		} {
			if _, err := answer(t.Context(), remote, write); err == nil {
				t.Errorf("%s succeeded", write)
			}
		}
		sameAnswer(t, remote, local, "SELECT station_key, name FROM stations ORDER BY 1")
	})

	t.Run("an added table and its changes of shape follow", func(t *testing.T) {
		r.Exec(t, `CREATE TYPE mood AS ENUM ('low', 'high');
			CREATE TABLE public."Goals" (id int PRIMARY KEY, "Who" varchar(20), price numeric(8, 2), mood mood, tags text[], day date, token uuid, extra jsonb);
			INSERT INTO public."Goals" VALUES (1, 'é''\', 1.5, 'high', '{a,b}', '2024-02-29', gen_random_uuid(), '{"a": 1}');
			INSERT INTO public."Goals" (id, tags) VALUES (2, '{}')`)
		testbed.Must(t, r.mirror.Add(t.Context(), source.Name{Schema: "public", Table: "Goals"}))
		for _, change := range []string{"SET (fillfactor = 90)", "ADD COLUMN n int DEFAULT 7", "DROP COLUMN price", "ALTER COLUMN n TYPE bigint"} {
			r.Exec(t, `ALTER TABLE public."Goals" `+change+`; UPDATE public."Goals" SET day = day + 1`)
			r.follows(t, `public."Goals"`)
			r.settle(t)
			sameAnswer(t, remote, local, `SELECT * FROM "Goals" ORDER BY id`)
		}
		// pg_clickhouse cannot read this, and must fail rather than crash.
		r.Exec(t, `UPDATE public."Goals" SET tags = '{a,NULL}' WHERE id = 1`)
		r.settle(t)
		if tags, err := answer(t.Context(), remote, `SELECT tags FROM "Goals" WHERE id = 1`); strings.Contains(r.state(t).Detail, "pg_clickhouse") {
			failure(t, err, "2F000", "NULL inside an array")
		} else if tags != "{a,NULL}" {
			t.Errorf("got %q, %v", tags, err)
		}
		reader := r.session(t, remotePath)
		testbed.Must(t, testbed.Equal(mustAnswer(t, reader, `SET ROLE ny_citibike_reader; SELECT count(*) FROM "Goals"; SELECT count(*) FROM public."Goals"`), "2\n2"))
		testbed.Must(t, testbed.Equal(mustAnswer(t, reader, "SELECT umoptions FROM pg_user_mappings"), "NULL"))
	})

	t.Run("a view of the user's is kept, and named", func(t *testing.T) {
		r.Exec(t, `CREATE VIEW public.mine AS SELECT n FROM ny_citibike_ch."Goals"`)
		r.Exec(t, `ALTER TABLE public."Goals" DROP COLUMN n; UPDATE public."Goals" SET day = day + 1`)
		testbed.Eventually(t, "the route to name the view", func() error {
			state := r.state(t)
			return testbed.Equal(state.State == status.Running && strings.Contains(state.Detail, "view mine"), true)
		})
		testbed.Must(t, testbed.Equal(r.outOfStep(t), "ny_citibike_ch.Goals has n too"))
		r.Exec(t, "DROP VIEW public.mine")
		r.follows(t, `public."Goals"`)
	})

	t.Run("a change by hand is reported, and mended by a start", func(t *testing.T) {
		r.Exec(t, "CREATE VIEW public.names AS SELECT name FROM ny_citibike_ch.stations")
		r.Exec(t, "DROP FOREIGN TABLE ny_citibike_ch.sim_trips; ALTER FOREIGN TABLE ny_citibike_ch.stations DROP region_id, ALTER lat TYPE real")
		testbed.Must(t, testbed.Equal(r.outOfStep(t),
			"ny_citibike_ch.sim_trips is missing; ny_citibike_ch.stations has lat as real and not double precision, lacks region_id"))
		r.set(t, false)
		testbed.Must(t, testbed.Equal(r.state(t).State, status.Stopped))
		r.set(t, true)
		testbed.Must(t, testbed.Equal(r.outOfStep(t), ""))
		testbed.Must(t, testbed.Equal(mustAnswer(t, remote, "SELECT count(*) FROM public.names"), "45"))
	})

	t.Run("the pg_cron procedure reads the landing tables", func(t *testing.T) {
		r.ExecCH(t, "INSERT INTO ny_citibike.gbfs_stations (station_id, name, lat, lon) VALUES ('new', 'Neu', 1.5, 2.5)")
		// More than one batch, and the first snapshot twice.
		for _, rows := range []string{"60000", "100"} {
			r.ExecCH(t, `INSERT INTO ny_citibike.gbfs_status (polled_at, station_id, num_bikes_available, is_renting)
				SELECT toDateTime('2024-04-01 00:00:00', 'UTC') + intDiv(number, 100) * 60, concat('n', toString(number % 100)), 3, true FROM numbers(`+rows+")")
		}
		for range 2 {
			mustAnswer(t, local, "CALL ny_citibike.sync_from_clickhouse()")
			testbed.Must(t, testbed.Equal(mustAnswer(t, local, `
				SELECT count(*), sum(num_bikes_available), max(polled_at) FROM station_status WHERE polled_at >= '2024-04-01';
				SELECT name, ST_AsText(geom) FROM stations WHERE station_id = 'new'`), "60000|180000|2024-04-01 09:59:00+00\nNeu|POINT(2.5 1.5)"))
		}
	})
}

func TestShardThatIsDownFailsQueriesAndGivesNoPartOfAnAnswer(t *testing.T) {
	bed := testbed.Cluster(t)
	bed.Exec(t, fill)
	r := start(t, bed, pushdown.None)
	remote, local := r.session(t, remotePath), r.session(t, localPath)
	queries := []string{
		"SELECT count(*) FROM station_status",
		"SELECT sum(status_id) FROM (SELECT status_id FROM station_status OFFSET 0) dragged",
		"SELECT name, count(*) FROM station_status JOIN stations USING (station_key) GROUP BY 1 ORDER BY 1",
	}
	for _, sql := range queries {
		sameAnswer(t, remote, local, sql)
	}
	bed.Shards[1].Kill()
	for _, sql := range queries {
		if rows, err := answer(t.Context(), remote, sql); err == nil {
			t.Errorf("%s gave %q from one shard of two", sql, rows)
		}
	}
	testbed.Must(t, bed.Shards[1].Start(t.Context()))
	for _, sql := range queries {
		sameAnswer(t, remote, local, sql)
	}
}
