package control

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var readSQL = db.PG("control/routes.sql#read")

const observeTimeout = 3 * time.Second

// row is all that Postgres knows of a route.
type row struct {
	wish
	activity
	leader bool // some process holds the leader's lock
	locked bool // the route's Work is running
}

func (c *Control) read(ctx context.Context) (map[string]row, error) {
	byName := map[string]row{}
	if c.stateless {
		return byName, nil
	}
	var name string
	var r row
	rows, _ := c.servers.PG.Query(ctx, readSQL, lockClass, Names)
	_, err := pgx.ForEachRow(rows, []any{
		&name, &r.wanted, &r.generation, &r.applied, &r.epoch, &r.byHand, &r.tearingDown, &r.leader, &r.locked,
		&r.ready, &r.detail, &r.err, &r.lastRun, &r.seconds, &r.recent,
	}, func() error {
		byName[name], r = r, row{}
		return nil
	})
	return byName, err
}

// Overview is the state of every route.
type Overview struct {
	Routes      []status.Route
	TearingDown bool
}

// Observe looks at every route, from any process.
func (c *Control) Observe(ctx context.Context) (Overview, error) {
	rows, err := c.read(ctx)
	if err != nil {
		return Overview{}, err
	}
	overview := Overview{Routes: make([]status.Route, len(c.routes))}
	var all sync.WaitGroup
	for i, route := range c.routes {
		overview.TearingDown = rows[route.Name].tearingDown
		all.Go(func() { overview.Routes[i] = c.describe(ctx, route, rows[route.Name]) })
	}
	all.Wait()
	return overview, nil
}

// State looks at one route, from any process.
func (c *Control) State(ctx context.Context, name string) (status.Route, error) {
	route, err := c.Route(name)
	if err != nil {
		return status.Route{}, err
	}
	rows, err := c.read(ctx)
	if err != nil {
		return status.Route{}, err
	}
	return c.describe(ctx, route, rows[name]), nil
}

func (c *Control) describe(ctx context.Context, route Route, r row) status.Route {
	if route.Unavailable != "" {
		return status.Route{Name: route.Name, State: status.Stopped, Unavailable: route.Unavailable}
	}
	var seen *Observed
	if route.Switch != nil {
		ctx, cancel := context.WithTimeout(ctx, observeTimeout)
		defer cancel()
		observed, err := route.Switch.Observe(ctx)
		if err != nil {
			observed = Observed{State: status.Stopped, Error: c.servers.Explain(err).Error()}
			if r.wanted || c.stateless || route.Remote {
				observed.State = status.Failing
			}
		}
		seen = &observed
	}
	if c.stateless || route.Remote {
		route.Work, r = nil, row{}
		r.wanted = seen != nil && seen.State != status.Stopped
	}
	r.leader = c.led(route, r)
	return judge(route, r, seen)
}

// judge decides a route's state from its row and from what its Switch, if it has one, sees.
func judge(route Route, r row, seen *Observed) status.Route {
	out := status.Route{Name: route.Name, Wanted: r.wanted, State: status.Stopped, Seconds: r.seconds, Recent: r.recent}
	if r.lastRun != nil {
		out.LastRun = *r.lastRun
	}
	if r.locked {
		out.State, out.Detail, out.Error = workState(r.activity), r.detail, r.err
	}
	if seen != nil {
		if len(out.Recent) == 0 {
			out.Recent, out.LastRun, out.Seconds = seen.Recent, seen.LastRun, seen.Took.Seconds()
		}
		if out.State == status.Running || (!r.locked && (route.Work == nil || route.Standalone || !r.wanted)) {
			out.State, out.Detail, out.Error = seen.State, cmp.Or(seen.Detail, out.Detail), seen.Error
		}
	}
	if len(out.Recent) > 0 {
		out.Rows = out.Recent[len(out.Recent)-1]
	}
	if r.wanted && out.State == status.Stopped {
		explainStop(&out, r, seen)
	}
	return out
}

func workState(a activity) status.State {
	switch {
	case a.err != "":
		return status.Failing
	case a.ready:
		return status.Running
	default:
		return status.Starting
	}
}

// explainStop says why a route that is wanted does not run.
func explainStop(out *status.Route, r row, seen *Observed) {
	switch {
	case r.tearingDown && !r.pending():
		out.Detail = "held by the teardown"
	case r.byHand:
		out.Detail = "stopped outside the console"
		if seen != nil && seen.Detail != "" {
			out.Detail += ": " + seen.Detail
		}
	case !r.leader:
		out.Detail = cmp.Or(out.Detail, "no engine is running")
	case r.err != "":
		out.State, out.Error = status.Failing, r.err
	default:
		out.State = status.Starting
	}
}
