package bench

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/factsync"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/internal/trips"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const feedStations = 2500

func demoEngine(b *testing.B, bed *testbed.Bed, role engine.Role) *engine.Engine {
	config := engine.DefaultConfig()
	config.DataDir, config.Feed.Source, config.Feed.StatusEvery = b.TempDir(), "demo", engine.Duration(1000*24*time.Hour)
	config.Postgres.URL, config.ClickHouse.URL = bed.Endpoints.Postgres, bed.ClickHouse
	e, err := engine.Open(b.Context(), config, engine.Options{Role: role})
	testbed.Must(b, err)
	b.Cleanup(e.Close)
	return e
}

// The clock starts when the refresh is asked for, so the time includes the refresh itself.
func BenchmarkSnapshotToMirror(b *testing.B) {
	bed := testbed.Fresh(b)
	e := demoEngine(b, bed, engine.Serve)
	testbed.Eventually(b, "the demo's history and backfill", func() error {
		return testbed.Equal(testbed.PG[bool](b, bed.Servers, `SELECT frame = 'live' AND EXISTS (SELECT FROM ny_citibike_ctl.backfill_days) FROM ny_citibike_ctl.feed`), true)
	})
	_, err := e.Verify(b.Context())
	testbed.Must(b, err)
	stations := testbed.PG[uint64](b, bed.Servers, `SELECT count(*) FROM ny_citibike.stations`)
	var samples []time.Duration
	for range 15 {
		time.Sleep(1100 * time.Millisecond) // the demo has a new snapshot each second
		asked := time.Now()
		testbed.Must(b, e.RunNow(b.Context(), status.RouteFeed))
		for testbed.CH[uint64](b, bed.Servers, `SELECT count() FROM ny_citibike.station_status WHERE polled_at >= toDateTime(?)`, asked.Unix()) < stations {
			if time.Sleep(10 * time.Millisecond); time.Since(asked) > time.Minute {
				b.Fatal("the snapshot never reached the mirror")
			}
		}
		samples = append(samples, time.Since(asked))
	}
	note("a snapshot of %d stations, from the start of its refresh: median %.0f ms", stations, millis(quantile(samples, 0.5)))
	atMost(b, "refresh to readable in the mirror, slowest of 15", millis(quantile(samples, 1)), 1000, "ms")
}

func BenchmarkSyncAndStatusAtScale(b *testing.B) {
	var tick, poll [2]time.Duration
	for i, rows := range []int{1e6, 10e6} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) { tick[i], poll[i] = tickAndPoll(b, rows) })
		note("%d status rows: sync tick %.1f ms, status poll %.1f ms", rows, millis(tick[i]), millis(poll[i]))
	}
	atMost(b, "sync tick at 10 million rows against 1 million", tick[1].Seconds()/tick[0].Seconds(), 1.5, "x")
	atMost(b, "status poll at 10 million rows against 1 million", poll[1].Seconds()/poll[0].Seconds(), 1.5, "x")
}

// tickAndPoll has the rows at all three hops: the landing table, Postgres and the mirror.
func tickAndPoll(b *testing.B, rows int) (tick, poll time.Duration) {
	ctx, bed := b.Context(), testbed.Fresh(b)
	land := func(from, count int) {
		bed.ExecCH(b, fmt.Sprintf(`INSERT INTO ny_citibike.gbfs_status (polled_at, station_id, num_bikes_available)
			SELECT 1700000000 + 60 * intDiv(number, %d), toString(number %% %[1]d + 1), intHash32(number) %% 30 FROM numbers(%d, %d)`, feedStations, from, count))
	}
	land(0, rows)
	bed.ExecCH(b, fmt.Sprintf(`INSERT INTO ny_citibike.gbfs_stations (station_id, name) SELECT toString(number + 1), 'Station' FROM numbers(%d)`, feedStations))
	// The unique index is built afterwards for speed, at the density that growth leaves.
	bed.Exec(b, fmt.Sprintf(`INSERT INTO ny_citibike.stations (station_id, name) SELECT generate_series(1, %d), 'Station';
		ALTER TABLE ny_citibike.station_status DROP CONSTRAINT station_status_station_key_polled_at_key;
		INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available)
		SELECT n %% %[1]d + 1, to_timestamp(1700000000 + 60 * (n / %[1]d)), n %% 30 FROM (SELECT generate_series(0, %d - 1) AS n) g;
		ALTER TABLE ny_citibike.station_status ADD UNIQUE (station_key, polled_at) WITH (fillfactor = 60)`, feedStations, rows))
	bed.Exec(b, `VACUUM ANALYZE ny_citibike.station_status`)
	m := &mirror.Mirror{Servers: bed.Servers, Interval: 100 * time.Millisecond}
	_, stop := bed.Lead(b, m.Route())
	testbed.Must(b, m.Wait(ctx))
	stop()
	bed.Exec(b, `CHECKPOINT`)
	testbed.Eventually(b, "merges to end", func() error {
		return testbed.Equal(testbed.CH[uint64](b, bed.Servers, `SELECT count() FROM system.merges`), 0)
	})

	ticks := make([]time.Duration, 41)
	for i := range ticks {
		land(rows+i*feedStations, feedStations)
		testbed.Must(b, factsync.Tick(ctx, bed.Servers, func(written int64, took time.Duration) {
			testbed.Must(b, testbed.Equal(written, feedStations))
			ticks[i] = took
		}))
	}
	e := demoEngine(b, bed, engine.Attach)
	return quantile(ticks, 0.5), median(101, func() {
		if s := e.Status(ctx); s.Marks.Stale() || s.Feed.Stale() || s.Churn.Stale() || s.Marks.Value.Mirror.IsZero() {
			b.Fatalf("an incomplete status: %+v", s)
		}
	})
}

func BenchmarkBackfill(b *testing.B) {
	const days = 20
	ctx, bed := b.Context(), testbed.Fresh(b)
	bed.Exec(b, fmt.Sprintf(`INSERT INTO ny_citibike.stations (station_id, lon, lat, capacity, geom)
		SELECT n, lon, lat, 15 + n %% 40, ST_SetSRID(ST_MakePoint(lon, lat), 4326)
		FROM (SELECT n, -74.03 + 0.16 * random() AS lon, 40.63 + 0.24 * random() AS lat FROM generate_series(1, %d) n) s`, feedStations))
	note("building the pool for %d stations: %.0f ms", feedStations, millis(timed(func() { bed.Exec(b, `SELECT ny_citibike.sim_build_pool()`) })))

	memory := map[int]float64{}
	var measuring time.Duration
	bed.Exec(b, `CHECKPOINT`)
	backfill := timed(func() {
		_, err := trips.Backfill(ctx, bed.Servers, days, func(p status.Backfill) {
			if p.Done == 2 || p.Done == days {
				measuring += timed(func() {
					backend := testbed.PG[int](b, bed.Servers, `SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = 14`)
					runtime.GC()
					debug.FreeOSMemory()
					memory[p.Done] = memoryMB(b, backend, "RssAnon") + memoryMB(b, os.Getpid(), "RssAnon")
				})
			}
		})
		testbed.Must(b, err)
	}) - measuring

	bed.Exec(b, `CREATE UNLOGGED TABLE ready AS SELECT * FROM ny_citibike.sim_trips; TRUNCATE ny_citibike.sim_trips`)
	bed.Exec(b, `VACUUM ready`)
	bed.Exec(b, `CHECKPOINT`)
	const columns = `started_at, ended_at, start_station_key, end_station_key, duration_s, meters, rideable_type, member_casual, source`
	ready := timed(func() { bed.Exec(b, `INSERT INTO ny_citibike.sim_trips (`+columns+`) SELECT `+columns+` FROM ready`) })
	note("%d trips: backfill %.1f s, inserted ready-made %.1f s", testbed.PG[int](b, bed.Servers, `SELECT count(*) FROM ready`), backfill.Seconds(), ready.Seconds())
	atMost(b, "backfill against inserting the same rows ready-made", backfill.Seconds()/ready.Seconds(), 2, "x")
	note("private memory of the engine and its backend: %.0f MB after 2 days, %.0f MB after %d", memory[2], memory[days], days)
	atMost(b, "backfill memory after 20 days against 2", memory[days]/memory[2], 1.1, "x")
}
