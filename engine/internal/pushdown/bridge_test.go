package pushdown_test

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestBridge(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, fill)
	r := start(t, bed, pushdown.Bridge)
	for _, test := range []struct {
		name string
		run  func(t *testing.T, remote, local *pgx.Conn)
	}{
		{"the planner hands over all that it can", r.steers},
		{"what is declined is named", r.declines},
		{"cursors, rescans and savepoints keep their rows", r.keepsRows},
		{"a cancel reaches ClickHouse", r.cancels},
		{"only the password lets a client in", r.guards},
		{"a session outlives restarts", r.outlives},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, r.session(t, remotePath), r.session(t, localPath)) })
	}
}

func (r *rig) steers(t *testing.T, remote, local *pgx.Conn) {
	const joined = " FROM station_status JOIN stations USING (station_key) "
	for sql, sent := range map[string]string{
		"SELECT count(*) FROM stations": "count(*)",
		"SELECT station_key, max(num_bikes_available) FROM station_status GROUP BY 1 HAVING count(*) > 1 ORDER BY 1": "HAVING",
		"SELECT status_id FROM station_status ORDER BY polled_at DESC, status_id LIMIT 3":                            "LIMIT",
		"SELECT name, count(*)" + joined + "GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5":                                   "LIMIT",
		"SELECT count(*)" + joined + "LEFT JOIN stations b ON b.capacity = num_bikes_available WHERE b.name IS NULL": "count(*)",
		"SELECT count(*) FROM station_status WHERE polled_at < (SELECT now() - interval '1 day')":                    "count(*)",
		"SELECT name, count(*)" + joined + "WHERE polled_at < (SELECT now()) GROUP BY 1 ORDER BY 1":                  "GROUP BY",
	} {
		plan := mustAnswer(t, remote, "EXPLAIN (VERBOSE, COSTS OFF) "+sql)
		if _, remoteSQL, _ := strings.Cut(plan, "Remote SQL: "); strings.Count(plan, "Foreign Scan") != 1 || !strings.Contains(remoteSQL, sent) {
			t.Errorf("%s does not send %s:\n%s", sql, sent, plan)
		}
		sameAnswer(t, remote, local, sql)
	}
	mixed := "SELECT name, count(*) FROM station_status JOIN ny_citibike.stations USING (station_key) GROUP BY 1 ORDER BY 1"
	if plan := mustAnswer(t, remote, "EXPLAIN (ANALYZE, VERBOSE, COSTS OFF, TIMING OFF) "+mixed); !strings.Contains(plan, "station_status (actual rows=30000") {
		t.Errorf("a join with a local table does not scan once:\n%s", plan)
	}
	sameAnswer(t, remote, local, mixed)
	testbed.Eventually(t, "the route to show its queries", func() error {
		return testbed.Equal(slices.Contains(r.state(t).Recent, 30000), true)
	})
}

func (r *rig) declines(t *testing.T, remote, local *pgx.Conn) {
	const grouped = "SELECT quote_ident(name), count(*) FROM stations GROUP BY 1 ORDER BY 1"
	for sql, want := range map[string]string{grouped: "quote_ident", "SELECT count(*) FROM stations": ""} {
		testbed.Must(t, pgx.BeginFunc(t.Context(), remote, func(tx pgx.Tx) error {
			sameAnswer(t, remote, local, sql)
			refusals, err := r.link.Refusals(t.Context(), tx)
			if got := strings.Join(refusals, ", "); !strings.Contains(got, want) || (got == "") != (want == "") {
				t.Errorf("%s: the refusals are %q, want %q", sql, got, want)
			}
			return err
		}))
	}
	_, err := answer(t.Context(), remote, "SELECT count(*) FROM stations WHERE quote_ident(station_id) = 's1'")
	failure(t, err, "0A000", "OFFSET 0")
	if construct, ok := pushdown.Refused(err); !ok || !strings.Contains(construct, "quote_ident") || strings.Contains(construct, "ClickHouse") {
		t.Errorf("the construct is %q", construct)
	}
	sameAnswer(t, remote, local, "SELECT count(*) FROM (SELECT * FROM stations OFFSET 0) s WHERE quote_ident(station_id) = 's1'")

	_, err = answer(t.Context(), remote, "ANALYZE stations")
	failure(t, err, "0A000", "only reads")
	if _, ok := pushdown.Refused(err); ok {
		t.Error("ANALYZE is taken for a filter")
	}
	_, err = answer(t.Context(), remote, "SELECT sum(1 / (capacity - 7)) FROM stations")
	failure(t, err, "22012", "division by zero")
}

func (r *rig) keepsRows(t *testing.T, remote, local *pgx.Conn) {
	sameAnswer(t, remote, local, "SELECT * FROM station_status ORDER BY status_id")
	sameAnswer(t, remote, local, `SELECT k, (SELECT count(*) FROM stations WHERE name = k) FROM unnest(ARRAY['Café 1', 'x''\', NULL, '']) k`)
	sameAnswer(t, remote, local, `BEGIN; SET LOCAL enable_material = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;
		SELECT k, count(s.status_id) FROM generate_series(1, 3) k LEFT JOIN (SELECT status_id FROM station_status OFFSET 0) s ON s.status_id > k GROUP BY 1 ORDER BY 1; COMMIT`)
	sameAnswer(t, remote, local, `BEGIN;
		DECLARE up NO SCROLL CURSOR FOR SELECT status_id FROM station_status ORDER BY 1;
		DECLARE down NO SCROLL CURSOR FOR SELECT status_id FROM station_status ORDER BY 1 DESC;
		FETCH 2 FROM up; SAVEPOINT kept; FETCH 2 FROM down; RELEASE kept;
		SAVEPOINT undone; SELECT count(*) FROM stations; ROLLBACK TO undone;
		MOVE 15000 IN up; MOVE 25000 IN down; FETCH 2 FROM up; FETCH 2 FROM down; COMMIT`)
	sameAnswer(t, remote, local, `DO $$ BEGIN PERFORM sum(1 / (capacity - 7)) FROM stations; EXCEPTION WHEN division_by_zero THEN END $$;
		SELECT count(*) FROM stations`)
}

func (r *rig) cancels(t *testing.T, remote, _ *pgx.Conn) {
	const endless = "SELECT max(a.status_id + b.status_id + c.status_id) FROM station_status a JOIN station_status b USING (is_renting) JOIN station_status c USING (is_renting)"
	running := func(want bool) {
		t.Helper()
		testbed.Eventually(t, fmt.Sprint("a query in ClickHouse to be running: ", want), func() error {
			return testbed.Equal(testbed.CH[bool](t, r.Servers, "SELECT toBool(count()) FROM system.processes WHERE query LIKE '%is_renting%' AND query_id != queryID()"), want)
		})
	}
	for _, end := range []struct{ function, code string }{{"pg_cancel_backend", "57014"}, {"pg_terminate_backend", "57P01"}} {
		ended := make(chan error)
		go func() {
			_, err := answer(context.Background(), remote, endless)
			ended <- err
		}()
		running(true)
		r.Exec(t, "SELECT "+end.function+"($1)", remote.PgConn().PID())
		failure(t, <-ended, end.code, "")
		running(false)
		if !remote.IsClosed() {
			testbed.Must(t, testbed.Equal(mustAnswer(t, remote, "SELECT count(*) FROM stations"), "50"))
		}
	}
}

func (r *rig) guards(t *testing.T, _, _ *pgx.Conn) {
	option := func(name string) string {
		return testbed.PG[string](t, r.Servers, `SELECT option_value FROM pg_foreign_server s, pg_user_mappings m,
			pg_options_to_table(s.srvoptions || m.umoptions) WHERE option_name = $1`, name)
	}
	testbed.Must(t, testbed.Equal(option("host"), "127.0.0.1"))
	url := func(password string) string {
		return fmt.Sprintf("postgres://bridge:%s@127.0.0.1:%s/?sslmode=require", password, option("port"))
	}
	_, err := pgconn.Connect(t.Context(), url("guess"))
	failure(t, err, "28P01", "password")

	// psql connects as a Postgres on another machine does: by libpq, over TLS.
	said, _ := exec.Command(filepath.Join(r.PostgresBin, "psql"), "-X", url(option("password")), "-c", "DROP TABLE ny_citibike.stations").CombinedOutput()
	if !strings.Contains(string(said), "the bridge only reads") {
		t.Errorf("psql said: %s", said)
	}
}

func (r *rig) outlives(t *testing.T, remote, local *pgx.Conn) {
	const sql = "SELECT count(*) FROM station_status"
	sameAnswer(t, remote, local, sql)
	r.set(t, false)
	_, err := answer(t.Context(), remote, sql)
	failure(t, err, "08001", "ny_citibike_ch_svr")
	r.set(t, true)
	sameAnswer(t, remote, local, sql)

	idle := r.session(t, remotePath)
	sameAnswer(t, idle, local, sql)
	// Eighteen million rows are more than any buffer on the way holds.
	reading := r.session(t, remotePath)
	mustAnswer(t, reading, `BEGIN; DECLARE long NO SCROLL CURSOR FOR
		SELECT a.status_id, b.polled_at FROM station_status a JOIN station_status b USING (station_key); FETCH long`)
	r.Shards[0].Kill()
	_, err = answer(t.Context(), reading, "MOVE ALL IN long")
	failure(t, err, "HV000", "ClickHouse")
	_, err = answer(t.Context(), remote, sql)
	failure(t, err, "HV000", "Check that ClickHouse is running")
	testbed.Eventually(t, "the route to fail", func() error { return testbed.Equal(r.state(t).State, status.Failing) })
	testbed.Must(t, r.Shards[0].Start(t.Context()))
	sameAnswer(t, idle, local, sql)
	testbed.Eventually(t, "the route to run", func() error { return testbed.Equal(r.state(t).State, status.Running) })
}
