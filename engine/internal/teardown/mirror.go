package teardown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/slots"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var dropSlotSQL = db.PG("teardown/teardown.sql#drop_slot")

// confirmGrace is how long a running mirror gets to confirm what it has already delivered.
const confirmGrace = 3 * time.Second

// pauseTimeout is how long a mirror gets to stop before it is deleted anyway.
const pauseTimeout = 30 * time.Second

// reporter is a [Mirror] whose slot's position does not tell what it has delivered.
type reporter interface {
	Delivered(ctx context.Context) (bool, error)
}

// slotView is the server's slots, ours apart from the rest.
type slotView struct {
	// name is that of the mirror's slot, listed or not. It is empty when the driver cannot tell.
	name   string
	ours   *status.Slot
	others []status.Slot
	err    error
}

func (p *Pipeline) slots(ctx context.Context) (view slotView) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	view.others = []status.Slot{}
	name, nameErr := p.Mirror.Slot(ctx)
	all, err := new(slots.Watcher).Read(ctx, p.Servers.PG, name)
	view.name, view.err = name, cmp.Or(err, nameErr)
	for _, slot := range all.Slots {
		if slot.Ours {
			view.ours = &slot
		} else {
			view.others = append(view.others, slot)
		}
	}
	return view
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func (p *Pipeline) deliveryLine(view slotView) line {
	return line{
		Step: status.Step{
			ID: "delivered", Stage: stageDelivery, Title: "The mirror has delivered what was committed", Skippable: true,
			Executes: []string{"run the mirror until ClickHouse has all that is committed now"},
		},
		probe: func(ctx context.Context) (sighting, error) {
			remains, err := p.Mirror.Remains(ctx)
			_, unseen := errors.AsType[drivers.Unseen](err)
			switch {
			case view.err != nil || err != nil && !unseen:
				return sighting{}, cmp.Or(view.err, err)
			case remains == "" && !unseen:
				return done("no mirror is left to deliver anything")
			case view.name == "":
				return sighting{}, drivers.Unseen("no slot is known to be the mirror's, so this cannot be seen. Name its slot in mirror.slot")
			}
			if own, ok := p.Mirror.(reporter); ok {
				if delivered, err := own.Delivered(ctx); err != nil {
					return sighting{}, err
				} else if !delivered {
					return todo("changes wait in its slot")
				}
				return done("no change waits in its slot")
			}
			switch behind, err := slots.Behind(ctx, p.Servers.PG, view.name, confirmGrace); {
			case errors.Is(err, slots.ErrNoSlot):
				return done("it has no slot, so nothing waits")
			case err != nil:
				return sighting{}, err
			case behind > 0 || (view.ours != nil && view.ours.WALStatus == "lost"):
				return todo(size(behind) + " of WAL is not confirmed")
			default:
				return done("its slot has confirmed all WAL")
			}
		},
		run: func(ctx context.Context) error {
			if err := p.pinSchedulers(ctx); err != nil {
				return err
			}
			if err := p.Deliver(ctx); err != nil {
				return fmt.Errorf("%w. To go on without those changes, skip this step (--skip-delivery)", err)
			}
			return nil
		},
		momentary: true,
	}
}

func (p *Pipeline) mirrorLine() line {
	return line{
		Step: status.Step{
			ID: "mirror", Stage: stageMirror, Title: "The mirror is deleted", Confirm: "delete mirror",
			Executes: append(p.stopping(status.RouteMirror), p.Mirror.Deletion()...),
		},
		probe: func(ctx context.Context) (sighting, error) {
			view := p.slots(ctx)
			switch remains, err := p.Mirror.Remains(ctx); {
			case err != nil:
				return sighting{}, err
			case remains != "":
				return todo(remains)
			case view.ours != nil && view.ours.Active:
				return todo("slot " + view.name + " is being read")
			default:
				return done("nothing is left of it that could run")
			}
		},
		run: func(ctx context.Context) error {
			if err := p.pinSchedulers(ctx); err != nil {
				return err
			}
			// A driver that cannot be paused can still be deleted, and the probe has the last word.
			pausing, cancel := context.WithTimeout(ctx, pauseTimeout)
			defer cancel()
			if err := p.Control.Set(pausing, status.RouteMirror, false); err != nil {
				p.Log.Warn("the mirror did not stop before its deletion", "error", err)
			}
			return errors.Join(p.pin(ctx, status.RouteMirror), p.Mirror.Delete(ctx))
		},
		expendable: true,
	}
}

func (p *Pipeline) slotLine(view slotView) line {
	step := status.Step{ID: "slot", Stage: stageSlot, Title: "The mirror's slot is gone"}
	if view.name != "" {
		step.Confirm, step.Executes = view.name, []string{db.RenderPG(dropSlotSQL, view.name)}
	}
	return line{
		Step: step,
		probe: func(ctx context.Context) (sighting, error) {
			switch now := p.slots(ctx); {
			case now.err != nil:
				return sighting{}, now.err
			case now.ours != nil:
				return todo(fmt.Sprintf("slot %s retains %s of WAL", now.name, size(now.ours.RetainedBytes)))
			case now.name == "" && len(now.others) > 0:
				return sighting{State: status.StepManual, Detail: "no slot is known to be the mirror's. If one of the other slots is, drop it by name"}, nil
			default:
				return done("pg_replication_slots does not list it")
			}
		},
		run: func(ctx context.Context) error {
			if err := errors.Join(p.pinSchedulers(ctx), p.pin(ctx, status.RouteMirror, status.RoutePushdown)); err != nil {
				return err
			}
			// Only the slot that the user was shown is dropped.
			if view.name == "" {
				return view.err
			}
			return source.DropSlot(ctx, p.Servers.PG, view.name)
		},
	}
}

// DropSlot drops a slot that is not the mirror's, provided that nothing reads it.
func (p *Pipeline) DropSlot(ctx context.Context, name string) error {
	view := p.slots(ctx)
	i := slices.IndexFunc(view.others, func(s status.Slot) bool { return s.Name == name })
	switch {
	case view.ours != nil && name == view.name:
		return fmt.Errorf("%w: slot %s is the mirror's, and the checklist drops it once the mirror is deleted", ErrOrder, name)
	case i < 0:
		return cmp.Or(view.err, fmt.Errorf("there is no slot %q. `citibike-tui status` lists the slots", name))
	case view.others[i].Active:
		return fmt.Errorf("something reads slot %s. Stop that first", name)
	}
	return source.DropSlot(ctx, p.Servers.PG, name)
}
