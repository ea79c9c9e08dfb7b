package bench

import (
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// scaled shrinks a number of rows by CITIBIKE_BENCH_SCALE, such as 0.1, for quick runs while tuning.
func scaled(rows int) int {
	if scale, err := strconv.ParseFloat(os.Getenv("CITIBIKE_BENCH_SCALE"), 64); err == nil {
		return int(float64(rows) * scale)
	}
	return rows
}

var manyTrips = scaled(9_800_000)

const fillStations = `
INSERT INTO ny_citibike.stations (station_id, name, short_name, lat, lon, capacity, geom)
SELECT md5(i::text), format('W %s St & %s Ave', i / 50 + 1, i % 50 + 1), format('%s.%s', 4000 + i, i % 10), lat, lon, 15 + i % 40,
       ST_SetSRID(ST_MakePoint(lon, lat), 4326)
FROM generate_series(0, 2499) i, LATERAL (SELECT 40.65 + i / 50 * 0.004 AS lat, -74.02 + i % 50 * 0.003 AS lon) place`

// fillTrips makes $1 trips, 120,000 a day with two peaks, from stations of uneven popularity to
// their neighbours on a grid. Durations scatter around distance over speed.
const fillTrips = `
INSERT INTO ny_citibike.sim_trips (started_at, ended_at, start_station_key, end_station_key, duration_s, meters,
                                   rideable_type, member_casual, source)
SELECT started_at, started_at + duration * interval '1 second', origin + 1, (origin + 50 * north + east + 2500) % 2500 + 1,
       duration, meters, CASE WHEN electric THEN 'electric_bike' ELSE 'classic_bike' END,
       CASE WHEN random() < 0.78 THEN 'member' ELSE 'casual' END, 'modelled'
FROM (
    SELECT *, (90 + meters / CASE WHEN electric THEN 4.6 ELSE 3.2 END * (0.8 + 0.5 * random()))::int AS duration
    FROM (
        SELECT *, (sqrt((440 * north) ^ 2 + (250 * east) ^ 2) + origin * (north + 9) * (east + 9) % 200)::int AS meters
        FROM (
            SELECT to_timestamp(1704067200 + floor(0.72 * i + 4500 * sin(i * pi() / 30000))) AS started_at,
                   floor(2500 * random() ^ 1.6)::int * 7 % 2500 AS origin, random() < 0.55 AS electric,
                   round(4 * (random() - random()))::int AS north, round(5 * (random() - random()))::int AS east
            FROM generate_series(1, $1::int) i) drawn) placed) timed`

// tripsTemplate keeps the filled database through the resets between benchmarks.
const tripsTemplate = "many_trips"

// withManyTrips returns servers whose Postgres has 2,500 stations and manyTrips rows in sim_trips,
// vacuumed and analysed. The rows are made once per run. Nothing is mirrored yet.
func withManyTrips(b *testing.B) *testbed.Bed {
	bed := testbed.Fresh(b)
	database := bed.PGConfig().Database
	if testbed.PG[bool](b, bed.Servers, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", tripsTemplate) {
		cloneDatabase(b, bed, tripsTemplate, database)
		return bed
	}
	bed.Exec(b, fillStations)
	bed.Exec(b, fillTrips, manyTrips)
	bed.Exec(b, "VACUUM (FREEZE, ANALYZE)")
	cloneDatabase(b, bed, database, tripsTemplate)
	return bed
}

func cloneDatabase(b *testing.B, bed *testbed.Bed, from, to string) {
	bed.PG.Reset()
	config := bed.PGConfig()
	config.Database = "postgres"
	conn, err := pgx.ConnectConfig(b.Context(), config)
	testbed.Must(b, err)
	defer db.ClosePG(conn)
	for _, statement := range []string{
		"DROP DATABASE IF EXISTS " + db.PGIdent(to) + " WITH (FORCE)",
		"CREATE DATABASE " + db.PGIdent(to) + " TEMPLATE " + db.PGIdent(from) + " STRATEGY file_copy",
	} {
		_, err := conn.Exec(b.Context(), statement)
		testbed.Must(b, err)
	}
}

// startMirror runs route 4 in this process, and returns when the first copy is in place.
func startMirror(b *testing.B, bed *testbed.Bed, tables ...string) (m *mirror.Mirror, stop func()) {
	names, err := mirror.ParseTables(tables)
	testbed.Must(b, err)
	m = &mirror.Mirror{Servers: bed.Servers, Tables: names, Interval: 100 * time.Millisecond}
	_, stop = bed.Lead(b, m.Route())
	testbed.Must(b, m.Wait(b.Context()))
	return m, stop
}

// withMirroredTrips is [withManyTrips] with every table mirrored and its merges over. The mirror is
// no longer running, and an engine that is opened on these servers resumes it.
func withMirroredTrips(b *testing.B) *testbed.Bed {
	bed := withManyTrips(b)
	_, stop := startMirror(b, bed)
	stop()
	awaitMerges(b, bed)
	return bed
}

func awaitMerges(b *testing.B, bed *testbed.Bed) {
	testbed.Eventually(b, "merges to end", func() error {
		return testbed.Equal(testbed.CH[uint64](b, bed.Servers, "SELECT count() FROM system.merges"), 0)
	})
}
