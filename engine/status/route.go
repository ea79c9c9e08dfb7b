package status

import "time"

// The names of the five routes.
const (
	RouteFeed     = "feed"
	RouteSync     = "sync"
	RouteTrips    = "trips"
	RouteMirror   = "mirror"
	RoutePushdown = "pushdown"
)

// State is what a route is observed to do.
type State string

// The states of a route.
const (
	Running  State = "running"
	Stopped  State = "stopped"
	Failing  State = "failing"
	Starting State = "starting"
)

// Route is one of the five routes.
type Route struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Wanted is true when the route is meant to run.
	Wanted bool `json:"wanted"`
	// Detail is a short remark on the state, such as why a tick stood aside.
	Detail string `json:"detail,omitempty"`
	// Error is the cause when the state is failing.
	Error string `json:"error,omitempty"`
	// Unavailable gives reason and remedy when the route cannot work on these servers. It is then stopped.
	Unavailable string `json:"unavailable,omitempty"`
	// Rows, LastRun and Seconds describe the latest tick.
	Rows    int64     `json:"rows"`
	LastRun time.Time `json:"last_run,omitzero"`
	Seconds float64   `json:"seconds"`
	// Recent holds the rows of the latest ticks, oldest first.
	Recent []int64 `json:"recent,omitempty"`
}
