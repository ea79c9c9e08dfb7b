package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/result"
)

// withBridge mirrors that many trips, and then starts the real binary with only route 5 wanted, so
// that its memory and its time are the bridge's.
func withBridge(b *testing.B, trips int) (bed *testbed.Bed, m *mirror.Mirror, pid int) {
	bed = testbed.Fresh(b)
	bed.Exec(b, fillStations)
	bed.Exec(b, fillTrips, trips)
	m, stop := startMirror(b, bed)
	stop()
	awaitMerges(b, bed)
	bed.Exec(b, "UPDATE ny_citibike_ctl.routes SET wanted = name = 'pushdown'")
	program := testbed.NewProgram(b)
	program.Env = append(append(program.Env, bed.Env()...), "CITIBIKE_PUSHDOWN_VIA=bridge")
	pid = program.Start(b, "run").Pid
	testbed.Eventually(b, "the bridge", func() error {
		_, err := bed.PG.Exec(b.Context(), "SELECT FROM ny_citibike_ch.sim_trips LIMIT 1")
		return err
	})
	return bed, m, pid
}

// The time through Postgres is the whole of it: planning with its questions to the bridge, the
// remote transaction and the cursor. The tables are small, so that ClickHouse's own time hides nothing.
func BenchmarkBridgeOverhead(b *testing.B) {
	ctx := b.Context()
	bed, m, _ := withBridge(b, 20_000)
	copies, err := m.Copies(ctx)
	testbed.Must(b, err)
	catalog, err := translate.ReadCatalog(ctx, bed.Servers, copies)
	testbed.Must(b, err)
	clickHouse := sink.NewClient(bed.CHOptions(), time.Minute)
	defer clickHouse.Close()
	conn, err := bed.ConnectPG(ctx)
	testbed.Must(b, err)
	defer db.ClosePG(conn)

	for _, q := range []struct{ name, sql string }{
		{"an aggregate", "SELECT member_casual, count(*), avg(duration_s) FROM ny_citibike_ch.sim_trips GROUP BY 1"},
		{"two joins, sorted and limited", `SELECT a.name, z.name, count(*) FROM ny_citibike_ch.sim_trips
			JOIN ny_citibike_ch.stations a ON a.station_key = start_station_key JOIN ny_citibike_ch.stations z ON z.station_key = end_station_key
			GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 20`},
	} {
		rows, _ := conn.Query(ctx, "EXPLAIN (VERBOSE) "+q.sql)
		plan, err := pgx.CollectRows(rows, pgx.RowTo[string])
		testbed.Must(b, err)
		_, remote, _ := strings.Cut(plan[len(plan)-1], "Remote SQL: ")
		statement, err := catalog.Translate(remote)
		testbed.Must(b, err)
		testbed.Must(b, testbed.Equal(statement.Shape.Aggregate, true))
		straight, err := statement.Query(nil, func(*result.Block) error { return nil })
		testbed.Must(b, err)

		var alone, added []time.Duration
		for range 101 {
			direct := timed(func() { testbed.Must(b, clickHouse.Do(ctx, straight)) })
			bridged := timed(func() { testbed.Must(b, conn.PgConn().Exec(ctx, q.sql).Close()) })
			alone, added = append(alone, direct), append(added, bridged-direct)
		}
		note("%s, straight to ClickHouse: median %.1f ms", q.name, millis(quantile(alone, 0.5)))
		atMost(b, q.name+", median time added by Postgres and the bridge", millis(quantile(added, 0.5)), 15, "ms")
	}
}

func BenchmarkBridgeMemory(b *testing.B) {
	const trips = 1_000_000
	bed, _, pid := withBridge(b, trips)
	before := memoryMB(b, pid, "VmRSS")
	took := timed(func() {
		dragged := testbed.PG[int](b, bed.Servers, "SELECT count(whole) FROM (SELECT * FROM ny_citibike_ch.sim_trips OFFSET 0) whole")
		testbed.Must(b, testbed.Equal(dragged, trips))
	})
	note("a million rows of 10 columns crossed in %.1f s; the engine held %.0f MB before", took.Seconds(), before)
	atMost(b, "engine memory added by a million dragged rows, at its peak", memoryMB(b, pid, "VmHWM")-before, 50, "MB")
}
