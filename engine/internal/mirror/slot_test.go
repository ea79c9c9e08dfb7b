package mirror_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/slots"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func (r *rig) stopAndLetGo() {
	r.stop()
	testbed.Eventually(r.t, "the slot to be free", func() error {
		return testbed.Equal(testbed.PG[int](r.t, r.Servers, "SELECT count(*) FROM pg_replication_slots WHERE active"), 0)
	})
}

func TestSlotAdvancesWhenOnlyOtherTablesAndDatabasesAreWritten(t *testing.T) {
	r := running(t, items, "items")
	config := r.PGConfig()
	config.Database = "postgres"
	elsewhere, err := pgx.ConnectConfig(t.Context(), config)
	testbed.Must(t, err)
	defer db.ClosePG(elsewhere)
	r.exec("CREATE TABLE other AS SELECT generate_series(1, 1000)")
	_, err = elsewhere.Exec(t.Context(), "CREATE TABLE other AS SELECT generate_series(1, 1000); DROP TABLE other")
	testbed.Must(t, err)

	behind, err := slots.Behind(t.Context(), r.PG, db.Slot, testbed.Patience)
	testbed.Must(t, errors.Join(err, testbed.Equal(behind, 0)))
}

func TestSlotThatCannotBeTrustedDemandsAResync(t *testing.T) {
	const drop = "SELECT pg_drop_replication_slot('ny_citibike_mirror')"
	r := running(t, items, "items")
	t.Cleanup(func() {
		for _, statement := range []string{"ALTER SYSTEM RESET max_slot_wal_keep_size", "SELECT pg_reload_conf()"} {
			_, err := r.PG.Exec(context.Background(), statement)
			testbed.Must(t, err)
		}
	})
	for i, c := range []struct {
		cause string
		harm  func()
	}{
		{"was dropped", func() { r.exec(drop) }},
		{"was made again", func() { r.exec(drop, "SELECT pg_create_logical_replication_slot('ny_citibike_mirror', 'pgoutput')") }},
		{"publication ny_citibike_pub was dropped", func() { r.exec("DROP PUBLICATION ny_citibike_pub") }},
		{"gone back", func() { // as after Postgres's disk is restored from a snapshot
			r.ExecCH(t, `INSERT INTO ny_citibike._mirror_ledger SELECT revision + 1, replace(document, '"Position":', '"Position":9') FROM ny_citibike._mirror_ledger`)
		}},
		{"invalidated", func() {
			r.exec("ALTER SYSTEM SET max_slot_wal_keep_size = 0", "SELECT pg_reload_conf()")
			testbed.Eventually(t, "the slot to be lost", func() error {
				r.exec("SELECT pg_logical_emit_message(true, 'filler', '')", "SELECT pg_switch_wal()", "CHECKPOINT")
				return testbed.Equal(testbed.PG[string](t, r.Servers, "SELECT wal_status FROM pg_replication_slots"), "lost")
			})
			r.exec("ALTER SYSTEM RESET max_slot_wal_keep_size", "SELECT pg_reload_conf()")
		}},
	} {
		r.stopAndLetGo()
		r.Exec(t, "INSERT INTO items VALUES ($1, 'missed')", i)
		c.harm()
		r.start()
		failsWith(t, r.tryWait(), c.cause, "resync --all")
		pane, err := r.mirror.Probe(t.Context())
		testbed.Must(t, err)
		failsWith(t, errors.New(pane.NeedsResync), c.cause)

		testbed.Must(t, r.mirror.Resync(t.Context()))
		r.same("items", "id", "body")
	}
}

func TestLostClickHouseDataIsCopiedAgain(t *testing.T) {
	r := running(t, items+"INSERT INTO items VALUES (1, 'a')", "items")
	r.ExecCH(t, "DROP TABLE ny_citibike.items SYNC")
	r.same("items", "id", "body")

	r.stop()
	r.ExecCH(t, "DROP TABLE ny_citibike._mirror_ledger SYNC")
	r.exec("INSERT INTO items VALUES (2, 'b')")
	r.start()
	r.same("items", "id", "body")
}

func TestDeletedMirrorIsBuiltWholeAgain(t *testing.T) {
	ctx := t.Context()
	r := running(t, items+"INSERT INTO items VALUES (1, 'a')", "items")
	for _, dropSlot := range []bool{true, false} {
		r.stop()
		if remains, err := r.mirror.Remains(ctx); err != nil || remains == "" {
			t.Fatalf("a paused mirror counts as deleted (%v)", err)
		}
		testbed.Must(t, r.mirror.Delete(ctx))
		remains, err := r.mirror.Remains(ctx)
		testbed.Must(t, errors.Join(err, testbed.Equal(remains, "")))
		if dropSlot {
			testbed.Must(t, source.DropSlot(ctx, r.PG, db.Slot))
		}
		r.exec("UPDATE items SET id = id + 1")
		r.start()
		r.same("items", "id", "body")
	}
}

func TestStoppedMirrorRetainsWALAndSaysSo(t *testing.T) {
	ctx := t.Context()
	r := newRig(t, items+"SELECT pg_create_physical_replication_slot('standby')", "items")
	control, _ := r.Lead(t, r.mirror.Route())
	r.wait()
	testbed.Must(t, control.Set(ctx, "mirror", false))
	var watcher slots.Watcher
	testbed.Eventually(t, "the slot to grow", func() error {
		r.exec("INSERT INTO items SELECT coalesce(max(id), 0) + 1, 'waiting' FROM items")
		pane, err := watcher.Read(ctx, r.PG, db.Slot)
		testbed.Must(t, errors.Join(err, testbed.Equal(len(pane.Slots), 2), testbed.Equal(pane.Slots[1].Ours, false)))
		ours := pane.Slots[0]
		return testbed.Equal(ours.Ours && !ours.Active && ours.UnconfirmedBytes > 0 && ours.RetainedBytes >= ours.UnconfirmedBytes &&
			ours.BytesPerSecond > 0 && ours.LimitBytes > 0 && ours.SecondsToLimit > 0, true)
	})
	if behind, err := slots.Behind(ctx, r.PG, db.Slot, time.Second); err != nil || behind == 0 {
		t.Fatalf("the slot is %d bytes behind (%v)", behind, err)
	}
	if err := r.tryWait(); !errors.Is(err, mirror.ErrStopped) {
		t.Fatalf("waiting for a stopped mirror gave %v", err)
	}
	testbed.Must(t, control.Set(ctx, "mirror", true))
	r.same("items", "id", "body")
}
