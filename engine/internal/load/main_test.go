package load_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/load"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/history"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/table"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// rig loads texts into a real Postgres.
type rig struct {
	*testbed.Bed
	t *testing.T
}

func newRig(t *testing.T) rig { return rig{testbed.Fresh(t), t} }

// each runs a subtest on the same servers, with no table t and no trips.
func (r rig) each(name string, test func(r rig)) {
	r.t.Run(name, func(t *testing.T) {
		r.Exec(t, "DROP TABLE IF EXISTS t CASCADE; DELETE FROM ny_citibike.trip_history")
		test(rig{r.Bed, t})
	})
}

// outcome is how a load ended.
type outcome struct {
	t     *testing.T
	files []status.LoadedFile
	err   error
}

// run writes the texts to files named 1.csv, 2.csv and so on, whatever they hold, and loads them.
func (r rig) run(target load.Target, texts ...string) outcome {
	dir, paths := r.t.TempDir(), make([]string, len(texts))
	for i, text := range texts {
		paths[i] = filepath.Join(dir, fmt.Sprint(i+1, ".csv"))
		testbed.Must(r.t, os.WriteFile(paths[i], []byte(text), 0o600))
	}
	listing, err := input.List(paths)
	testbed.Must(r.t, err)
	defer listing.Close()
	job := load.Job{Servers: r.Servers, Target: target, Files: listing.Files, Deliver: func(context.Context) error { return nil }}
	files, err := job.Run(r.t.Context())
	return outcome{r.t, files, err}
}

func (r rig) trips(order spelling.Order, texts ...string) outcome {
	target, err := history.Open(r.t.Context(), r.Servers, order)
	testbed.Must(r.t, err)
	return r.run(target, texts...)
}

// table loads into public.t.
func (r rig) table(o table.Options, texts ...string) outcome {
	o.Table = "t"
	target, err := table.New(o)
	testbed.Must(r.t, err)
	return r.run(target, texts...)
}

func (r rig) add(texts ...string) outcome { return r.table(table.Options{}, texts...) }

// ok wants success, and each of the phrases in a note.
func (o outcome) ok(phrases ...string) outcome {
	o.t.Helper()
	testbed.Must(o.t, o.err)
	var notes []string
	for _, file := range o.files {
		notes = append(notes, file.Notes...)
	}
	o.says(strings.Join(notes, "\n"), phrases)
	return o
}

func (o outcome) fails(phrases ...string) {
	o.t.Helper()
	if o.err == nil {
		o.t.Fatalf("loaded %+v, want an error with %q", o.files, phrases)
	}
	o.says(o.err.Error(), phrases)
}

func (o outcome) says(text string, phrases []string) {
	o.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			o.t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

// counts checks the last file's report.
func (o outcome) counts(inserted, updated, skipped, deleted int64) {
	o.t.Helper()
	f := o.files[len(o.files)-1]
	testbed.Must(o.t, testbed.Equal([4]int64{f.Inserted, f.Updated, f.Skipped, f.Deleted}, [4]int64{inserted, updated, skipped, deleted}))
}

// rows returns a query's rows with bars between the values, and ∅ for NULL.
func (r rig) rows(query string) []string {
	r.t.Helper()
	rows, _ := r.PG.Query(r.t.Context(), query, pgx.QueryExecModeSimpleProtocol)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		var cells []string
		for _, raw := range row.RawValues() {
			if raw == nil {
				raw = []byte("∅")
			}
			cells = append(cells, string(raw))
		}
		return strings.Join(cells, "|"), nil
	})
	testbed.Must(r.t, err)
	return lines
}

func (r rig) want(query string, rows ...string) {
	r.t.Helper()
	if diff := cmp.Diff(strings.Join(rows, "\n"), strings.Join(r.rows(query), "\n")); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", query, diff)
	}
}

const (
	allRows  = "SELECT * FROM t ORDER BY ctid"
	allTypes = "SELECT string_agg(attname || ' ' || typname, ', ' ORDER BY attnum) FROM pg_attribute JOIN pg_type p ON p.oid = atttypid WHERE attrelid = to_regclass('t') AND attnum > 0"
	indexes  = `SELECT regexp_replace(indexdef, 'CREATE (UNIQUE )?.* USING ', '\1') FROM pg_indexes WHERE tablename = 't' ORDER BY 1`
)
