package control

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	wishSQL          = db.PG("control/routes.sql#wish")
	wishStoppedSQL   = db.PG("control/routes.sql#wish_stopped")
	appliedSQL       = db.PG("control/routes.sql#applied")
	notifySQL        = db.PG("control/routes.sql#notify")
	beginTeardownSQL = db.PG("control/routes.sql#begin_teardown")
)

// ErrUnknownRoute is wrapped by the error for a name that is no route's.
var ErrUnknownRoute = errors.New("unknown route")

const awaitEvery = 25 * time.Millisecond

// Control starts, stops and observes the routes of one deployment.
type Control struct {
	servers *db.Servers
	log     *slog.Logger
	routes  []Route
	// stateless is true where ny_citibike_ctl is absent: the Switches are then all there is.
	stateless bool

	wakes   map[string]chan struct{}
	enabled sync.Map // of route names that this process may run
	retired sync.Map // of route names that it has given up
	nudge   chan struct{}
	leading atomic.Bool
}

// New returns the control of a deployment that has the control schema. It runs nothing until
// [Control.Lead].
func New(servers *db.Servers, log *slog.Logger, routes ...Route) *Control {
	c := &Control{servers: servers, log: log, routes: routes, wakes: map[string]chan struct{}{}, nudge: make(chan struct{}, 1)}
	for _, route := range routes {
		c.wakes[route.Name] = make(chan struct{}, 1)
	}
	return c
}

// NewStateless returns the control of a deployment that has no control schema.
func NewStateless(servers *db.Servers, log *slog.Logger, routes ...Route) *Control {
	c := New(servers, log, routes...)
	c.stateless = true
	return c
}

// Leading reports whether this process runs the routes.
func (c *Control) Leading() bool { return c.leading.Load() }

// Enable lets this process run the named routes whenever it leads and they are wanted.
func (c *Control) Enable(names ...string) {
	for _, name := range names {
		c.enabled.Store(name, true)
	}
	signal(c.nudge)
}

// Retire ends the Work of the named routes in this process, and returns when it has ended. What they
// are wanted to do is not changed.
func (c *Control) Retire(ctx context.Context, names ...string) error {
	for _, name := range names {
		c.retired.Store(name, true)
	}
	signal(c.nudge)
	for c.Leading() {
		rows, err := c.read(ctx)
		if err != nil || !slices.ContainsFunc(names, func(name string) bool { return rows[name].locked }) {
			return err
		}
		time.Sleep(awaitEvery)
	}
	return nil
}

// Route returns the route of that name.
func (c *Control) Route(name string) (Route, error) {
	for _, route := range c.routes {
		if route.Name == name {
			return route, nil
		}
	}
	return Route{}, fmt.Errorf("%w %q. The routes are %s", ErrUnknownRoute, name, strings.Join(Names, ", "))
}

// Set starts or stops a route, and returns when that has taken effect or ctx ends. The wish stays
// stored either way. A start ends a teardown.
func (c *Control) Set(ctx context.Context, name string, wanted bool) error {
	return c.set(ctx, name, wanted, wanted)
}

// StartWithinTeardown starts a route that a teardown step needs, without ending the teardown.
func (c *Control) StartWithinTeardown(ctx context.Context, name string) error {
	return c.set(ctx, name, true, false)
}

// WishStopped stores that a route is to be stopped, and does not wait for it.
func (c *Control) WishStopped(ctx context.Context, name string) error {
	if c.stateless {
		return nil
	}
	_, err := c.servers.PG.Exec(ctx, wishStoppedSQL, name)
	return err
}

// BeginTeardown stores that nothing is to be started or restarted until the user starts a route.
func (c *Control) BeginTeardown(ctx context.Context) error {
	if c.stateless {
		return nil
	}
	_, err := c.servers.PG.Exec(ctx, beginTeardownSQL)
	return err
}

func (c *Control) set(ctx context.Context, name string, wanted, endTeardown bool) error {
	route, err := c.Route(name)
	if err != nil {
		return err
	}
	if wanted && route.Unavailable != "" {
		return fmt.Errorf("route %s is unavailable: %s", name, route.Unavailable)
	}
	if c.stateless || route.Remote {
		return flip(ctx, route.Switch, wanted)
	}
	var generation int64
	if err := c.servers.PG.QueryRow(ctx, wishSQL, name, wanted, endTeardown).Scan(&generation); err != nil {
		return err
	}
	if _, err := c.servers.PG.Exec(ctx, notifySQL, ""); err != nil {
		return err
	}
	if route.Unavailable != "" {
		return nil
	}
	return c.await(ctx, route, generation)
}

// await follows one wish until it holds. With no leader to carry it out, it does what can be done
// from here.
func (c *Control) await(ctx context.Context, route Route, generation int64) error {
	var last status.Route
	for {
		rows, err := c.read(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		if row, ok := rows[route.Name]; ok {
			if row.generation > generation {
				return fmt.Errorf("route %s was changed again by someone else meanwhile", route.Name)
			}
			if !c.led(route, row) {
				return c.applyAlone(ctx, route, row.wish)
			}
			last = c.describe(ctx, route, row)
			switch {
			case row.pending():
			case !row.wanted && !row.locked, row.wanted && last.State == status.Running:
				return nil
			case row.wanted && last.State == status.Failing:
				return fmt.Errorf("route %s is started, but failing: %s", route.Name, last.Error)
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("route %s is still %s; the wish is stored and the engine keeps trying: %w", route.Name,
				strings.TrimSpace(string(last.State)+" "+last.Detail+" "+last.Error), ctx.Err())
		case <-time.After(awaitEvery):
		}
	}
}

// led reports whether a leader, here or elsewhere, is going to act on the route's wish.
func (c *Control) led(route Route, row row) bool {
	_, enabled := c.enabled.Load(route.Name)
	return enabled || (row.leader && !c.Leading())
}

func (c *Control) applyAlone(ctx context.Context, route Route, w wish) error {
	if w.wanted && route.Work != nil && !route.Standalone {
		return fmt.Errorf("route %s runs in the engine, and none is running. It will start with the console or `citibike-tui run`", route.Name)
	}
	if err := flip(ctx, route.Switch, w.wanted); err != nil {
		return err
	}
	var seen Observed
	if route.Switch != nil {
		var err error
		if seen, err = route.Switch.Observe(ctx); err != nil {
			return err
		}
	}
	_, err := c.servers.PG.Exec(ctx, appliedSQL, route.Name, w.generation, seen.Epoch)
	return err
}

func flip(ctx context.Context, s Switch, on bool) error {
	switch {
	case s == nil:
		return nil
	case on:
		return s.Start(ctx)
	default:
		return s.Stop(ctx)
	}
}

// RunNow asks a route for a tick at once. It does not wait for the tick.
func (c *Control) RunNow(ctx context.Context, name string) error {
	route, err := c.Route(name)
	if err != nil {
		return err
	}
	state, err := c.State(ctx, name)
	if err != nil {
		return err
	}
	if state.State == status.Stopped {
		return fmt.Errorf("route %s is stopped. Start it first", name)
	}
	if route.Switch != nil {
		if err := route.Switch.RunNow(ctx); err != nil {
			return err
		}
	}
	if c.stateless || route.Work == nil {
		return nil
	}
	_, err = c.servers.PG.Exec(ctx, notifySQL, name)
	return err
}

func (c *Control) wake(name string) {
	if wakes, ok := c.wakes[name]; ok {
		signal(wakes)
	}
}
