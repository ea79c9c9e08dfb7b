package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/verify"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) {
	if os.Getenv(victimPostgres) != "" {
		runVictim()
	}
	testbed.Main(m)
}

// rig is a mirror on real servers.
type rig struct {
	*testbed.Bed
	t      *testing.T
	mirror *mirror.Mirror
	stop   func()
}

// newRig runs the statements, and prepares a mirror of the tables. The pipeline's own tables are left out, for speed.
func newRig(t *testing.T, statements string, tables ...string) *rig {
	return rigOn(t, testbed.Fresh(t), "DROP SCHEMA ny_citibike CASCADE;"+statements, tables...)
}

func rigOn(t *testing.T, bed *testbed.Bed, statements string, tables ...string) *rig {
	bed.Exec(t, statements)
	names, err := mirror.ParseTables(tables)
	testbed.Must(t, err)
	return &rig{Bed: bed, t: t, mirror: &mirror.Mirror{Servers: bed.Servers, Tables: names, Interval: 10 * time.Millisecond}}
}

// running is [newRig] with the first copy done.
func running(t *testing.T, statements string, tables ...string) *rig {
	r := newRig(t, statements, tables...)
	r.start()
	r.wait()
	return r
}

func (r *rig) start() { _, r.stop = r.Lead(r.t, r.mirror.Route()) }

// connect gives the mirror connections of its own.
func (r *rig) connect(at db.Endpoints) {
	servers, err := db.Open(at)
	testbed.Must(r.t, err)
	r.t.Cleanup(servers.Close)
	r.mirror.Servers = servers
}

func (r *rig) exec(statements ...string) {
	r.t.Helper()
	for _, statement := range statements {
		r.Exec(r.t, statement)
	}
}

func (r *rig) tryWait(tables ...string) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), testbed.Patience)
	defer cancel()
	return r.mirror.Wait(ctx, tables...)
}

func (r *rig) wait(tables ...string) {
	r.t.Helper()
	testbed.Must(r.t, r.tryWait(tables...))
}

// failsWith checks that an error has all the words.
func failsWith(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got error %v, want one with %q", err, word)
		}
	}
}

// copied returns a table's live rows in ClickHouse, sorted, each as its expressions joined by bars.
func (r *rig) copied(table string, expressions ...string) []string {
	r.t.Helper()
	texts := make([]string, len(expressions))
	for i, e := range expressions {
		texts[i] = "ifNull(toString(" + e + "), 'NULL')"
	}
	rows := testbed.CH[[]string](r.t, r.Servers,
		"SELECT groupArray(arrayStringConcat(["+strings.Join(texts, ", ")+"], '|')) FROM ny_citibike."+table+" FINAL")
	slices.Sort(rows)
	return rows
}

// original is [rig.copied] for Postgres.
func (r *rig) original(table string, expressions ...string) []string {
	r.t.Helper()
	rows, _ := r.PG.Query(r.t.Context(), "SELECT array_to_string(ARRAY["+strings.Join(expressions, "::text, ")+"::text], '|', 'NULL') FROM "+table)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	testbed.Must(r.t, err)
	slices.Sort(texts)
	return texts
}

// differs compares the columns row by row, as each server prints them.
func (r *rig) differs(table string, columns ...string) error {
	r.t.Helper()
	want, got := r.original(table, columns...), r.copied(table, columns...)
	if slices.Equal(want, got) {
		return nil
	}
	return fmt.Errorf("%s has %d rows in Postgres (-) and %d in ClickHouse (+):\n%.2000s", table, len(want), len(got), cmp.Diff(want, got))
}

// same waits for the mirror, and then requires equal rows.
func (r *rig) same(table string, columns ...string) {
	r.t.Helper()
	r.wait()
	testbed.Must(r.t, r.differs(table, columns...))
}

func (r *rig) pane(table string) status.MirrorTable {
	r.t.Helper()
	pane, err := r.mirror.Probe(r.t.Context())
	testbed.Must(r.t, err)
	i := slices.IndexFunc(pane.Tables, func(t status.MirrorTable) bool { return t.Name == table })
	if i < 0 {
		r.t.Fatalf("no %s in %+v", table, pane)
	}
	return pane.Tables[i]
}

// copyID changes when a table is copied afresh.
func (r *rig) copyID(table string) string {
	return testbed.CH[string](r.t, r.Servers, "SELECT comment FROM system.tables WHERE database = 'ny_citibike' AND name = ?", table)
}

func (r *rig) verify() status.Verification {
	r.t.Helper()
	ctx := r.t.Context()
	snapshot, release, err := r.mirror.Hold(ctx)
	testbed.Must(r.t, err)
	defer release()
	wanted, wantedErr := r.mirror.Wanted(ctx)
	copies, copiesErr := r.mirror.Copies(ctx)
	testbed.Must(r.t, errors.Join(wantedErr, copiesErr))
	tables, err := verify.All(ctx, r.Servers, snapshot, wanted, copies)
	testbed.Must(r.t, err)
	return status.Verification{Tables: tables}
}

func (r *rig) verifies() {
	r.t.Helper()
	if result := r.verify(); !result.Equal() || len(result.Tables) == 0 {
		r.t.Fatalf("verify: %+v", result)
	}
}
