package materialized

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var pendingSQL = db.PG("drivers/materialized.sql#pending")

// Delivered reports whether no change that is committed now waits in the slot.
func (d *Driver) Delivered(ctx context.Context) (bool, error) {
	position, err := source.Flushed(ctx, d.Servers.PG)
	if err != nil {
		return false, err
	}
	return d.delivered(ctx, position.String())
}

func (d *Driver) delivered(ctx context.Context, position string) (bool, error) {
	p, err := d.lookAtPostgres(ctx)
	slot := p.paused
	if slot == nil {
		slot = p.live
	}
	if err != nil || slot == nil || slot.Lost || p.copying || !p.published {
		return false, err
	}
	var pending bool
	err = whenFree(ctx, func() error {
		return d.Servers.PG.QueryRow(ctx, pendingSQL, slot.Name, position, p.publication).Scan(&pending)
	})
	return !pending, err
}

// Wait returns when everything committed so far can be read in ClickHouse. It then fails if one of
// the named tables, or else any, is not mirrored.
func (d *Driver) Wait(ctx context.Context, tables ...string) error {
	// A wanted route reads as stopped until the leader that this call's process has started takes it up.
	const leaderGrace = 10 * time.Second
	routes, began := control.New(d.Servers, nil, d.Route()), time.Now()
	err := drivers.AwaitPosition(ctx, d.Servers, func(position *string) (bool, error) {
		s, err := d.look(ctx)
		if err != nil {
			return false, err
		}
		if s.complete() && s.gap() != "" {
			return false, s.demand()
		}
		switch route, err := routes.State(ctx, status.RouteMirror); {
		case err != nil:
			return false, err
		case route.State == status.Failing:
			return false, errors.New("the mirror is failing: " + route.Error)
		case route.State == status.Stopped && (!route.Wanted || time.Since(began) > leaderGrace):
			return false, mirror.ErrStopped
		case route.State == status.Stopped, !s.complete():
			return false, nil
		}
		return d.delivered(ctx, *position)
	})
	if err != nil {
		return err
	}
	return d.stoppedAmong(ctx, tables)
}

func (d *Driver) stoppedAmong(ctx context.Context, names []string) error {
	wanted, err := d.Wanted(ctx)
	if err == nil {
		wanted, err = mirror.Choose(wanted, names)
	}
	if err != nil {
		return err
	}
	s, err := d.look(ctx)
	for _, w := range wanted {
		if table := s.judge(w); table.State == status.TableStopped {
			err = errors.Join(err, fmt.Errorf("%w: %s", mirror.ErrTableStopped, table.Error))
		}
	}
	return err
}
