package teardown

import (
	"context"
	"log/slog"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/cron"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/feed"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const (
	stageSchedulers = iota + 1
	stageDelivery
	stageMirror
	stageSlot
	stageServices
)

// Mirror is what a teardown needs of route 4's driver.
type Mirror interface {
	// Slot names the mirror's slot, and is empty when that is not known.
	Slot(ctx context.Context) (string, error)
	// Remains says what is left of the mirror, its slot aside, and is empty once it is deleted.
	Remains(ctx context.Context) (string, error)
	// Deletion shows what Delete executes.
	Deletion() []string
	Delete(ctx context.Context) error
}

// Pipeline is a deployment to tear down.
type Pipeline struct {
	Servers *db.Servers
	Control *control.Control
	Mirror  Mirror
	// Deliver runs the mirror if nothing else does, until ClickHouse has all that is committed.
	Deliver func(ctx context.Context) error
	Log     *slog.Logger
	Memory  *Memory

	// Ours is false on an adopted deployment, whose views and jobs are stopped but never removed.
	Ours bool
	// Cron is true when routes 2 and 3 are pg_cron jobs.
	Cron bool
	// Store is nil when neither server is embedded.
	Store *local.Store
	// Borrowed is true when the embedded servers run only for this command.
	Borrowed                   bool
	OwnPostgres, OwnClickHouse bool

	SkipDelivery bool
	DeleteData   bool
}

func (p *Pipeline) lines(slots slotView) []line {
	lines := []line{
		p.schedulerLine(status.RouteSync, cron.Sync),
		p.schedulerLine(status.RouteTrips, cron.Trips),
		p.viewLine(feed.StatusView),
		p.viewLine(feed.StationsView),
		p.deliveryLine(slots),
		p.mirrorLine(),
		p.slotLine(slots),
		p.servicesLine(),
	}
	if p.DeleteData {
		lines = append(lines, p.dataLine())
	}
	return lines
}

// pin stores that the routes are to stay stopped. A line can tick only because no engine runs just
// now, and a later step must not leave such a route to come back with the next one.
func (p *Pipeline) pin(ctx context.Context, routes ...string) error {
	for _, route := range routes {
		if err := p.Control.WishStopped(ctx, route); err != nil {
			return err
		}
	}
	return nil
}
