package feed

import (
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/gbfs"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const (
	// soon is the pause while a refresh is due or under way, and lookEvery the longest pause.
	soon      = 20 * time.Millisecond
	lookEvery = 3 * time.Second
	// lookTimeout outlasts a refresh, and ends a look at a server that has stalled.
	lookTimeout = 2 * time.Minute
)

// watcher turns finished refreshes into ticks, and wakes the sync. ClickHouse sends no word of a
// refresh, so it sleeps until the next one is due and then waits for it on the server.
type watcher struct {
	feed *Feed
	run  *control.Run
	last views
	// pointed is when the views' addresses were last looked up.
	pointed time.Time
}

// watch runs until ctx ends or a server fails. The player is nil for a live feed.
func (w *watcher) watch(ctx context.Context, p *player) error {
	w.pointed = time.Now()
	w.run.Ready()
	for {
		pause, err := w.look(ctx, p)
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.run.Wakes():
		case <-time.After(pause):
		}
	}
}

// look returns the pause until the next look.
func (w *watcher) look(ctx context.Context, p *player) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	// Asked first, so that a view found at rest below has finished with what it was served.
	served := p != nil && p.server.Served()
	vs, err := readViews(ctx, w.feed.servers)
	if err != nil {
		return 0, err
	}
	w.report(vs)
	if err := w.retryStations(ctx, vs.stations()); err != nil {
		return 0, err
	}
	if p == nil && (vs.status().failed() || vs.stations().failed()) {
		if err := w.rediscover(ctx); err != nil {
			return 0, err
		}
	}
	refreshing := vs.status().refreshing()
	if p != nil && !refreshing {
		if refreshing, err = p.step(ctx, vs, served); err != nil {
			return 0, err
		}
	}
	if refreshing {
		w.last[1].status = "Running"
		awaitRefresh(ctx, w.feed.servers, StatusView)
		return time.Millisecond, nil
	}
	if p != nil && p.owed && time.Since(w.pointed) < 5*time.Second {
		return 5 * soon, nil // the views are being started, and the player is waiting for them
	}
	return pause(vs), nil
}

func (w *watcher) report(vs views) {
	for i, v := range vs {
		before := w.last[i]
		switch {
		case v.refreshing():
			w.last[i].status = v.status
			continue
		case v.ended == 0 || (v.attempt == before.attempt && !before.refreshing()):
		case v.exception == "":
			w.run.Wake(status.RouteSync)
			if v.name == StatusView {
				w.run.Tick(v.rows, v.took())
			}
		case v.failed() && explain(v.exception) != explain(before.exception):
			w.run.Log.Warn("refresh failed", "view", v.name, "error", explain(v.exception))
		}
		w.last[i] = v
	}
}

// retryStations tries a failed station list again at the pace of the status view, and not in an hour.
func (w *watcher) retryStations(ctx context.Context, v view) error {
	if !v.waiting() || !v.failed() || v.now.Sub(time.Unix(v.ended, 0)) < w.feed.options.StatusEvery {
		return nil
	}
	return command(ctx, w.feed.servers, refreshSQL, StationsView)
}

// rediscover follows a publisher that has moved its files, by reading its gbfs.json again.
func (w *watcher) rediscover(ctx context.Context) error {
	if time.Since(w.pointed) < w.feed.options.StatusEvery {
		return nil
	}
	w.pointed = time.Now()
	files, err := gbfs.Discover(ctx, w.feed.options.URL)
	if known := w.feed.files.Load(); err != nil || (known != nil && *known == files) {
		return nil // the failed refresh is what the user is shown
	}
	return w.feed.point(ctx, files)
}

func pause(vs views) time.Duration {
	shortest := lookEvery
	for _, v := range vs {
		switch {
		case v.refreshing() || v.status == "Scheduling":
			shortest = min(shortest, 2*soon)
		case v.stopped(): // as it is while the route starts
			shortest = min(shortest, time.Second)
		case v.waiting() && v.next != 0:
			shortest = min(shortest, max(soon, time.Unix(v.next, 0).Sub(v.now)))
		}
	}
	return shortest
}
