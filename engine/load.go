package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/load"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/history"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/table"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// LoadOptions says where files go, and how. The zero value loads the publisher's trip files.
type LoadOptions struct {
	// Table, as name or schema.name, takes CSV or JSON Lines with any columns, and is created if need be.
	Table string
	// Mode is append (the default), overwrite, upsert or delete-insert. The last two need a Key.
	Mode string
	Key  []string
	// GIN indexes the jsonb columns.
	GIN bool
	// Mirror adds the table to route 4 for good.
	Mirror bool
	// Dates (mdy or dmy) and Decimal (point or comma) settle what a file leaves open.
	Dates, Decimal string
	// Progress, which may be nil, is called several times a second, never twice at once.
	Progress func(status.Load)
}

// Validate finds the mistakes that need no server to see. Its error wraps [ErrInvalid].
func (o LoadOptions) Validate() error {
	_, err := o.userTable()
	return err
}

var decimalMarks = map[string]spelling.Mark{"": 0, "point": spelling.Point, ".": spelling.Point, "comma": spelling.Comma, ",": spelling.Comma}

func (o LoadOptions) order() spelling.Order { return spelling.Order(strings.ToLower(o.Dates)) }

// userTable is nil for trip files.
func (o LoadOptions) userTable() (*table.Target, error) {
	mark, known := decimalMarks[strings.ToLower(o.Decimal)]
	trips := o.Table == "" || strings.TrimPrefix(strings.ToLower(o.Table), db.Schema+".") == "trip_history"
	switch order := o.order(); {
	case order != "" && order != spelling.MonthFirst && order != spelling.DayFirst:
		return nil, invalidf("--dates is %q. Say mdy for month first, or dmy for day first", o.Dates)
	case !known:
		return nil, invalidf("--decimal is %q. Say point for 1,234.5, or comma for 1.234,5", o.Decimal)
	case trips && (o.Mode != "" || len(o.Key) > 0 || o.GIN || mark != 0):
		return nil, invalidf("--mode, --key, --gin and --decimal are for a --table of your own. Trip files need none of them: each trip is added once")
	case trips:
		return nil, nil
	}
	t, err := table.New(table.Options{Table: o.Table, Mode: o.Mode, Key: o.Key, GIN: o.GIN, Mirror: o.Mirror, Order: o.order(), Mark: mark})
	if err == nil && o.Mirror {
		_, err = mirror.ParseTables([]string{t.Ident()})
	}
	if err != nil {
		return nil, invalidError{err}
	}
	return t, nil
}

// Load brings files into Postgres: CSV and JSON Lines, plain, gzipped or in zip archives. Each file
// is merged whole or not at all, and the report lists those that were, also beside an error. Where
// the table is mirrored and the mirror runs, Load returns once the rows have reached ClickHouse.
func (e *Engine) Load(ctx context.Context, paths []string, options LoadOptions) (status.LoadReport, error) {
	target, err := e.loadTarget(ctx, options)
	if err != nil {
		return status.LoadReport{}, e.db.Explain(err)
	}
	report := status.LoadReport{Table: target.Name()}
	listing, err := input.List(paths)
	if err != nil {
		return report, err
	}
	defer listing.Close()
	for _, name := range listing.Passed {
		report.Notes = append(report.Notes, "passed over "+name+", which is not named like a data file")
	}
	// A mirror that has the table follows the load as it goes. One that has not is quicker to copy it afterwards.
	if e.hasCopy(ctx, report.Table) {
		e.run(status.RouteMirror)
	}
	var absent string
	deliver := func(ctx context.Context) (err error) {
		report.Mirrored, absent, err = e.deliverLoad(ctx, target)
		return err
	}
	report.Files, err = load.Job{Servers: e.db, Target: target, Files: listing.Files, Deliver: deliver, Progress: options.Progress}.Run(ctx)
	if absent != "" {
		report.Notes = append(report.Notes, "the rows may not be in ClickHouse yet: "+absent)
	}
	return report, e.db.Explain(err)
}

func (e *Engine) loadTarget(ctx context.Context, options LoadOptions) (load.Target, error) {
	t, err := options.userTable()
	switch err = errors.Join(err, e.writable()); {
	case err != nil:
		return nil, err
	case t == nil && !e.ours():
		return nil, invalidf("an adopted deployment has no trip_history, and nothing is added to it. Load into a table of your own with --table")
	case t == nil:
		return history.Open(ctx, e.db, options.order())
	case t.Mirror && e.mirror.builtin == nil:
		return nil, invalidf("--mirror needs the builtin driver. Load without it, and add %s to the %s mirror itself", t.Name(), e.config.Mirror.Driver)
	}
	return t, nil
}

// deliverLoad waits until the mirror has the table's rows. absent says why a mirrored table has to do without.
func (e *Engine) deliverLoad(ctx context.Context, target load.Target) (delivered bool, absent string, err error) {
	if t, ok := target.(*table.Target); ok && t.Mirror {
		if err := e.addToMirror(ctx, t.Schema, t.Bare); err != nil {
			return false, "", err
		}
	}
	if carried, err := e.mirrors(ctx, target.Name()); err != nil || !carried {
		return false, "", err
	}
	e.run(status.RouteMirror)
	switch route, err := e.control.State(ctx, status.RouteMirror); {
	case err != nil:
		return false, "", err
	case route.Unavailable != "":
		return false, route.Unavailable, nil
	}
	err = e.awaitMirror(ctx, target.Name())
	if _, unseen := errors.AsType[drivers.Unseen](err); unseen || errors.Is(err, mirror.ErrStopped) {
		return false, err.Error(), nil
	}
	return err == nil, "", err
}

// mirrors reports whether route 4 carries the table, or is about to.
func (e *Engine) mirrors(ctx context.Context, name string) (bool, error) {
	if copied := e.hasCopy(ctx, name); copied || e.mirror.builtin == nil {
		return copied, nil
	}
	wanted, err := mirror.ListWanted(ctx, e.db, e.config.Mirror.tables())
	return slices.ContainsFunc(wanted, func(w mirror.Wanted) bool { return w.Table != nil && w.Table.String() == name }), err
}

// hasCopy is false too when ClickHouse cannot be asked, which must not keep rows out of Postgres.
func (e *Engine) hasCopy(ctx context.Context, name string) bool {
	copies, _ := e.mirror.driver.Copies(ctx)
	return slices.ContainsFunc(copies, func(c mirror.Table) bool { return c.Schema+"."+c.Name == name })
}

func (e *Engine) loadsProbe() probe[[]status.Load] {
	return probe[[]status.Load]{sql: []string{load.RunningSQL}, read: func(ctx context.Context) ([]status.Load, error) {
		if !e.ours() {
			return []status.Load{}, nil
		}
		return load.Running(ctx, e.db)
	}}
}
