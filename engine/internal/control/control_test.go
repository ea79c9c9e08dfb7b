package control_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// worker is a route that ticks when woken.
type worker struct {
	running atomic.Int32
	broken  atomic.Bool
}

func (w *worker) route(name string) control.Route {
	return control.Route{Name: name, Work: func(ctx context.Context, run *control.Run) error {
		if w.broken.Load() {
			return errors.New("out of order")
		}
		w.running.Add(1)
		defer w.running.Add(-1)
		run.Ready()
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-run.Wakes():
				run.Tick(7, time.Millisecond)
			}
		}
	}}
}

// view is a Switch that, like ClickHouse, forgets its state at a restart.
type view struct {
	mu          sync.Mutex
	on          bool
	boots, asks int
}

func (v *view) change(do func()) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	do()
	return nil
}
func (v *view) Start(context.Context) error  { return v.change(func() { v.on = true }) }
func (v *view) Stop(context.Context) error   { return v.change(func() { v.on = false }) }
func (v *view) RunNow(context.Context) error { return v.change(func() { v.asks++ }) }
func (v *view) reboot(on bool)               { _ = v.change(func() { v.on = on; v.boots++ }) }

func (v *view) Observe(context.Context) (seen control.Observed, err error) {
	err = v.change(func() {
		seen = control.Observed{State: status.Stopped, Epoch: fmt.Sprint(v.boots)}
		if v.on {
			seen.State = status.Running
		}
	})
	return seen, err
}

func await(t *testing.T, c *control.Control, name string, state status.State, remark string) {
	t.Helper()
	testbed.Eventually(t, fmt.Sprint(name, " ", state, " ", remark), func() error {
		route, err := c.State(t.Context(), name)
		if err == nil && (route.State != state || !strings.Contains(route.Detail+route.Error, remark)) {
			err = fmt.Errorf("%+v", route)
		}
		return err
	})
}

func TestAnotherProcessSeesAndChangesTheLeadersRoutes(t *testing.T) {
	bed, w := testbed.Fresh(t), &worker{}
	bed.Lead(t, w.route("sync"))
	other := control.New(bed.Servers, testbed.Logger(t), w.route("sync"))
	await(t, other, "sync", status.Running, "")

	testbed.Must(t, other.RunNow(t.Context(), "sync"))
	testbed.Eventually(t, "the tick", func() error {
		route, _ := other.State(t.Context(), "sync")
		return testbed.Equal(route.Rows, 7)
	})
	testbed.Must(t, other.Set(t.Context(), "sync", false))
	testbed.Must(t, testbed.Equal(w.running.Load(), 0))
	if err := other.RunNow(t.Context(), "sync"); err == nil {
		t.Error("a stopped route ran")
	}
	testbed.Must(t, other.Set(t.Context(), "sync", true))
	testbed.Must(t, testbed.Equal(w.running.Load(), 1))
}

func TestStandbyTakesOverAndKeepsAStoppedRouteStopped(t *testing.T) {
	bed, first, second, stopped := testbed.Fresh(t), &worker{}, &worker{}, &worker{}
	leader, quit := bed.Lead(t, first.route("sync"), stopped.route("trips"))
	await(t, leader, "sync", status.Running, "")
	testbed.Must(t, leader.Set(t.Context(), "trips", false))
	standby, _ := bed.Lead(t, second.route("sync"), stopped.route("trips"))
	testbed.Must(t, standby.Set(t.Context(), "sync", true))
	testbed.Must(t, testbed.Equal(second.running.Load(), 0))

	quit()
	testbed.Eventually(t, "the takeover", func() error { return testbed.Equal(second.running.Load(), 1) })
	await(t, standby, "trips", status.Stopped, "")
	testbed.Must(t, testbed.Equal(stopped.running.Load(), 0))
}

func TestRoutesResumeAfterPostgresIsKilled(t *testing.T) {
	bed, w := testbed.Fresh(t), &worker{}
	c, _ := bed.Lead(t, w.route("sync"))
	await(t, c, "sync", status.Running, "")
	bed.Postgres.Kill()
	testbed.Eventually(t, "the route to give up with its lock", func() error { return testbed.Equal(w.running.Load(), 0) })
	testbed.Must(t, bed.Postgres.Start(t.Context()))
	await(t, c, "sync", status.Running, "")
}

func TestFailingWorkIsShownAndTriedAgain(t *testing.T) {
	bed, w := testbed.Fresh(t), &worker{}
	w.broken.Store(true)
	c, _ := bed.Lead(t, w.route("sync"))
	if err := c.Set(t.Context(), "sync", true); err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("starting a broken route: %v", err)
	}
	w.broken.Store(false)
	await(t, c, "sync", status.Running, "")
}

func TestWishIsAppliedAgainWhenTheServerForgetsIt(t *testing.T) {
	bed, v := testbed.Fresh(t), &view{}
	c, _ := bed.Lead(t, control.Route{Name: "feed", Switch: v})
	testbed.Must(t, c.Set(t.Context(), "feed", true))
	v.reboot(false)
	await(t, c, "feed", status.Running, "")
	testbed.Must(t, c.Set(t.Context(), "feed", false))
	v.reboot(true)
	await(t, c, "feed", status.Stopped, "")
}

func TestViewStoppedByHandIsReportedAndLeftAlone(t *testing.T) {
	bed, v := testbed.Fresh(t), &view{}
	route := (&worker{}).route("feed")
	route.Switch = v
	c, quit := bed.Lead(t, route)
	testbed.Must(t, c.Set(t.Context(), "feed", true))
	testbed.Must(t, v.Stop(t.Context()))
	await(t, c, "feed", status.Stopped, "outside the console")

	quit()
	v.reboot(true)
	c, _ = bed.Lead(t, route)
	await(t, c, "feed", status.Stopped, "outside the console")
	testbed.Must(t, c.Set(t.Context(), "feed", true))
}

func TestTeardownHoldsRoutesThroughARestartUntilOneIsStarted(t *testing.T) {
	bed, held, started := testbed.Fresh(t), &worker{}, &worker{}
	routes := []control.Route{held.route("sync"), started.route("mirror")}
	c, quit := bed.Lead(t, routes...)
	testbed.Must(t, errors.Join(c.Set(t.Context(), "sync", true), c.BeginTeardown(t.Context())))
	quit()

	c, _ = bed.Lead(t, routes...)
	testbed.Must(t, c.StartWithinTeardown(t.Context(), "mirror"))
	await(t, c, "sync", status.Stopped, "teardown")
	testbed.Must(t, testbed.Equal(held.running.Load(), 0))
	testbed.Must(t, c.Set(t.Context(), "mirror", true))
	await(t, c, "sync", status.Running, "")
}

func TestWithNoEngineOnlyServerSideRoutesStart(t *testing.T) {
	bed, v := testbed.Fresh(t), &view{}
	c := control.New(bed.Servers, testbed.Logger(t), control.Route{Name: "sync", Switch: v}, (&worker{}).route("mirror"))
	testbed.Must(t, c.Set(t.Context(), "sync", true))
	await(t, c, "sync", status.Running, "")
	if err := c.Set(t.Context(), "mirror", true); err == nil || !strings.Contains(err.Error(), "none is running") {
		t.Errorf("starting the mirror with no engine: %v", err)
	}
	await(t, c, "mirror", status.Stopped, "no engine")
}
