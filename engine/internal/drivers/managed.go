package drivers

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/api"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Managed is a mirror that another product runs, and that is controlled through that product's API.
// Its state lives there alone, so nothing is ever resumed behind the back of whoever paused it.
type Managed struct {
	Watched
	API *api.Mirror
	// SlotName, when set, is taken over what the API says.
	SlotName string

	// reported outlasts the mirror, which leaves behind a slot that it did not make.
	reported atomic.Pointer[string]
}

// Route is route 4.
func (m *Managed) Route() control.Route {
	return control.Route{Name: status.RouteMirror, Switch: m, Remote: true}
}

func (m *Managed) read(ctx context.Context) (api.State, error) {
	state, err := m.API.State(ctx)
	if state.Slot != "" {
		m.reported.Store(&state.Slot)
	}
	return state, err
}

// Slot names the mirror's slot. With no word from the API, only a slot that is named after the
// mirror is known to be its own.
func (m *Managed) Slot(ctx context.Context) (string, error) {
	if m.SlotName != "" {
		return m.SlotName, nil
	}
	slots, err := ReadSlots(ctx, m.Servers, nil)
	if slots.Find(m.API.DefaultSlot) != nil || err != nil {
		return m.API.DefaultSlot, err
	}
	_, _ = m.read(ctx) // the route shows a failure, and the slots must stay in view
	switch name := m.reported.Load(); {
	case name == nil:
		return "", nil
	case slots.Find(*name) != nil:
		return *name, nil
	}
	return m.API.DefaultSlot, nil // a slot of the reported name in another database may be anyone's
}

func (m *Managed) describe(state api.State) string {
	if state.Phase == api.Gone {
		return m.API.Name + " does not exist"
	}
	return m.API.Name + " is " + state.Word
}

// Observe implements control.Switch.
func (m *Managed) Observe(ctx context.Context) (control.Observed, error) {
	state, err := m.read(ctx)
	seen := control.Observed{State: status.Stopped, Detail: m.describe(state)}
	switch state.Phase {
	case api.Running, api.Pausing:
		seen.State = status.Running
	case api.Preparing:
		seen.State = status.Starting
	case api.Degraded, api.Failed:
		seen.State, seen.Detail, seen.Error = status.Failing, "", seen.Detail+". Its log there has the cause"
	}
	return seen, err
}

// Start implements control.Switch. It resumes the mirror, and does not wait for a snapshot's end.
func (m *Managed) Start(ctx context.Context) error {
	return m.steer(ctx, api.Resume, func(phase api.Phase) move {
		switch phase {
		case api.Running, api.Preparing, api.Degraded:
			return arrived
		case api.Paused:
			return send
		case api.Pausing:
			return wait
		}
		return refuse
	})
}

// Stop implements control.Switch.
func (m *Managed) Stop(ctx context.Context) error {
	return m.steer(ctx, api.Pause, func(phase api.Phase) move {
		switch phase {
		case api.Running, api.Degraded:
			return send
		case api.Pausing:
			return wait
		case api.Preparing, api.Failed:
			return refuse
		}
		return arrived
	})
}

// Delete returns once the product no longer knows the mirror. The tables stay in ClickHouse.
func (m *Managed) Delete(ctx context.Context) error {
	return m.steer(ctx, api.Delete, func(phase api.Phase) move {
		switch phase {
		case api.Gone:
			return arrived
		case api.Deleting:
			return wait
		}
		return send
	})
}

// move is what to do about a mirror in some phase.
type move int

const (
	arrived move = iota
	send
	wait
	refuse
)

// steer believes only the state that it reads, since a command in the wrong state succeeds and does
// nothing. A command is sent once for each phase in which it is called for.
func (m *Managed) steer(ctx context.Context, command api.Command, next func(api.Phase) move) error {
	var last api.State
	var sentIn api.Phase
	err := m.API.Follow(ctx, func(state api.State) (bool, error) {
		if last = state; state.Slot != "" {
			m.reported.Store(&state.Slot)
		}
		switch next(state.Phase) {
		case arrived:
			return true, nil
		case refuse:
			return false, fmt.Errorf("%s, so it cannot be told to %s. See to it in %s", m.describe(state), command, m.API.Product)
		case send:
			if sentIn != state.Phase {
				sentIn = state.Phase
				return false, m.API.Send(ctx, command)
			}
		}
		return false, nil
	})
	if ctx.Err() != nil && err != nil && last.Word != "" {
		return fmt.Errorf("%s is still %s, and may yet %s. Look again with `citibike-tui status`: %w", m.API.Name, last.Word, command, err)
	}
	return err
}

// RunNow implements control.Switch.
func (*Managed) RunNow(context.Context) error { return ErrOwnPace }

// Probe reads the mirror's pane.
func (m *Managed) Probe(ctx context.Context) (status.Mirror, error) {
	state, err := m.read(ctx)
	if err != nil {
		return status.Mirror{}, err
	}
	tables := status.TablePaused
	switch state.Phase {
	case api.Running, api.Pausing, api.Degraded:
		tables = status.TableStreaming
	case api.Preparing:
		tables = status.TableCopying
	}
	slot, err := m.slot(ctx, nil)
	if err != nil {
		return status.Mirror{}, err
	}
	return m.pane(ctx, tables, slot)
}

func (m *Managed) slot(ctx context.Context, position *string) (*Slot, error) {
	name, err := m.Slot(ctx)
	if err != nil {
		return nil, err
	}
	slots, err := ReadSlots(ctx, m.Servers, position)
	return slots.Find(name), err
}

// Wait returns when the mirror's slot has confirmed what is committed now.
func (m *Managed) Wait(ctx context.Context, _ ...string) error {
	return AwaitPosition(ctx, m.Servers, func(position *string) (bool, error) {
		slot, err := m.slot(ctx, position)
		if err != nil {
			return false, err
		}
		switch state, err := m.read(ctx); {
		case state.Phase == api.Preparing:
			return false, nil
		case slot != nil && slot.Behind == 0 && !slot.Lost:
			return true, nil
		case err != nil:
			return false, err
		case state.Phase != api.Running:
			return false, fmt.Errorf("%s, so changes wait in its slot", m.describe(state))
		case slot == nil || slot.Lost:
			return false, fmt.Errorf("%s has no usable slot in this database. Name it in mirror.slot, or resync the mirror in %s", m.API.Name, m.API.Product)
		}
		return false, nil
	})
}

// Remains says what is left of the mirror, and is empty once it is deleted.
func (m *Managed) Remains(ctx context.Context) (string, error) {
	state, err := m.read(ctx)
	if err != nil || state.Phase == api.Gone {
		return "", err
	}
	return m.describe(state), nil
}

// Deletion shows the request that [Managed.Delete] makes.
func (m *Managed) Deletion() []string { return []string{m.API.Show(api.Delete)} }

// Resync is refused.
func (m *Managed) Resync(context.Context, ...string) error {
	return fmt.Errorf("%s copies its tables itself. Resync it in %s", m.API.Name, m.API.Product)
}
