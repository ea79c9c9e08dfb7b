package disk

import (
	"fmt"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// t0 is midnight UTC.
const t0 = 1700006400

func TestLandingRowsGoOnlyWhenBehindTheMarkAndOld(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.ExecCH(t, fmt.Sprintf(`INSERT INTO ny_citibike.gbfs_status (polled_at, station_id) SELECT %d + 3600 * number, 'a' FROM numbers(120)`, t0))
	trim := func(age time.Duration, want string) {
		t.Helper()
		testbed.Must(t, TrimLanding(t.Context(), bed.Servers, age))
		got := testbed.CH[string](t, bed.Servers, fmt.Sprintf(`SELECT concatWithSeparator(' ', (toInt64(min(polled_at)) - %d) / 3600, count()) FROM ny_citibike.gbfs_status`, t0))
		testbed.Must(t, testbed.Equal(got, want))
	}
	trim(time.Hour, "0 120")
	bed.Exec(t, `INSERT INTO ny_citibike.station_status (station_key, polled_at) VALUES (1, to_timestamp($1))`, t0+60*3600)
	trim(100*365*day, "0 120")
	trim(5*time.Hour, "55 65")
	trim(time.Nanosecond, "60 60")
}

func TestFactsGoInBatchesAndNeverBeforeTripsHasSeenThem(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, `INSERT INTO ny_citibike.station_status (station_key, polled_at)
		SELECT n % 1000, to_timestamp(1700006400 + n / 1000 * 3600) FROM generate_series(0, 29999) n;
		INSERT INTO ny_citibike.sim_trips SELECT n + 1, at, at, 1, 1, 0, 0, '', '', '' FROM generate_series(0, 29) n, to_timestamp(1700006400 + n * 3600) at`)
	trim := func(want int64) {
		t.Helper()
		deleted, err := TrimFacts(t.Context(), bed.Servers, time.Hour)
		testbed.Must(t, err)
		testbed.Must(t, testbed.Equal(deleted, want))
	}
	trim(0)
	bed.Exec(t, `UPDATE ny_citibike_ctl.trips SET mark = to_timestamp($1)`, t0+3*3600)
	trim(3 * 1001)
	bed.Exec(t, `UPDATE ny_citibike_ctl.trips SET mark = to_timestamp($1)`, t0+29*3600)
	trim(25 * 1001)
	trim(0)
}

func TestGrowthAndDaysUntilFull(t *testing.T) {
	disk := func() status.Disk {
		return status.Disk{FreeBytes: 4800, Tables: []status.TableSize{{Engine: Postgres, Name: "a", Bytes: 30}, {Engine: ClickHouse, Name: "a", Bytes: 5}}}
	}
	before := sample{"postgres.a": 20}
	got := forecast(disk(), before, 3600, []string{Postgres})
	if got.Tables[0].BytesPerDay != 240 || got.Tables[1].BytesPerDay != 120 || *got.DaysUntilFull != 20 {
		t.Errorf("got %+v", got)
	}
	for name, d := range map[string]status.Disk{
		"too short a span":  forecast(disk(), before, 5, []string{Postgres}),
		"nothing embedded":  forecast(disk(), before, 3600, nil),
		"tables are stable": forecast(disk(), sample{"postgres.a": 30}, 3600, []string{Postgres}),
	} {
		if d.DaysUntilFull != nil {
			t.Errorf("%s: %v days", name, *d.DaysUntilFull)
		}
	}
}

func TestMeterMeasuresBothEnginesAgainstStoredSamples(t *testing.T) {
	bed := testbed.Fresh(t)
	testbed.Must(t, Sample(t.Context(), bed.Servers))
	bed.Exec(t, `UPDATE ny_citibike_ctl.disk_samples SET taken_at = now() - interval '1 hour';
		CREATE TABLE ny_citibike.parted (n int) PARTITION BY LIST (n); CREATE TABLE ny_citibike.parted_rest PARTITION OF ny_citibike.parted DEFAULT;
		INSERT INTO ny_citibike.parted SELECT generate_series(1, 10000); ANALYZE ny_citibike.parted_rest`)
	bed.ExecCH(t, `INSERT INTO ny_citibike.gbfs_status (polled_at, station_id) SELECT 1700000000 + intDiv(number, 100), toString(number % 100) FROM numbers(10000)`)
	got, err := (&Meter{Servers: bed.Servers, Sampled: true, Embedded: []string{Postgres}, Dir: t.TempDir()}).Probe(t.Context())
	testbed.Must(t, err)
	tables := map[string]status.TableSize{}
	for _, table := range got.Tables {
		tables[keyOf(table)] = table
	}
	parted, landing := tables["postgres.parted"], tables["clickhouse.gbfs_status"]
	if _, listed := tables["postgres.parted_rest"]; listed || parted.Rows < 10000 || parted.Bytes < 300_000 || parted.BytesPerDay < 20*float64(parted.Bytes) {
		t.Errorf("Postgres: %+v", got.Tables)
	}
	if landing.Rows != 10000 || landing.Compression < 5 || landing.Parts != 1 || got.DaysUntilFull == nil || tables["postgres.stations"].BytesPerDay != 0 {
		t.Errorf("got %+v", got)
	}
}
