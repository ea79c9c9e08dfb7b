package mirror_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const items = "CREATE TABLE items (id int PRIMARY KEY, body text);"

// replayed runs the statements while the mirror is stopped. The mirror then crashes twice
// between an insert and its confirmation, so that it delivers the start of them three times.
func (r *rig) replayed(statements ...string) {
	r.t.Helper()
	r.stop()
	r.exec(statements...)
	var batches atomic.Int32
	r.mirror.AfterInsert(func() error {
		if batches.Add(1) <= 2 {
			return errors.New("crash")
		}
		return nil
	})
	r.start()
	r.wait()
	if batches.Load() < 3 {
		r.t.Fatal("nothing was replayed")
	}
}

func TestCrashBetweenInsertAndConfirmKeepsDeleteAndReinsertInOrder(t *testing.T) {
	r := running(t, items+"INSERT INTO items VALUES (1, 'copied'), (2, 'copied')", "items")
	r.replayed("DELETE FROM items", "INSERT INTO items VALUES (1, 'again'), (2, 'again')", "DELETE FROM items WHERE id = 2",
		"BEGIN; INSERT INTO items VALUES (3, 'a'); DELETE FROM items WHERE id = 3; INSERT INTO items VALUES (3, 'b'); COMMIT")
	r.same("items", "id", "body")
	ambiguous := testbed.CH[uint64](t, r.Servers, `SELECT count() FROM (
		SELECT 1 FROM ny_citibike.items GROUP BY id, body, _peerdb_is_deleted HAVING _peerdb_is_deleted = 0 AND uniqExact(_peerdb_version) > 1)`)
	testbed.Must(t, testbed.Equal(ambiguous, 0))
}

func TestVersionsFollowCommitOrderAndNotWriteOrder(t *testing.T) {
	r := running(t, items, "items")
	early, err := r.PG.Begin(t.Context())
	testbed.Must(t, err)
	_, err = early.Exec(t.Context(), "INSERT INTO items VALUES (1, 'written first')")
	testbed.Must(t, err)
	r.exec("INSERT INTO items VALUES (2, 'committed first')")
	r.wait()
	r.stop()
	testbed.Must(t, early.Commit(t.Context()))
	r.start()
	r.same("items", "id", "body")
	testbed.Must(t, testbed.Equal(testbed.CH[int32](t, r.Servers, "SELECT argMax(id, _peerdb_version) FROM ny_citibike.items"), 1))
}

func copyRows(r *rig, n int) {
	var rows strings.Builder
	for i := range n {
		fmt.Fprintf(&rows, "%d\t%0250d\n", i, i)
	}
	conn, err := r.ConnectPG(r.t.Context())
	testbed.Must(r.t, err)
	defer db.ClosePG(conn)
	_, err = conn.PgConn().CopyFrom(r.t.Context(), strings.NewReader(rows.String()), "COPY items FROM STDIN")
	testbed.Must(r.t, err)
}

func TestOneLargeCopyKilledHalfWayDeliversEveryRow(t *testing.T) {
	const rows = 100_000
	r := newRig(t, items, "items")
	var atCrash atomic.Uint64
	r.mirror.AfterInsert(func() error {
		var n uint64
		if err := r.CH.QueryRow(t.Context(), "SELECT count() FROM ny_citibike.items").Scan(&n); err != nil || !atCrash.CompareAndSwap(0, n) {
			return err
		}
		return errors.New("crash")
	})
	r.start()
	r.wait()
	copyRows(r, rows)
	r.wait()
	if n := atCrash.Load(); n == 0 || n >= rows {
		t.Fatalf("the crash came after %d rows, not half way", n)
	}
	got := testbed.CH[uint64](t, r.Servers, "SELECT countIf(toInt32(body) = id) FROM ny_citibike.items FINAL")
	testbed.Must(t, testbed.Equal(got, rows))
}

func TestSlowClickHouseMakesPostgresWait(t *testing.T) {
	r := newRig(t, items, "items")
	unblocked := make(chan struct{})
	r.mirror.AfterInsert(func() error {
		select {
		case <-unblocked:
		case <-t.Context().Done():
		}
		return nil
	})
	r.start()
	r.wait()
	r.exec("INSERT INTO items SELECT i, repeat('x', 100000) FROM generate_series(1, 1000) i")
	// The walsender can stay blocked only if the mirror has stopped reading, well short of these 100 MB.
	blocked := 0
	testbed.Eventually(t, "the walsender to stay blocked", func() error {
		if blocked++; !testbed.PG[bool](t, r.Servers, "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'WalSenderWriteData')") {
			blocked = 0
		}
		return testbed.Equal(blocked, 15)
	})
	close(unblocked)
	r.same("items", "id", "length(body)")
}

func TestTruncateBetweenInsertsLeavesOnlyTheLastRowWhenReplayed(t *testing.T) {
	r := running(t, items+"INSERT INTO items VALUES (0, 'copied')", "items")
	before := r.copyID("items")
	r.replayed("BEGIN; INSERT INTO items VALUES (1, 'a'); TRUNCATE items; INSERT INTO items VALUES (2, 'b'); COMMIT")
	r.same("items", "id", "body")
	testbed.Must(t, testbed.Equal(r.copyID("items"), before))
}

func TestInsertThatWasGivenUpCannotLandAfterATruncate(t *testing.T) {
	r := running(t, items, "items")
	// As an earlier session left it: begun, with its rows still on their way.
	ctx := clickhouse.Context(t.Context(), clickhouse.WithQueryID("citibike-tui mirror items"), clickhouse.WithSettings(clickhouse.Settings{"async_insert": 0}))
	late, err := r.CH.PrepareBatch(ctx, "INSERT INTO ny_citibike.items (id, _peerdb_version)")
	testbed.Must(t, errors.Join(err, late.Append(1, uint64(1))))
	r.exec("TRUNCATE items")
	testbed.Eventually(t, "the insert to be cancelled", func() error {
		return testbed.Equal(testbed.CH[uint64](t, r.Servers, "SELECT count() FROM system.processes WHERE query_kind = 'Insert' AND query LIKE '%items%' AND NOT is_cancelled"), 0)
	})
	failsWith(t, late.Send(), "cancelled")
	r.same("items", "id")
}

func TestUpdateOfTheKeyLeavesOnlyTheNewKey(t *testing.T) {
	r := running(t, `CREATE TABLE pairs (n int, a int, b int, PRIMARY KEY (b, a));
		INSERT INTO pairs SELECT i, i, i FROM generate_series(1, 3) i`, "pairs")
	r.exec("UPDATE pairs SET a = 10 WHERE n = 1", "UPDATE pairs SET a = 1, b = 1 WHERE n = 2", "UPDATE pairs SET n = 30 WHERE n = 3")
	r.same("pairs", "n", "a", "b")
}

// longText does not compress, so Postgres stores it out of line.
const longText = "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 500) i)"

func TestUpdateThatLeavesALongValueAloneKeepsIt(t *testing.T) {
	r := running(t, "CREATE TABLE docs (id int PRIMARY KEY, n int, body text); INSERT INTO docs SELECT i, 0, "+longText+" FROM generate_series(1, 3) i", "docs")
	before := r.copyID("docs")
	r.replayed("UPDATE docs SET n = 1 WHERE id = 1", "UPDATE docs SET id = 20 WHERE id = 2", "UPDATE docs SET n = 2", "UPDATE docs SET body = 'short' WHERE id = 3")
	r.same("docs", "id", "n", "body")
	testbed.Must(t, testbed.Equal(r.copyID("docs"), before))
}

func TestRoleThatMayNotSetTheReplicaIdentityIsGivenTheStatement(t *testing.T) {
	const statement = `ALTER TABLE public."docs" REPLICA IDENTITY FULL`
	r := newRig(t, "CREATE TABLE docs (id int PRIMARY KEY, n int, body text); INSERT INTO docs VALUES (1, 0, "+longText+`);
		CREATE PUBLICATION ny_citibike_pub FOR TABLE docs;
		DROP ROLE IF EXISTS reader; CREATE ROLE reader LOGIN REPLICATION PASSWORD 'not-the-owner';
		GRANT SELECT ON docs TO reader; GRANT USAGE ON SCHEMA ny_citibike_ctl TO reader; GRANT ALL ON ALL TABLES IN SCHEMA ny_citibike_ctl TO reader`, "docs")
	at := r.Endpoints
	_, address, _ := strings.Cut(at.Postgres, "@")
	at.Postgres = "postgres://reader:not-the-owner@" + address
	r.connect(at)
	r.start()
	r.wait()
	if note := r.pane("docs").Note; !strings.Contains(note, statement) {
		t.Errorf("the note is %q", note)
	}

	r.exec("UPDATE docs SET n = 1")
	failsWith(t, r.tryWait(), statement)
	r.exec(statement)
	r.same("docs", "id", "n", "body")
}
