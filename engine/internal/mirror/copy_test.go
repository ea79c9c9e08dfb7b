package mirror_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// wide spans enough pages for several ranges.
const wide = `CREATE TABLE wide (id int PRIMARY KEY, n int, pad text);
	INSERT INTO wide SELECT i, 0, repeat('x', 1500) FROM generate_series(1, 4000) i;`

// stallCopies opens a transaction, which a new snapshot must wait for.
func (r *rig) stallCopies(statement string) (commit func()) {
	tx, err := r.PG.Begin(r.t.Context())
	testbed.Must(r.t, err)
	r.t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	_, err = tx.Exec(r.t.Context(), statement)
	testbed.Must(r.t, err)
	return func() { testbed.Must(r.t, tx.Commit(r.t.Context())) }
}

func (r *rig) awaitSnapshotRequest() {
	testbed.Eventually(r.t, "a copy to ask for its snapshot", func() error {
		return testbed.Equal(testbed.PG[int](r.t, r.Servers, "SELECT count(*) FROM pg_replication_slots WHERE temporary"), 1)
	})
}

// stallSecondRange makes each of a copy's inserts call a server that answers only the first.
func (r *rig) stallSecondRange() {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if len(body) > 0 && calls.Add(1) > 1 {
			<-request.Context().Done()
		}
	}))
	r.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	staging := testbed.CH[string](r.t, r.Servers, "SELECT min(name) FROM system.tables WHERE startsWith(name, '_mirror_copy')")
	r.ExecCH(r.t, "CREATE TABLE ny_citibike.gate (id Int32) ENGINE = URL(?, CSV)", server.URL+"/")
	r.ExecCH(r.t, "CREATE MATERIALIZED VIEW ny_citibike.to_gate TO ny_citibike.gate AS SELECT id FROM ny_citibike."+staging+" WHERE _peerdb_version = 0")
}

// keepWriting repeats a statement until stop is called.
func (r *rig) keepWriting(statement string) (stop func()) {
	done := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				if _, err := r.PG.Exec(context.Background(), statement); err != nil {
					r.t.Error(err)
					return
				}
			}
		}
	})
	stop = sync.OnceFunc(func() { close(done); writer.Wait() })
	r.t.Cleanup(stop)
	return stop
}

const churnWide = `UPDATE wide SET n = n + 1 WHERE id = (SELECT (random() * 4000)::int);
	DELETE FROM wide WHERE id = (SELECT (random() * 4000)::int);
	INSERT INTO wide VALUES ((random() * 5000)::int, -1) ON CONFLICT DO NOTHING; SELECT pg_sleep(0.002)`

func TestCopiesUnderWritesMissNothing(t *testing.T) {
	r := newRig(t, wide, "wide")
	stop := r.keepWriting(churnWide)
	r.start()
	r.wait()
	r.verifies()
	before := r.copyID("wide")
	testbed.Must(t, r.mirror.Resync(t.Context(), "PUBLIC.Wide"))
	r.wait()
	stop()
	r.same("wide", "id", "n")
	if r.copyID("wide") == before {
		t.Error("the resync made no fresh copy")
	}
	failsWith(t, r.mirror.Resync(t.Context(), "narrow"), "narrow is not mirrored", "wide")
}

func TestAddedTableDoesNotHoldUpTheOthers(t *testing.T) {
	r := running(t, items+"CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (1)", "items")
	commit := r.stallCopies("INSERT INTO later VALUES (2)") // written before the table is published
	testbed.Must(t, r.mirror.Add(t.Context(), source.Name{Schema: "public", Table: "later"}))
	r.exec("INSERT INTO items VALUES (1, 'a')")
	r.wait("items")
	r.awaitSnapshotRequest()
	r.exec("INSERT INTO items VALUES (2, 'b')", "INSERT INTO later VALUES (3)")
	r.wait("items")
	testbed.Must(t, errors.Join(r.differs("items", "id"), testbed.Equal(r.pane("later").State, status.TableCopying)))
	commit()
	r.same("later", "id")

	r.stop()
	r.mirror.Tables = nil
	r.exec("INSERT INTO later VALUES (4)")
	r.start()
	r.same("later", "id")
	testbed.Eventually(t, "the table that is no longer named to leave the publication", func() error {
		return testbed.Equal(testbed.PG[string](t, r.Servers, "SELECT string_agg(tablename, ',') FROM pg_publication_tables"), "later")
	})
}

func TestInterruptedCopyKeepsTheOldOneAndEndsCorrect(t *testing.T) {
	r := running(t, `CREATE TABLE halves (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF halves FOR VALUES FROM (0) TO (100); CREATE TABLE high PARTITION OF halves DEFAULT;
		INSERT INTO halves SELECT i, 0 FROM generate_series(1, 200) i`, "halves")
	commit := r.stallCopies("UPDATE halves SET n = 1 WHERE id = 1")
	testbed.Must(t, r.mirror.Resync(t.Context(), "halves"))
	r.awaitSnapshotRequest()
	r.exec("DELETE FROM halves WHERE id BETWEEN 90 AND 110")
	testbed.Eventually(t, "the old copy to go on following", func() error { return r.differs("halves", "id", "n") })

	r.stallSecondRange()
	commit()
	testbed.Eventually(t, "the pane to show half the copy", func() error { return testbed.Equal(r.pane("halves").Copied, 0.5) })
	r.Shards[0].Kill()
	testbed.Must(t, r.Shards[0].Start(t.Context()))
	r.same("halves", "id", "n")
	testbed.Eventually(t, "the staging tables to go", func() error {
		return testbed.Equal(testbed.CH[uint64](t, r.Servers, "SELECT count() FROM system.tables WHERE startsWith(name, '_mirror_copy')"), 0)
	})
}

func TestAnotherMirrorsTableIsLeftAloneUntilAResync(t *testing.T) {
	r := newRig(t, items+"CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO items VALUES (1, 'new')", "items", "notes")
	r.ExecCH(t, `CREATE TABLE ny_citibike.items (id Int32, body String, _peerdb_is_deleted Int8, _peerdb_version Int64)
		ENGINE = ReplacingMergeTree(_peerdb_version) ORDER BY id AS SELECT 1, 'theirs', 0, 1700000000000000000`)
	r.ExecCH(t, "CREATE TABLE ny_citibike.notes ENGINE = MergeTree ORDER BY () AS SELECT 'mine' AS text")
	r.start()
	failsWith(t, r.tryWait(), "another mirror made", "resync items", "ny_citibike.notes that is no mirror")
	testbed.Must(t, testbed.Equal(testbed.CH[string](t, r.Servers, "SELECT arrayStringConcat(groupArray(body)) FROM ny_citibike.items"), "theirs"))

	testbed.Must(t, r.mirror.Resync(t.Context()))
	r.wait("items")
	testbed.Must(t, r.differs("items", "id", "body"))
	testbed.Must(t, testbed.Equal(testbed.CH[string](t, r.Servers, "SELECT text FROM ny_citibike.notes"), "mine"))

	r.stop()
	r.ExecCH(t, `INSERT INTO ny_citibike.items (id, body, _peerdb_version) SETTINGS async_insert = 0, distributed_foreground_insert = 1
		VALUES (1, 'theirs', 1700000000000000000)`)
	r.start()
	failsWith(t, r.tryWait("items"), "another mirror made or wrote to", "resync items")
	testbed.Must(t, r.mirror.Resync(t.Context(), "items"))
	r.wait("items")
	testbed.Must(t, r.differs("items", "id", "body"))
}

func TestWaitFailsForATableThatTheRunningMirrorDoesNotCarry(t *testing.T) {
	r := running(t, items)
	elsewhere := &mirror.Mirror{Servers: r.Servers, Tables: []source.Name{{Schema: "public", Table: "items"}}}
	failsWith(t, elsewhere.Wait(t.Context(), "items"), "does not have items in its mirror.tables")
}

func TestTwoTablesWithOneBareNameAreRefusedByName(t *testing.T) {
	_, err := mirror.ParseTables([]string{"a.goals", "b.goals"})
	failsWith(t, err, "a.goals", "b.goals")
	_, err = mirror.ParseTables([]string{"stations"})
	failsWith(t, err, "ny_citibike.stations", "public.stations")

	r := newRig(t, items+"CREATE SCHEMA other; CREATE TABLE other.items (id int PRIMARY KEY)", "items")
	failsWith(t, r.mirror.Add(t.Context(), source.Name{Schema: "other", Table: "items"}), "public.items", "other.items")
}
