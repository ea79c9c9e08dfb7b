package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/internal/trips"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// awaitRecording returns when the whole recording has been synced and turned into trips. It rides out
// a server's restart, and waits for as long as the feed or the sync is stopped.
func (e *Engine) awaitRecording(ctx context.Context) error {
	if e.adopted() {
		return invalidf("an adopted deployment pulls its own feed, and cannot play a recording. Leave out --feed")
	}
	for _, name := range []string{status.RouteFeed, status.RouteSync} {
		if route, _ := e.control.Route(name); route.Unavailable != "" {
			return fmt.Errorf("route %s is unavailable: %s", name, route.Unavailable)
		}
	}
	if err := pace.Until(ctx, pollEvery, func() (bool, error) { return e.feed.Played(), nil }); err != nil {
		return err
	}
	var pane status.Feed
	for _, step := range []func(context.Context) (bool, error){
		e.syncNow,
		e.tripsSettled,
		func(ctx context.Context) (_ bool, err error) { pane, err = e.feed.Probe(ctx, true); return true, err },
	} {
		if err := persist(ctx, step); err != nil {
			return err
		}
	}
	return recordingFault(pane)
}

// persist repeats a step until it is done. Its failures are those of a route, which reports them.
func persist(ctx context.Context, step func(context.Context) (bool, error)) error {
	return pace.Until(ctx, time.Second/2, func() (bool, error) {
		done, err := step(ctx)
		return done && err == nil, nil
	})
}

// tripsSettled reports whether route 3 has nothing more to do, or is not meant to do it.
func (e *Engine) tripsSettled(ctx context.Context) (bool, error) {
	state, err := e.control.State(ctx, status.RouteTrips)
	if err != nil || state.State == status.Stopped {
		return true, err
	}
	if done, err := trips.CaughtUp(ctx, e.db); done || err != nil {
		return done, err
	}
	return false, e.control.RunNow(ctx, status.RouteTrips)
}

// recordingFault tolerates bad status files among good ones, as a live feed has them too.
func recordingFault(pane status.Feed) error {
	pull, stations := pane.Views[0], pane.Views[1]
	switch {
	case stations.Error != "":
		return errors.New("the recording's station_information file cannot be used, so its stations have only their ids: " + stations.Error)
	case pane.Newest.IsZero():
		return errors.New("none of the recording's station_status files can be used: " + pull.Error)
	default:
		return nil
	}
}
