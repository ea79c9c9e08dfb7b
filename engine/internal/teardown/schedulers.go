package teardown

import (
	"context"
	"errors"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/internal/cron"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/feed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	stopRouteSQL  = db.PG("teardown/teardown.sql#stop_route")
	unscheduleSQL = db.PG("teardown/teardown.sql#unschedule")
	deactivateSQL = db.PG("teardown/teardown.sql#deactivate")
	stopViewSQL   = db.CH("feed/views.sql#stop")
	dropViewSQL   = db.CH("teardown/teardown.sql#drop_view")
)

// stopping shows how a route's stop is stored.
func (p *Pipeline) stopping(route string) []string {
	if !p.Ours {
		return nil
	}
	return []string{db.RenderPG(stopRouteSQL, route)}
}

// schedulerLine looks for both the engine's route and a pg_cron job, whichever scheduler is set: a job
// goes on by itself, even one left from an earlier configuration.
func (p *Pipeline) schedulerLine(route, jobName string) line {
	job := cron.Job{Servers: p.Servers, Name: jobName, Adopted: !p.Ours}
	executes := p.stopping(route)
	if !p.Ours {
		executes = append(executes, db.RenderPG(deactivateSQL, jobName))
	} else if p.Cron {
		executes = append(executes, db.RenderPG(unscheduleSQL, jobName))
	}
	// A role that may not use pg_cron has no job of its own.
	unlessDenied := func(err error) error {
		if db.Classify(err) == db.Denied && !p.Cron {
			return nil
		}
		return err
	}
	return line{
		Step: status.Step{ID: route, Stage: stageSchedulers, Title: "Route " + route + " is stopped", Executes: executes},
		probe: func(ctx context.Context) (sighting, error) {
			state, err := p.Control.State(ctx, route)
			seen, jobErr := job.Probe(ctx)
			switch err = errors.Join(err, unlessDenied(jobErr)); {
			case err != nil:
				return sighting{}, err
			case seen.Active:
				return todo("pg_cron job " + jobName + " is active")
			case state.State != status.Stopped:
				return todo("it is " + string(state.State))
			case seen.Schedule != "":
				return done("pg_cron job " + jobName + " is inactive")
			default:
				return done("nothing runs it")
			}
		},
		run: func(ctx context.Context) error {
			return errors.Join(p.Control.Set(ctx, route, false), unlessDenied(job.Stop(ctx)))
		},
		expendable: !p.Ours,
	}
}

// dropsViews is true where a stopped view would come back: ClickHouse forgets a stop at its next
// start, and on the user's own server no engine may be left to repeat it.
func (p *Pipeline) dropsViews() bool { return p.Ours && p.OwnClickHouse }

func (p *Pipeline) viewLine(view string) line {
	executes := p.stopping(status.RouteFeed)
	for _, name := range []string{feed.StatusView, feed.StationsView} {
		if executes = append(executes, db.RenderCH(stopViewSQL, name)); p.dropsViews() {
			executes = append(executes, db.RenderCH(dropViewSQL, name))
		}
	}
	return line{
		Step: status.Step{ID: view, Stage: stageSchedulers, Title: "View " + view + " is stopped", Executes: executes},
		probe: func(ctx context.Context) (sighting, error) {
			views, err := feed.Views(ctx, p.Servers)
			if err != nil {
				return sighting{}, err
			}
			switch state := views[slices.IndexFunc(views, func(v status.View) bool { return v.Name == view })].State; {
			case state == status.ViewMissing:
				return done("there is no such view")
			case state != status.ViewStopped:
				return todo("it refreshes on its schedule")
			case p.OwnClickHouse:
				return done("stopped, until ClickHouse next restarts")
			default:
				return done("stopped")
			}
		},
		run: func(ctx context.Context) error {
			// A leader would keep trying a ClickHouse that does not answer.
			if err := p.Servers.CH.Ping(ctx); err != nil {
				return err
			}
			if err := p.Control.Set(ctx, status.RouteFeed, false); err != nil {
				return err
			}
			return p.retireViews(ctx)
		},
		expendable: true,
	}
}

// retireViews also reaches the views of a route that is unavailable to this process.
func (p *Pipeline) retireViews(ctx context.Context) error {
	views, err := feed.Views(ctx, p.Servers)
	statement := stopViewSQL
	if p.dropsViews() {
		statement = dropViewSQL
	}
	for _, view := range views {
		if err == nil && view.State != status.ViewMissing {
			err = p.Servers.CH.Exec(ctx, db.RenderCH(statement, view.Name))
		}
	}
	return err
}

// pinSchedulers makes the first stage last. A ClickHouse that has gone must not keep the slot alive.
func (p *Pipeline) pinSchedulers(ctx context.Context) error {
	if err := p.pin(ctx, status.RouteSync, status.RouteTrips, status.RouteFeed); err != nil || !p.dropsViews() {
		return err
	}
	if err := p.retireViews(ctx); err != nil {
		p.Log.Warn("the feed's views could not be dropped, and start again with ClickHouse", "error", err)
	}
	return nil
}
