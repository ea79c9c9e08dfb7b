package bench

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func BenchmarkMirrorInitialCopy(b *testing.B) {
	bed := withManyTrips(b)
	bed.Exec(b, "SELECT count(*) FROM ny_citibike.sim_trips WHERE meters < 0") // neither side reads from a cold cache
	size := func(database string) float64 {
		awaitMerges(b, bed)
		return partsTotal(b, bed, "bytes_on_disk", database, "sim_trips") / float64(manyTrips)
	}
	var stop func()
	ours := timed(func() { _, stop = startMirror(b, bed) })
	stop()
	testbed.Must(b, testbed.Equal(partsTotal(b, bed, "rows", db.Schema, "sim_trips"), float64(manyTrips)))
	ourSize := size(db.Schema)

	theirs := timed(func() {
		stop = startRival(b, bed, "sim_trips")
		awaitRows(b, bed, rivalDatabase, "sim_trips", manyTrips, 100*time.Millisecond)
	})
	theirSize := size(rivalDatabase)
	stop()

	note("initial copy of %d trips: builtin %.1f s, MaterializedPostgreSQL %.1f s", manyTrips, ours.Seconds(), theirs.Seconds())
	atLeast(b, "initial copy, speed against MaterializedPostgreSQL", theirs.Seconds()/ours.Seconds(), 1.5, "times")
	note("bytes a trip on disk: builtin %.1f, MaterializedPostgreSQL %.1f", ourSize, theirSize)
	atMost(b, "bytes on disk, against MaterializedPostgreSQL", 100*ourSize/theirSize, 40, "%")
}

func BenchmarkMirrorCatchUp(b *testing.B) {
	const rounds, poll = 3, 50 * time.Millisecond
	bed, rows, total := testbed.Fresh(b), scaled(1_000_000), 0
	write := func() { bed.Exec(b, fillTrips, rows); total += rows }
	commitToVisible := func(database string) time.Duration {
		samples := make([]time.Duration, rounds)
		for i := range samples {
			write()
			samples[i] = timed(func() { awaitRows(b, bed, database, "sim_trips", total, poll) })
		}
		return quantile(samples, 0.5)
	}
	empty := func() { bed.Exec(b, "TRUNCATE ny_citibike.sim_trips"); total = 0 }

	_, stop := startMirror(b, bed)
	ours := commitToVisible(db.Schema)
	stop()
	empty()
	samples := make([]time.Duration, rounds)
	for i := range samples {
		samples[i] = discardStream(b, bed, write)
	}
	floor := quantile(samples, 0.5)
	empty()
	bed.Exec(b, fillTrips, 1)
	stop, total = startRival(b, bed, "sim_trips"), 1
	awaitRows(b, bed, rivalDatabase, "sim_trips", total, poll)
	theirs := commitToVisible(rivalDatabase)
	stop()

	note("one transaction of %d rows, commit to visible, median of %d: builtin %.2f s, MaterializedPostgreSQL %.2f s, a consumer that discards %.2f s",
		rows, rounds, ours.Seconds(), theirs.Seconds(), floor.Seconds())
	atMost(b, "catching up, time against MaterializedPostgreSQL", ours.Seconds()/theirs.Seconds(), 1, "times")
	atMost(b, "catching up, time against discarding the stream", ours.Seconds()/floor.Seconds(), 1.25, "times")
}

func BenchmarkMirrorLatency(b *testing.B) {
	const rounds, rows = 30, 5000
	bed, total := testbed.Fresh(b), 1
	bed.Exec(b, `CREATE TABLE ny_citibike.events (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
		token uuid, label text, body json, done bool, at timestamp)`)
	const insert = `INSERT INTO ny_citibike.events (token, label, body, done, at)
		SELECT gen_random_uuid(), 'event ' || md5(i::text), json_build_object('n', i, 'tags', ARRAY['a', 'b']), i % 2 = 0, clock_timestamp()
		FROM generate_series(1, $1::int) i`
	bed.Exec(b, insert, total)
	commitToVisible := func(database string) []time.Duration {
		awaitRows(b, bed, database, "events", total, 50*time.Millisecond)
		samples := make([]time.Duration, rounds)
		pace := time.NewTicker(2 * time.Second)
		defer pace.Stop()
		for i := range samples {
			<-pace.C
			bed.Exec(b, insert, rows)
			total += rows
			samples[i] = timed(func() { awaitRows(b, bed, database, "events", total, 5*time.Millisecond) })
		}
		return samples
	}
	_, stop := startMirror(b, bed, "ny_citibike.events")
	ours := commitToVisible(db.Schema)
	stop()
	stop = startRival(b, bed, "events")
	theirs := commitToVisible(rivalDatabase)
	stop()

	note("%d rows every 2 s, %d times, median commit to visible: builtin %.0f ms, MaterializedPostgreSQL %.0f ms",
		rows, rounds, millis(quantile(ours, 0.5)), millis(quantile(theirs, 0.5)))
	atMost(b, "median commit to visible, against MaterializedPostgreSQL", millis(quantile(ours, 0.5))/millis(quantile(theirs, 0.5)), 0.25, "times")
	atMost(b, "p99 commit to visible", millis(quantile(ours, 0.99)), 500, "ms")
}

// BenchmarkMirrorMemory measures the whole program, with the demo feed running beside the transaction.
func BenchmarkMirrorMemory(b *testing.B) {
	bed, program := testbed.Fresh(b), testbed.NewProgram(b)
	bed.Exec(b, "CREATE TABLE ny_citibike.more_trips (LIKE ny_citibike.sim_trips INCLUDING IDENTITY, PRIMARY KEY (trip_id))")
	program.Env = append(bed.Env(), "CITIBIKE_MIRROR_TABLES=ny_citibike.more_trips")
	process := program.Start(b, "run", "--feed", "demo")
	testbed.Eventually(b, "the first copy", func() error {
		return testbed.Equal(testbed.CH[uint8](b, bed.Servers, "EXISTS ny_citibike.more_trips"), 1)
	})
	total := 0
	write := func(rows int) {
		bed.Exec(b, strings.Replace(fillTrips, "sim_trips", "more_trips", 1), rows)
		total += rows
	}
	peak := func(what string) {
		atMost(b, "peak engine memory, "+what, memoryMB(b, process.Pid, "VmHWM"), 256, "MB")
	}
	for _, rows := range []int{scaled(1_000_000), scaled(10_000_000)} {
		write(rows)
		awaitRows(b, bed, db.Schema, "more_trips", total, 250*time.Millisecond)
		peak(fmt.Sprintf("one transaction of %d rows", rows))
	}

	// The backlog is over 400 MB of stream, and each spell is long enough to read it.
	const spell = 20 * time.Second
	bed.ExecCH(b, "ALTER TABLE ny_citibike.more_trips MODIFY SETTING parts_to_delay_insert = 1, min_delay_to_insert_ms = 10000, max_delay_to_insert = 10")
	write(scaled(3_000_000))
	time.Sleep(spell)
	if partsTotal(b, bed, "rows", db.Schema, "more_trips") >= float64(total) {
		note("ClickHouse took the whole backlog, so this size shows nothing")
	}
	peak("while ClickHouse takes 10 s for each insert")
	bed.ExecCH(b, "ALTER TABLE ny_citibike.more_trips RESET SETTING parts_to_delay_insert")
	bed.Shards[0].Kill()
	time.Sleep(spell)
	testbed.Must(b, bed.Shards[0].Start(b.Context()))
	testbed.Eventually(b, "the backlog", func() error {
		time.Sleep(time.Second)
		return testbed.Equal(testbed.CH[int64](b, bed.Servers, "SELECT max(trip_id) FROM ny_citibike.more_trips"), int64(total))
	})
	peak("after ClickHouse was down for 20 s")
}

func BenchmarkVerifyFindsOneChangedValue(b *testing.B) {
	bed, program := withManyTrips(b), testbed.NewProgram(b)
	program.Env = bed.Env()
	bed.Exec(b, fillTrips, scaled(10_000_000)-manyTrips)
	startMirror(b, bed)
	changed := manyTrips / 3
	bed.ExecCH(b, `INSERT INTO ny_citibike.sim_trips SELECT * REPLACE (meters + 1 AS meters, 1 AS _peerdb_version)
		FROM ny_citibike.sim_trips WHERE trip_id = ?`, changed)

	ctx, stopWriting := context.WithCancel(b.Context())
	var writer sync.WaitGroup
	writes := 0
	writer.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if _, err := bed.PG.Exec(ctx, "UPDATE ny_citibike.sim_trips SET meters = meters + 1 WHERE trip_id = $1", writes%1000+1); err == nil {
				writes++
			}
		}
	})
	var result testbed.Result
	took := timed(func() { result = program.Run(b, "verify") })
	stopWriting()
	writer.Wait()
	if want := fmt.Sprintf("sim_trips: rows differ: 1 at trip_id %d;", changed); result.Code != 1 || !strings.Contains(result.Stdout, want) {
		b.Fatalf("verify did not say %q: %+v", want, result)
	}
	note("verify found the one changed value in %d rows in %.1f s, while %d updates went on", scaled(10_000_000), took.Seconds(), writes)
}
