package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/disk"
	"github.com/citibike-tui/citibike-tui/engine/internal/metrics"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const probeTimeout = 4 * time.Second

// probe fills one pane.
type probe[T any] struct {
	read func(context.Context) (T, error)
	// sql is shown to the user as what is behind the pane.
	sql []string
	// every, when set, lets an answer stand for that long.
	every time.Duration

	last status.Pane[T]
}

// refresh keeps the last good value when the probe fails.
func (p *probe[T]) refresh(ctx context.Context, servers *db.Servers) {
	if !p.last.Stale() && time.Since(p.last.At) < p.every {
		return
	}
	value, err := p.read(ctx)
	switch {
	case err == nil:
		p.last = status.Pane[T]{Value: value, At: time.Now().Round(0)}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		p.last.Error = fmt.Sprintf("no answer within %s", probeTimeout)
	default:
		p.last.Error = servers.Explain(err).Error()
	}
	p.last.SQL = p.sql
}

// panes is every probe. Status runs them under mu, so none needs a lock of its own.
type panes struct {
	mu         sync.Mutex
	postgres   probe[string]
	clickHouse probe[string]
	routes     probe[control.Overview]

	feed   probe[status.Feed]
	marks  probe[status.Marks]
	slots  probe[status.Slots]
	churn  probe[status.Churn]
	trips  probe[status.Trips]
	mirror probe[status.Mirror]
	disk   probe[status.Disk]
	loads  probe[[]status.Load]
}

func (p *panes) init(e *Engine) {
	p.postgres.read, p.clickHouse.read, p.routes.read = e.db.PGVersion, e.db.CHVersion, e.control.Observe
	p.feed, p.marks, p.churn, p.trips, p.disk = e.feedProbe(), e.marksProbe(), e.churnProbe(), e.tripsProbe(), e.diskProbe()
	p.slots, p.mirror, p.loads = e.slotsProbe(), e.mirrorProbe(), e.loadsProbe()
}

// Status looks at everything once. It returns within a few seconds whatever the servers do: a pane
// whose probe fails keeps its last value, with the cause.
func (e *Engine) Status(ctx context.Context) status.Status {
	p := &e.panes
	p.mu.Lock()
	defer p.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var all sync.WaitGroup
	for _, refresh := range []func(context.Context, *db.Servers){
		p.postgres.refresh, p.clickHouse.refresh, p.routes.refresh,
		p.feed.refresh, p.marks.refresh, p.slots.refresh, p.churn.refresh, p.trips.refresh, p.mirror.refresh, p.disk.refresh, p.loads.refresh,
	} {
		all.Go(func() { refresh(ctx, e.db) })
	}
	all.Wait()

	halted := e.store != nil && e.store.Halted()
	s := status.Status{
		At: time.Now().Round(0),
		Store: status.Store{
			Feed: shownFeed(e.config.Feed.Source), MadeUp: e.config.Feed.Source == feedDemo, Adopted: e.adopted(),
			ReadOnly: e.config.ReadOnly, Leader: e.control.Leading(), Scheduler: e.config.Sync.Scheduler,
			Driver: e.config.Mirror.Driver, TearingDown: halted || p.routes.last.Value.TearingDown, DataDir: e.config.DataDir,
		},
		Servers: []status.Server{
			e.serverStatus("postgres", e.config.Postgres.URL == "", e.db.PGAddress(), p.postgres.last),
			e.serverStatus("clickhouse", e.config.ClickHouse.URL == "", e.db.CHAddress(), p.clickHouse.last),
		},
		Routes: routeStatus(p.routes.last, halted),
		Feed:   p.feed.last, Marks: p.marks.last, Slots: p.slots.last, Churn: p.churn.last,
		Trips: p.trips.last, Mirror: p.mirror.last, Disk: p.disk.last, Loads: p.loads.last,
	}
	s.Warnings = warnings(s, e.config.Thresholds.orDefaults(e.config))
	return s
}

// MetricsHandler serves every figure of [Engine.Status] to Prometheus at /metrics, and at /healthz
// answers 503 while there is a warning.
func (e *Engine) MetricsHandler() http.Handler { return metrics.Handler(e.life, e.Status) }

// serverStatus names a full disk, since a server that cannot start for that reason only refuses connections.
func (e *Engine) serverStatus(name string, embedded bool, address string, version status.Pane[string]) status.Server {
	const twoWALSegments = 32 << 20
	if embedded && version.Stale() {
		if free, err := disk.Free(e.config.DataDir); err == nil && free < twoWALSegments {
			version.Error = "the disk of " + e.config.DataDir + " is full. Free some space; nothing committed is lost."
		}
	}
	return status.Server{Name: name, Embedded: embedded, Address: address, Up: !version.Stale(), Version: version.Value, Error: version.Error}
}

// routeStatus never shows a route as running on the word of a probe that has since failed.
func routeStatus(seen status.Pane[control.Overview], halted bool) []status.Route {
	routes := slices.Clone(seen.Value.Routes)
	if routes == nil {
		for _, name := range control.Names {
			routes = append(routes, status.Route{Name: name, Wanted: true})
		}
	}
	for i := range routes {
		switch route := &routes[i]; {
		case halted:
			route.State, route.Wanted, route.Error, route.Detail = status.Stopped, false, "", "the teardown stopped the servers"
		case seen.Stale() && route.Wanted:
			route.State, route.Error, route.Detail = status.Failing, seen.Error, ""
		}
	}
	return routes
}
