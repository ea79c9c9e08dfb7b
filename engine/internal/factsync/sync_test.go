package factsync

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const t0 = 1700000000

// land adds snapshots a minute apart, of the stations "0" and up.
func land(t *testing.T, bed *testbed.Bed, firstMinute, snapshots, stations int) {
	t.Helper()
	bed.ExecCH(t, fmt.Sprintf(`INSERT INTO ny_citibike.gbfs_status (polled_at, station_id, num_bikes_available, is_renting)
		SELECT %d + 60 * intDiv(number, %[2]d), toString(number %% %[2]d), nullIf(number %% 7, 0), if(number %% 2 = 0, true, NULL) FROM numbers(%d)`,
		t0+60*firstMinute, stations, snapshots*stations))
}

func list(t *testing.T, bed *testbed.Bed, values string) {
	t.Helper()
	bed.ExecCH(t, `TRUNCATE TABLE ny_citibike.gbfs_stations`)
	bed.ExecCH(t, `INSERT INTO ny_citibike.gbfs_stations (station_id, name, lat, lon, capacity) SELECT * FROM values(
		'a String, b Nullable(String), c Nullable(Float64), d Nullable(Float64), e Nullable(Int32)', `+values+`)`)
}

// tick returns the rows that each batch wrote.
func tick(t *testing.T, bed *testbed.Bed) (batches []int64) {
	t.Helper()
	testbed.Must(t, Tick(t.Context(), bed.Servers, func(rows int64, _ time.Duration) { batches = append(batches, rows) }))
	return batches
}

func factCount(t *testing.T, bed *testbed.Bed) int64 {
	return testbed.PG[int64](t, bed.Servers, `SELECT count(*) FROM ny_citibike.station_status`)
}

func TestSyncClosesGapAfterMissedTicksInBatchesOfWholeSnapshots(t *testing.T) {
	bed := testbed.Fresh(t)
	land(t, bed, 0, 1, 900)
	tick(t, bed)
	land(t, bed, 1, 60, 900)
	if got := tick(t, bed); !slices.Equal(got, []int64{56 * 900, 4 * 900}) {
		t.Errorf("batches: %v", got)
	}
	got := testbed.PG[string](t, bed.Servers, `SELECT concat_ws(' ', count(*), count(num_bikes_available), sum(num_bikes_available), count(is_renting)) FROM ny_citibike.station_status`)
	want := testbed.CH[string](t, bed.Servers, `SELECT concatWithSeparator(' ', count(), count(num_bikes_available), assumeNotNull(sum(num_bikes_available)), count(is_renting)) FROM ny_citibike.gbfs_status`)
	testbed.Must(t, testbed.Equal(got, want))
}

func TestSyncWithNothingNewWritesNoVersionAndSpendsNoIdentity(t *testing.T) {
	bed := testbed.Fresh(t)
	const state = `SELECT concat_ws(' ', (SELECT string_agg(xmin || '/' || xmax, ',') FROM ny_citibike.stations),
		(SELECT string_agg(coalesce(last_value, 0)::text, ',' ORDER BY sequencename) FROM pg_sequences WHERE schemaname LIKE 'ny\_citibike%'))`
	list(t, bed, `('0', 'Zero', 40.7, -74.0, 10), ('1', NULL, NULL, NULL, NULL)`)
	land(t, bed, 0, 2, 3)
	testbed.Must(t, testbed.Equal(tick(t, bed)[0], 3+6))
	before := testbed.PG[string](t, bed.Servers, state)
	land(t, bed, 0, 2, 3)
	testbed.Must(t, testbed.Equal(tick(t, bed)[0], 0))
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, state), before))
}

func TestSyncCompletesTheSnapshotOnTheMarkByItself(t *testing.T) {
	bed := testbed.Fresh(t)
	land(t, bed, 5, 1, 3)
	bed.Lead(t, control.Route{Name: status.RouteSync, Work: func(ctx context.Context, run *control.Run) error { return Work(ctx, bed.Servers, run) }})
	testbed.Eventually(t, "the first rows", func() error { return testbed.Equal(factCount(t, bed), 3) })
	land(t, bed, 4, 2, 5)
	testbed.Eventually(t, "the rest, and not the older snapshot", func() error { return testbed.Equal(factCount(t, bed), 5) })
}

func TestFailedMergeLeavesNothingAndConcurrentTicksAddEachRowOnce(t *testing.T) {
	bed := testbed.Fresh(t)
	land(t, bed, 0, 3, 100)
	bed.Exec(t, `ALTER TABLE ny_citibike.station_status ADD CONSTRAINT in_the_way CHECK (num_bikes_available <> 6)`)
	if err := Tick(t.Context(), bed.Servers, func(int64, time.Duration) {}); err == nil {
		t.Fatal("the merge got past the constraint")
	}
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, `SELECT count(*) FROM ny_citibike.stations`), 0))
	bed.Exec(t, `ALTER TABLE ny_citibike.station_status DROP CONSTRAINT in_the_way`)
	var ticks sync.WaitGroup
	for range 4 {
		ticks.Go(func() {
			if err := Tick(t.Context(), bed.Servers, func(int64, time.Duration) {}); err != nil {
				t.Error(err)
			}
		})
	}
	ticks.Wait()
	testbed.Must(t, testbed.Equal(factCount(t, bed), 300))
}

func TestMarksShowEachHopAndTheBacklog(t *testing.T) {
	bed := testbed.Fresh(t)
	marks := func() status.Marks {
		got, err := Marks(t.Context(), bed.Servers, Usual, true)
		testbed.Must(t, err)
		return got
	}
	testbed.Must(t, testbed.Equal(marks(), status.Marks{}))
	land(t, bed, 0, 3, 10)
	tick(t, bed)
	land(t, bed, 3, 4, 10)
	bed.ExecCH(t, `CREATE TABLE ny_citibike.station_status ENGINE = ReplacingMergeTree ORDER BY status_id AS
		SELECT toInt64(1) AS status_id, toDateTime64(1700000000, 6, 'UTC') AS polled_at, 0 AS _peerdb_is_deleted`)
	minute := func(n int64) time.Time { return time.Unix(t0+60*n, 0).UTC() }
	testbed.Must(t, testbed.Equal(marks(), status.Marks{
		Landing: minute(6), Postgres: minute(2), Mirror: minute(0), SyncBacklogRows: 40, SyncBacklogSeconds: 240, MirrorBacklogSeconds: 120,
	}))
}

func TestOnlyChangedStationsAreRewrittenAndTheLogSaysWhatChanged(t *testing.T) {
	bed := testbed.Fresh(t)
	list(t, bed, `('0', 'Zero', 40.7, -74.0, 10), ('1', 'One', 40.8, -74.0, 10)`)
	tick(t, bed)
	list(t, bed, `('0', 'Zero', 40.75, -74.0, NULL), ('1', 'One', 40.8, -74.0, 10)`)
	testbed.Must(t, testbed.Equal(tick(t, bed)[0], 1))
	testbed.Must(t, testbed.Equal(testbed.PG[float64](t, bed.Servers, `SELECT ST_Y(geom) FROM ny_citibike.stations WHERE station_key = 1`), 40.75))
	versions, err := Versions(t.Context(), bed.Servers, 1)
	testbed.Must(t, err)
	want := []status.Change{{Column: "capacity", Old: new("10")}, {Column: "lat", Old: new("40.7"), New: new("40.75")}}
	if len(versions) != 1 || !cmp.Equal(versions[0].Changes, want) {
		t.Errorf("versions: %+v", versions)
	}

	testbed.Must(t, SetRewriting(t.Context(), bed.Servers, true))
	testbed.Must(t, testbed.Equal(tick(t, bed)[0], 2))
	churn, err := Churn(t.Context(), bed.Servers, Usual, true)
	testbed.Must(t, err)
	if churn.LastHour != 3 || churn.Needless != 2 || !churn.Rewriting || len(churn.PerMinute) != 60 || churn.MostChanged[0] != (status.Changed{Name: "Zero", Versions: 2}) {
		t.Errorf("churn: %+v", churn)
	}
	testbed.Must(t, SetRewriting(t.Context(), bed.Servers, false))
	testbed.Must(t, testbed.Equal(tick(t, bed)[0], 0))
}

func TestVersionLogIsBoundedAndTheRateStaysExact(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, `INSERT INTO ny_citibike.stations (station_id) SELECT generate_series(1, 6000);
		UPDATE ny_citibike.stations SET name = name; UPDATE ny_citibike.stations SET name = name`)
	churn, err := Churn(t.Context(), bed.Servers, Usual, true)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(churn.LastHour, 12000))
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, `SELECT count(*) FROM ny_citibike_ctl.station_versions`), 10000))
}

func TestMergeNowCollapsesUnmergedVersions(t *testing.T) {
	bed := testbed.Fresh(t)
	nodes, err := bed.Nodes(t.Context())
	testbed.Must(t, err)
	for _, node := range nodes {
		testbed.Must(t, node.CH.Exec(t.Context(), `CREATE DATABASE IF NOT EXISTS ny_citibike`))
		testbed.Must(t, node.CH.Exec(t.Context(), `CREATE TABLE ny_citibike.stations (station_key Int64, _peerdb_version UInt64, _peerdb_is_deleted UInt8)
			ENGINE = ReplacingMergeTree(_peerdb_version) ORDER BY station_key SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1`))
	}
	bed.ExecCH(t, `INSERT INTO ny_citibike.stations SELECT number, 1, 0 FROM numbers(3)`)
	bed.ExecCH(t, `INSERT INTO ny_citibike.stations SELECT number, 2, number FROM numbers(2)`)
	figures := func() [3]int64 {
		churn, err := Churn(t.Context(), bed.Servers, Usual, false)
		testbed.Must(t, err)
		return [3]int64{churn.Versions, churn.Stations, churn.Parts}
	}
	testbed.Must(t, testbed.Equal(figures(), [3]int64{5, 2, 2}))
	testbed.Must(t, MergeNow(t.Context(), bed.Servers))
	testbed.Must(t, testbed.Equal(figures(), [3]int64{3, 2, 1}))
}
