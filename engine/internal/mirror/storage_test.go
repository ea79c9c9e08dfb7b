package mirror_test

import (
	"errors"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const rides = "CREATE TABLE rides (id int, day date, kind text, token text, n int, PRIMARY KEY (id, day));"

const manyRides = `INSERT INTO rides SELECT i, date '2024-01-01' + i % 60, 'kind ' || i % 3, md5(i::text), i FROM generate_series(1, 3000) i`

// storageOf names the table that holds the parts.
func (r *rig) storageOf(table string) string {
	if r.Cluster != "" {
		return table + sink.LocalSuffix
	}
	return table
}

func (r *rig) definition(table, column string) string {
	return testbed.CH[string](r.t, r.Servers, `SELECT type || ' ' || compression_codec FROM system.columns
		WHERE database = 'ny_citibike' AND table = ? AND name = ?`, r.storageOf(table), column)
}

func TestRepetitiveTextBecomesLowCardinalityOnceTheDataShowsIt(t *testing.T) {
	const plain, compact = "Nullable(String) CODEC(ZSTD(1))", "LowCardinality(Nullable(String)) CODEC(ZSTD(1))"
	r := running(t, rides+manyRides+"; CREATE TABLE full_rides (LIKE rides INCLUDING ALL); INSERT INTO full_rides TABLE rides; TRUNCATE rides", "rides", "full_rides")
	testbed.Must(t, errors.Join(
		testbed.Equal(r.definition("full_rides", "kind"), compact), testbed.Equal(r.definition("full_rides", "token"), plain),
		testbed.Equal(r.definition("full_rides", "id"), "Int32 CODEC(Delta(4), ZSTD(1))"),
		testbed.Equal(r.definition("rides", "kind"), plain)))

	r.exec(manyRides)
	testbed.Eventually(t, "the table that began empty to follow", func() error {
		r.wait()
		return testbed.Equal(r.definition("rides", "kind"), compact)
	})
	r.exec("UPDATE rides SET kind = NULL WHERE id < 10")
	r.same("rides", "id", "kind", "token")
	r.verifies()
}

func TestStorageSettingsApplyUnlessTheyWouldBreakDeduplication(t *testing.T) {
	r := running(t, rides+manyRides, "rides")
	restart := func(layout sink.Layout) error {
		r.stop()
		r.mirror.Layouts = map[string]sink.Layout{"rides": layout}
		r.start()
		return r.tryWait()
	}
	failsWith(t, restart(sink.Layout{OrderBy: []string{"day"}}), "order_by", "deduplication", "id, day")
	failsWith(t, restart(sink.Layout{OrderBy: []string{"day", "id", "n"}}), "order_by", "deduplication")
	failsWith(t, restart(sink.Layout{PartitionBy: "intDiv(n, 10)"}), "partition_by", "deduplication")
	failsWith(t, restart(sink.Layout{Codecs: map[string]string{"m": "LZ4"}}), "no column m")

	testbed.Must(t, restart(sink.Layout{PartitionBy: "toyyyymm(day)", OrderBy: []string{"day", "id"}, Codecs: map[string]string{"token": "zstd(3)"}}))
	keys := testbed.CH[string](t, r.Servers, "SELECT partition_key || '; ' || sorting_key FROM system.tables WHERE name = ?", r.storageOf("rides"))
	testbed.Must(t, errors.Join(testbed.Equal(keys, "toYYYYMM(day); day, id"), testbed.Equal(r.definition("rides", "token"), "Nullable(String) CODEC(ZSTD(3))")))
	r.exec("UPDATE rides SET day = day + 40 WHERE id % 2 = 0", "DELETE FROM rides WHERE id % 3 = 0")
	r.same("rides", "id", "day", "n")
}

func TestTrickleOfSmallTransactionsLeavesFewParts(t *testing.T) {
	const transactions = 600
	r := running(t, items, "items")
	for i := range transactions {
		r.Exec(t, "INSERT INTO items SELECT $1, pg_sleep(0.002)::text", i)
	}
	r.same("items", "id")
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, r.Servers, "SELECT count() FROM system.tables WHERE engine_full LIKE '%min_parts_to_merge%'"), 0))
	testbed.Eventually(t, "merges to keep up", func() error {
		return testbed.Equal(testbed.CH[uint8](t, r.Servers, "SELECT count() <= 20 FROM system.parts WHERE active AND table = ?", r.storageOf("items")), 1)
	})
}

func TestTablesOnClickHouseCloudHaveNoSettingsForLocalDisks(t *testing.T) {
	r := running(t, items, "items")
	syncing := func() uint64 {
		return testbed.CH[uint64](t, r.Servers, "SELECT count() FROM system.tables WHERE name = ? AND create_table_query LIKE '%fsync_after_insert = 1%'", r.storageOf("items"))
	}
	testbed.Must(t, testbed.Equal(syncing(), 1))

	r.stop()
	at := r.Endpoints
	at.ClickHouse += "?cloud_mode=1"
	r.connect(at)
	testbed.Must(t, r.mirror.Resync(t.Context()))
	r.start()
	r.wait()
	testbed.Must(t, testbed.Equal(syncing(), 0))
}

func TestStorageSettingsAreNeverPassedOnAsSQL(t *testing.T) {
	for _, layout := range []sink.Layout{
		{PartitionBy: "rand()"}, {PartitionBy: "toYear(day) SETTINGS a = 1"}, {PartitionBy: "intDiv(id, 0)"}, {PartitionBy: "(id, day)"},
		{Codecs: map[string]string{"n": "ZSTD) TTL now("}}, {Codecs: map[string]string{"n": ""}},
	} {
		failsWith(t, layout.Validate(), "not understood")
	}
	testbed.Must(t, sink.Layout{PartitionBy: " intDiv( id , 1000 ) ", Codecs: map[string]string{"n": "delta,zstd(3)"}}.Validate())
}
