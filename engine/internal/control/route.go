// Package control keeps the routes in their wanted state.
//
// The wanted state is a row per route in Postgres. The process that holds the leader's advisory lock
// runs the routes; every other process reads and writes the same rows, so there is no control socket.
//
// A route has a part that runs in the engine ([Route.Work]), a part that runs on a server
// ([Route.Switch]), or both. Work holds an advisory lock while it runs, and a Switch is asked, so a
// route's state is observed rather than remembered.
package control

import (
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Route is one of the five routes.
type Route struct {
	// Name is one of the status.Route constants.
	Name string

	// Work runs under the leader for as long as the route is wanted, and returns when ctx ends. It
	// calls [Run.Ready] or [Run.Tick] once it is working. When it returns early, the error is shown
	// and it is called again after a pause. It never runs on an adopted deployment.
	Work func(ctx context.Context, run *Run) error

	// Switch starts and stops what a server runs by itself. With Work too, Start follows each time
	// that Work has become ready.
	Switch Switch

	// Standalone says that Switch is of use with no engine running, although the route has Work.
	Standalone bool

	// Remote says that the route's state lives in another product, and Switch is all there is to it:
	// no wish is stored, and nothing is applied again.
	Remote bool

	// Unavailable is the reason and the remedy when the route cannot work on these servers.
	Unavailable string
}

// Switch is the server-side part of a route: views, a job, or another product's mirror.
type Switch interface {
	// Start creates what is missing and starts it. It is idempotent.
	Start(ctx context.Context) error
	// Stop is idempotent, and succeeds when there is nothing to stop.
	Stop(ctx context.Context) error
	RunNow(ctx context.Context) error
	// Observe only reads. It is called about twice a second.
	Observe(ctx context.Context) (Observed, error)
}

// Observed is what a [Switch] sees.
type Observed struct {
	// State is stopped when any part is stopped or missing.
	State status.State
	// Dropped says that a part is missing, which no restart of a server causes.
	Dropped bool
	Detail  string
	Error   string
	// Epoch changes when the server has forgotten Start and Stop, as ClickHouse does at a restart.
	// The wanted state is then applied again. Within one epoch, a stop is taken as done by hand.
	Epoch string
	// Recent, LastRun and Took describe the latest runs, for a route whose Work reports no ticks.
	Recent  []int64
	LastRun time.Time
	Took    time.Duration
}

// Names lists the routes in order. A route's advisory lock is its place here, counted from 1.
var Names = []string{status.RouteFeed, status.RouteSync, status.RouteTrips, status.RouteMirror, status.RoutePushdown}

const (
	lockClass  = 0x62696b65
	leaderLock = 0
)

// wish is a route's row: what the user asked for, and how far that has been carried out.
type wish struct {
	wanted      bool
	generation  int64
	applied     int64
	epoch       string
	byHand      bool
	tearingDown bool
}

func (w wish) pending() bool { return w.applied < w.generation }
