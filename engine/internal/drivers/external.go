package drivers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// External is a mirror that something else runs and controls.
type External struct {
	Watched
	// SlotName is empty unless the user has named the mirror's slot. Any logical slot of the database
	// may then be the mirror's: all are watched, and none is claimed.
	SlotName string
}

// Route is route 4.
func (x *External) Route() control.Route {
	return control.Route{Name: status.RouteMirror, Switch: x, Remote: true}
}

// Slot names the mirror's slot, and is empty unless the user has named it.
func (x *External) Slot(context.Context) (string, error) { return x.SlotName, nil }

// candidates are the slots that may be the mirror's.
func (x *External) candidates(ctx context.Context, position *string) (Slots, error) {
	slots, err := ReadSlots(ctx, x.Servers, position)
	return slices.DeleteFunc(slots, func(s Slot) bool { return x.SlotName != "" && s.Name != x.SlotName }), err
}

func (slots Slots) active() Slots {
	return slices.DeleteFunc(slices.Clone(slots), func(s Slot) bool { return !s.Active })
}

func (slots Slots) String() string {
	names := make([]string, len(slots))
	for i, s := range slots {
		names[i] = s.Name
	}
	return "slot " + strings.Join(names, " or ")
}

// Observe implements control.Switch. All that can be seen of the mirror is whether its slot is read.
func (x *External) Observe(ctx context.Context) (control.Observed, error) {
	slots, err := x.candidates(ctx, nil)
	seen := control.Observed{State: status.Stopped}
	switch read := slots.active(); {
	case len(slots) == 0:
		seen.Detail = strings.TrimSpace("this database has no logical slot " + x.SlotName)
	case len(read) == 0:
		seen.Detail = "nothing reads " + slots.String()
	case x.SlotName == "":
		seen.State, seen.Detail = status.Running, "presumed, since "+read.String()+" is being read"
	default:
		seen.State, seen.Detail = status.Running, read.String()+" is being read"
	}
	return seen, err
}

// Start implements control.Switch. It succeeds only if the mirror runs already.
func (x *External) Start(ctx context.Context) error { return x.expect(ctx, status.Running, "Start") }

// Stop implements control.Switch. It succeeds only if the mirror is stopped already.
func (x *External) Stop(ctx context.Context) error { return x.expect(ctx, status.Stopped, "Pause") }

func (x *External) expect(ctx context.Context, state status.State, verb string) error {
	seen, err := x.Observe(ctx)
	if err != nil || seen.State == state {
		return err
	}
	return fmt.Errorf("the external mirror is %s (%s), and is only watched. %s it where it runs, or set mirror.driver to peerdb or clickpipes to control it from here",
		seen.State, seen.Detail, verb)
}

// RunNow implements control.Switch.
func (*External) RunNow(context.Context) error { return ErrOwnPace }

// Probe reads the mirror's pane.
func (x *External) Probe(ctx context.Context) (status.Mirror, error) {
	slots, err := x.candidates(ctx, nil)
	if err != nil {
		return status.Mirror{}, err
	}
	state := status.TablePaused
	if len(slots.active()) > 0 {
		state = status.TableStreaming
	}
	return x.pane(ctx, state, slots.Find(x.SlotName))
}

// Wait returns when the mirror's slot has confirmed what is committed now.
func (x *External) Wait(ctx context.Context, _ ...string) error {
	return AwaitPosition(ctx, x.Servers, func(position *string) (bool, error) {
		slots, err := x.candidates(ctx, position)
		switch {
		case err != nil:
			return false, err
		case len(slots) > 1:
			return false, Unseen("what the external mirror has delivered cannot be seen, since it may read " + slots.String() + ". Name its slot in mirror.slot")
		case len(slots) == 1 && (slots[0].Active || slots[0].Behind == 0 && !slots[0].Lost):
			return slots[0].Behind == 0, nil
		}
		return false, x.Start(ctx)
	})
}

// Remains says what is left of the mirror. From here, a paused one looks the same as a deleted one.
func (x *External) Remains(ctx context.Context) (string, error) {
	slots, err := x.candidates(ctx, nil)
	switch read := slots.active(); {
	case err != nil:
		return "", err
	case len(read) > 0 && x.SlotName != "":
		return read.String() + " is being read: delete the mirror where it runs", nil
	case len(read) > 0:
		return "", Unseen(read.String() + " is being read, perhaps by the mirror: delete the mirror where it runs")
	case len(slots) > 0:
		return "", Unseen("nothing reads " + slots.String() + ": check where the mirror runs that it is deleted and not paused, since that cannot be seen from here")
	}
	return "", nil
}

// Deletion is empty, since [External.Delete] executes nothing.
func (*External) Deletion() []string { return nil }

// Delete fails while the mirror is known to run.
func (x *External) Delete(ctx context.Context) error {
	remains, err := x.Remains(ctx)
	if _, unseen := errors.AsType[Unseen](err); unseen {
		return nil
	} else if err != nil || remains == "" {
		return err
	}
	return errors.New(remains + ", then run the teardown again")
}

// Resync is refused.
func (*External) Resync(context.Context, ...string) error {
	return errors.New("the external mirror is only watched. Resync it where it runs")
}
