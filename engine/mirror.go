package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/slots"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// mirrorDriver is whatever carries route 4. Its methods work from any process.
type mirrorDriver interface {
	Route() control.Route
	Probe(ctx context.Context) (status.Mirror, error)
	// Copies lists the tables that can be read in ClickHouse.
	Copies(ctx context.Context) ([]mirror.Table, error)
	// Slot names the mirror's replication slot, and is empty when that is not known.
	Slot(ctx context.Context) (string, error)
	// Wait returns when what is committed now can be read in ClickHouse: of the named tables, or of all.
	Wait(ctx context.Context, tables ...string) error
	// Resync asks for fresh copies of the named tables, or of all, and does not wait.
	Resync(ctx context.Context, tables ...string) error
	// Remains says what is left of the mirror, its slot aside, and is empty once it is deleted.
	Remains(ctx context.Context) (string, error)
	// Deletion shows what Delete executes. Delete is called with the route stopped, and is idempotent.
	Deletion() []string
	Delete(ctx context.Context) error
}

type mirrorState struct {
	driver mirrorDriver
	// builtin is nil under any other driver.
	builtin *mirror.Mirror
	// changed gets a value when the mirror, running in this process, has added or changed a table in ClickHouse.
	changed chan struct{}
}

func (e *Engine) mirrorRoute() control.Route {
	c := &e.config.Mirror
	e.mirror.changed = make(chan struct{}, 1)
	if c.Driver != driverBuiltin {
		e.mirror.driver = e.otherMirrorDriver()
		return e.mirror.driver.Route()
	}
	e.mirror.builtin = &mirror.Mirror{
		Servers: e.db, Tables: c.tables(), Layouts: c.layouts(), Interval: time.Duration(c.Interval), Changed: e.mirrorChanged,
		Reconfigured: e.mirrorReloader(), Guest: e.options.Role != Serve,
	}
	e.mirror.driver = e.mirror.builtin
	return e.mirror.driver.Route()
}

func (e *Engine) mirrorChanged() {
	select {
	case e.mirror.changed <- struct{}{}:
	default:
	}
}

func (e *Engine) slotsProbe() probe[status.Slots] {
	var watcher slots.Watcher
	var ours string
	return probe[status.Slots]{sql: slots.SQL, read: func(ctx context.Context) (status.Slots, error) {
		// A driver that cannot be asked just now must not hide the slots.
		if name, err := e.mirror.driver.Slot(ctx); err == nil {
			ours = name
		}
		return watcher.Read(ctx, e.db.PG, ours)
	}}
}

func (e *Engine) mirrorProbe() probe[status.Mirror] {
	return probe[status.Mirror]{read: e.mirror.driver.Probe, every: time.Second / 2}
}

// awaitMirror returns when ClickHouse has all that is committed now: of the named tables, or else of
// all. It runs the route if it is wanted and nothing else does, and rides out a server's restart.
func (e *Engine) awaitMirror(ctx context.Context, tables ...string) error {
	e.run(status.RouteMirror)
	return e.mirror.driver.Wait(ctx, tables...)
}

// addToMirror has route 4 carry a table from now on, whatever the configuration says. It does not wait for the copy.
func (e *Engine) addToMirror(ctx context.Context, schema, table string) error {
	if e.mirror.builtin == nil {
		return fmt.Errorf("only the builtin driver takes tables this way. Add %s.%s to the %s mirror itself", schema, table, e.config.Mirror.Driver)
	}
	return e.mirror.builtin.Add(ctx, source.Name{Schema: schema, Table: table})
}

// Resync copies the named tables afresh, each beside its old copy, and returns when the new copies
// are in place. With no names it copies all, which also replaces a slot that is lost. The request is
// stored: it goes on if ctx ends, and waits for the route if that is stopped.
func (e *Engine) Resync(ctx context.Context, tables ...string) error {
	if err := e.writable(); err != nil {
		return err
	}
	if err := e.mirror.driver.Resync(ctx, tables...); errors.Is(err, mirror.ErrNotMirrored) {
		return invalidError{err}
	} else if err != nil {
		return e.db.Explain(err)
	}
	err := e.awaitMirror(ctx, tables...)
	if errors.Is(err, mirror.ErrStopped) {
		err = fmt.Errorf("the resync is noted, but %w", err)
	}
	return e.db.Explain(err)
}
