package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/internal/schema"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const (
	pollEvery    = 25 * time.Millisecond
	drainTimeout = 10 * time.Second
)

// Start starts the named routes, and returns when they run, fail, or ctx ends. It ends a teardown,
// and builds again what that removed.
func (e *Engine) Start(ctx context.Context, routes ...string) error { return e.set(ctx, routes, true) }

// Stop stops the named routes, and returns when they have stopped or ctx ends. They stay stopped
// through any restart. A stopped mirror keeps its slot, which retains WAL.
func (e *Engine) Stop(ctx context.Context, routes ...string) error { return e.set(ctx, routes, false) }

func (e *Engine) set(ctx context.Context, names []string, wanted bool) error {
	names, err := e.routeNames(names)
	if err != nil {
		return err
	}
	if wanted {
		e.sightings.Forget()
	}
	if wanted && e.store != nil && e.store.Halted() {
		if err := e.revive(ctx); err != nil {
			return e.db.Explain(err)
		}
	}
	errs := make(chan error)
	for _, name := range names {
		go func() { errs <- e.db.Explain(e.control.Set(ctx, name, wanted)) }()
	}
	for range names {
		err = errors.Join(err, <-errs)
	}
	return err
}

// RunNow asks a running route for a tick at once, without waiting for it.
func (e *Engine) RunNow(ctx context.Context, route string) error {
	names, err := e.routeNames([]string{route})
	if err != nil {
		return err
	}
	return e.db.Explain(e.control.RunNow(ctx, names[0]))
}

// routeNames checks all the names of routes to change, before any is changed.
func (e *Engine) routeNames(names []string) ([]string, error) {
	var plain []string
	for _, name := range names {
		route, err := e.control.Route(strings.ToLower(name))
		if err != nil {
			return nil, invalidError{err}
		}
		if !slices.Contains(plain, route.Name) {
			plain = append(plain, route.Name)
		}
	}
	return plain, e.writable()
}

// revive brings back the embedded servers that a teardown stopped, and perhaps emptied.
func (e *Engine) revive(ctx context.Context) error {
	if err := e.store.Resume(); err != nil {
		return err
	}
	err := pace.Until(ctx, pollEvery, func() (bool, error) { return e.db.PG.Ping(ctx) == nil && e.db.CH.Ping(ctx) == nil, nil })
	if err != nil {
		return err
	}
	if err := schema.Migrate(ctx, e.db); err != nil {
		return err
	}
	_, err = schema.ClaimFeed(ctx, e.db, shownFeed(e.config.Feed.Source))
	return errors.Join(err, schema.SetScheduler(ctx, e.db, e.config.Sync.Scheduler))
}

// run lets this process run the routes, whenever no other process leads.
func (e *Engine) run(routes ...string) {
	if e.config.ReadOnly || e.options.Role == Attach {
		return
	}
	e.control.Enable(routes...)
	e.lead.Do(func() {
		var chores []func(context.Context)
		if e.options.Role == Serve {
			chores = append(chores, e.keepRetention)
		}
		e.background.Go(func() { e.control.Lead(e.life, chores...) })
	})
}

// need has a route running for a call that depends on it, here if nowhere else, provided that it is
// wanted. It waits while the route is starting, and returns the state that it reached.
func (e *Engine) need(ctx context.Context, route string) (state status.Route, err error) {
	e.run(route)
	err = pace.Until(ctx, pollEvery, func() (bool, error) {
		state, err = e.control.State(ctx, route)
		return state.State != status.Starting, err
	})
	return state, err
}

// Wait returns nil when there is nothing left to run: a recorded feed has been played and every row
// has reached ClickHouse, or a teardown has stopped the embedded servers. Otherwise it waits for ctx.
func (e *Engine) Wait(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	played := make(chan error, 1)
	if isRecording(e.config.Feed.Source) {
		go func() {
			err := e.awaitRecording(ctx)
			if err == nil {
				err = e.awaitMirror(ctx)
			}
			played <- err
		}()
	}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-played:
			return e.db.Explain(err)
		case <-time.After(time.Second):
			if e.store != nil && e.store.Halted() && len(e.store.Alive()) == 0 {
				return nil
			}
		}
	}
}

// Drain prepares a clean end: this process stops feeding Postgres, and gives the mirror a few seconds
// to deliver what is committed. Whatever is left waits in the slot for the next start.
func (e *Engine) Drain() {
	if !e.control.Leading() {
		return
	}
	ctx, cancel := context.WithTimeout(e.life, drainTimeout)
	defer cancel()
	err := e.control.Retire(ctx, status.RouteSync, status.RouteTrips)
	if state, _ := e.control.State(ctx, status.RouteMirror); err == nil && state.State == status.Running && e.mirror.builtin != nil {
		err = e.awaitMirror(ctx)
	}
	if err != nil {
		e.log.Warn("stopping before the mirror has delivered everything; its slot keeps the rest", "error", err)
	}
}

// Routes lists the routes' names, in order.
func Routes() []string { return slices.Clone(control.Names) }
