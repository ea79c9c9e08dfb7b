package engine

import (
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/cron"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/factsync"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/internal/schema"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// SyncConfig is the [sync] section.
type SyncConfig struct {
	// Scheduler is engine or pg_cron. It runs routes 2 and 3.
	Scheduler string `toml:"scheduler"`
}

func defaultSyncConfig() SyncConfig { return SyncConfig{Scheduler: "engine"} }

func (c *SyncConfig) validate() error {
	return oneOf("sync.scheduler", &c.Scheduler, "engine", "pg_cron")
}

// settleScheduler lets `status` and `route` see routes 2 and 3 as they run, whatever their own settings.
func (e *Engine) settleScheduler(ctx context.Context) error {
	switch {
	case !e.ours():
	case e.tenure() == local.Visit:
		// A server that is down is for the panes to report.
		if stored, err := schema.Scheduler(ctx, e.db); err == nil {
			e.config.Sync.Scheduler = stored
		}
	case e.tenure() == local.Serve && (e.store == nil || e.store.Owner()):
		return schema.SetScheduler(ctx, e.db, e.config.Sync.Scheduler)
	}
	return nil
}

func (e *Engine) usesCron() bool { return e.config.Sync.Scheduler == "pg_cron" }

func (e *Engine) job(name string) cron.Job {
	return cron.Job{Servers: e.db, Name: name, Adopted: e.adopted()}
}

// scheduledRoute is route 2 or 3 under the configured scheduler.
func (e *Engine) scheduledRoute(name, job string, work func(context.Context, *db.Servers, *control.Run) error) control.Route {
	if e.usesCron() {
		ctx, cancel := context.WithTimeout(e.life, probeTimeout)
		defer cancel()
		return control.Route{Name: name, Switch: e.job(job), Unavailable: cron.Unavailable(ctx, e.db, e.adopted())}
	}
	return control.Route{Name: name, Work: func(ctx context.Context, run *control.Run) error {
		// A job left from the other scheduler would go on when the route is stopped. A role that may
		// not use pg_cron has left none.
		if err := e.job(job).Stop(ctx); err != nil && db.Classify(err) != db.Denied {
			return err
		}
		return work(ctx, e.db, run)
	}}
}

func (e *Engine) syncRoute() control.Route {
	return e.scheduledRoute(status.RouteSync, cron.Sync, factsync.Work)
}

// syncNow syncs and waits for the end of it. It returns false if the route is stopped.
func (e *Engine) syncNow(ctx context.Context) (bool, error) {
	if state, err := e.control.State(ctx, status.RouteSync); err != nil || state.State == status.Stopped {
		return false, err
	}
	if e.usesCron() {
		return true, e.job(cron.Sync).RunNow(ctx)
	}
	return true, factsync.Tick(ctx, e.db, func(int64, time.Duration) {})
}

func (e *Engine) marksProbe() probe[status.Marks] {
	return probe[status.Marks]{sql: factsync.MarksSQL(e.mirrored()), read: func(ctx context.Context) (status.Marks, error) {
		return factsync.Marks(ctx, e.db, e.mirrored(), e.ours())
	}}
}

func (e *Engine) churnProbe() probe[status.Churn] {
	return probe[status.Churn]{sql: factsync.ChurnSQL(e.mirrored()), read: func(ctx context.Context) (status.Churn, error) {
		return factsync.Churn(ctx, e.db, e.mirrored(), e.ours())
	}}
}

// MergeStations merges the row versions of stations in ClickHouse now, and returns when that is done.
func (e *Engine) MergeStations(ctx context.Context) error {
	if err := e.writable(); err != nil {
		return err
	}
	if e.config.Mirror.Driver == driverMaterialized {
		return invalidf("the tables of MaterializedPostgreSQL cannot be merged on request. ClickHouse merges them in its own time")
	}
	return e.db.Explain(factsync.MergeNow(ctx, e.db))
}

// StationVersions returns a station's latest rewrites, newest first. An adopted deployment logs none.
func (e *Engine) StationVersions(ctx context.Context, stationKey int64) ([]status.StationVersion, error) {
	if !e.ours() {
		return nil, nil
	}
	versions, err := factsync.Versions(ctx, e.db, stationKey)
	return versions, e.db.Explain(err)
}
