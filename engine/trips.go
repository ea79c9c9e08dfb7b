package engine

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/cron"
	"github.com/citibike-tui/citibike-tui/engine/internal/trips"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func (e *Engine) tripsRoute() control.Route {
	route := e.scheduledRoute(status.RouteTrips, cron.Trips, trips.Work)
	if e.config.Feed.Source != feedDemo {
		return route
	}
	// The demo gets one day of modelled trips, so that every preset has something to show.
	ticks := route.Work
	route.Standalone = ticks == nil
	route.Work = func(ctx context.Context, run *control.Run) error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return trips.Prime(ctx, e.db) })
		group.Go(func() error {
			if ticks != nil {
				return ticks(ctx, run)
			}
			run.Ready()
			<-ctx.Done()
			return nil
		})
		return group.Wait()
	}
	return route
}

func (e *Engine) tripsProbe() probe[status.Trips] {
	sql := trips.ProbeSQL
	var jobs []string
	if e.usesCron() {
		sql, jobs = append(sql, cron.ProbeSQL...), []string{cron.Sync, cron.Trips}
	}
	return probe[status.Trips]{sql: sql, read: func(ctx context.Context) (pane status.Trips, err error) {
		if e.ours() {
			if pane, err = trips.Probe(ctx, e.db); err != nil {
				return pane, err
			}
		}
		for _, name := range jobs {
			job, err := e.job(name).Probe(ctx)
			if err != nil {
				return pane, err
			}
			pane.Jobs = append(pane.Jobs, job)
		}
		return pane, nil
	}}
}

// Backfill adds modelled trips for the given number of days before the feed's first, skipping days
// that are filled. It commits a day at a time and calls progress, which may be nil, after each.
// Cancel ctx to stop it, and call it again to go on. Where the mirror runs, it returns once the trips
// have reached ClickHouse.
func (e *Engine) Backfill(ctx context.Context, days int, progress func(status.Backfill)) (status.Backfill, error) {
	switch err := e.writable(); {
	case err != nil:
		return status.Backfill{}, err
	case days < 1 || days > trips.MaxDays:
		return status.Backfill{}, invalidf("cannot backfill %d days. Give a number from 1 to %d", days, trips.MaxDays)
	case !e.ours():
		return status.Backfill{}, invalidf("nothing is added to an adopted deployment. Use its own backfill, if it has one")
	case progress == nil:
		progress = func(status.Backfill) {}
	}
	// Started first, so that the slot does not have to retain the whole backfill.
	e.run(status.RouteMirror)
	done, err := trips.Backfill(ctx, e.db, days, progress)
	if err != nil {
		return done, e.db.Explain(err)
	}
	mirror, err := e.need(ctx, status.RouteMirror)
	if err == nil && mirror.State == status.Running {
		err = e.awaitMirror(ctx)
	}
	return done, e.db.Explain(err)
}
