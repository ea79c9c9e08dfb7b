package materialized

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var copySlotSQL = db.PG("drivers/materialized.sql#copy_slot")

// reachLimit is how long ClickHouse may take to make its publication, which is its first act.
const reachLimit = 15 * time.Second

// Observe implements control.Switch.
func (d *Driver) Observe(ctx context.Context) (control.Observed, error) {
	s, err := d.look(ctx)
	seen := control.Observed{State: status.Stopped, Epoch: s.epoch}
	if s.live != nil && s.paused != nil {
		seen.Epoch += " with a new slot" // which ClickHouse makes some time after its start, undoing a pause
	}
	switch {
	case !s.exists:
		seen.Dropped, seen.Detail = true, "ClickHouse has no database "+Database
	case s.paused != nil && s.live == nil:
		seen.Detail = "its slot is set aside, and retains WAL"
	case s.gap() != "":
		seen.State, seen.Error = status.Failing, s.demand().Error()
	case !s.published && time.Since(s.plan.Began) > reachLimit:
		seen.State = status.Failing
		seen.Error = "Postgres has no publication " + s.publication + ". Let ClickHouse reach it at " + d.address() +
			" (mirror.materialized_postgresql.postgres_address), as the tables' owner, and run `citibike-tui resync --all`. ClickHouse's log has the cause"
	case !s.complete():
		seen.State, seen.Detail = status.Starting, "ClickHouse is copying the tables"
	default:
		seen.State, seen.Detail = status.Running, "run by ClickHouse"
	}
	return seen, err
}

func (s sight) demand() error { return fmt.Errorf("%s, so %w", s.gap(), mirror.ErrNeedsResync) }

// Start implements control.Switch. It copies every table afresh where the list of tables has changed.
func (d *Driver) Start(ctx context.Context) error {
	s, err := d.look(ctx)
	if err != nil {
		return err
	}
	tables, err := d.carried(ctx)
	if err != nil {
		return err
	}
	same := slices.EqualFunc(tables, s.plan.Tables, func(a, b *source.Table) bool { return a.String() == b.String() })
	switch {
	// Both slots exist after ClickHouse, restarted during a pause, has made a new one and copied old rows over new.
	case !s.exists, !same, !s.complete() && s.gap() != "", s.live != nil && s.paused != nil:
		return d.build(ctx, s, tables)
	case s.paused != nil && !s.paused.Lost:
		return d.moveSlot(ctx, s.paused.Name, s.slot)
	}
	return nil
}

// Stop implements control.Switch. A first copy that is under way goes on to its end.
func (d *Driver) Stop(ctx context.Context) error {
	var p postgresSide
	err := pace.Until(ctx, drivers.PollEvery, func() (_ bool, err error) {
		var s sight
		if s, err = d.look(ctx); err != nil {
			return false, err
		}
		p = s.postgresSide
		// A database that has just been made is about to make its slot.
		return !s.exists || p.live != nil || p.paused != nil || time.Since(s.plan.Began) > reachLimit, nil
	})
	switch {
	case err != nil || p.live == nil || p.live.Lost:
		return err
	case p.paused != nil:
		return d.dropSlot(ctx, p.slot) // the older one has every change
	}
	return d.moveSlot(ctx, p.slot, p.slot+pausedSuffix)
}

// RunNow implements control.Switch.
func (*Driver) RunNow(context.Context) error { return drivers.ErrOwnPace }

// moveSlot loses nothing: what ClickHouse reads between its two steps is only read again.
func (d *Driver) moveSlot(ctx context.Context, from, to string) error {
	err := whenFree(ctx, func() error {
		_, err := d.Servers.PG.Exec(ctx, copySlotSQL, from, to)
		return err
	})
	if err != nil {
		return fmt.Errorf("move slot %s to %s: %w", from, to, err)
	}
	return d.dropSlot(ctx, from)
}

func (d *Driver) dropSlot(ctx context.Context, name string) error {
	return whenFree(ctx, func() error { return source.DropSlot(ctx, d.Servers.PG, name) })
}

// whenFree repeats a call while its slot is still being made, or is held for one of ClickHouse's reads.
func whenFree(ctx context.Context, call func() error) error {
	const inUse, unfinished = "55006", "0A000"
	var last error
	err := pace.Until(ctx, drivers.PollEvery, func() (bool, error) {
		last = call()
		busy, ok := errors.AsType[*pgconn.PgError](last)
		return !ok || busy.Code != inUse && busy.Code != unfinished, nil
	})
	return errors.Join(err, last)
}
