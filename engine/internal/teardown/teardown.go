// Package teardown takes a pipeline apart in the one order that strands nothing: the writers stop,
// the mirror delivers and is deleted, its slot goes, and only then the servers.
//
// No progress is stored. Each line of the checklist is a probe, so a step done from psql ticks it, a
// thing that comes back unticks it, and an interrupted teardown goes on where it was. Only what each
// probe last saw is kept, to be shown once its server has gone.
package teardown

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const (
	probeTimeout = 10 * time.Second
	// settleTimeout is how long a probe may take to agree with a step that has succeeded.
	settleTimeout = 15 * time.Second
)

// ErrOrder is wrapped by the error for a step that is not the next.
var ErrOrder = errors.New("steps run in order")

// line is one line of the checklist, with how to see it and how to do it.
type line struct {
	status.Step
	probe func(context.Context) (sighting, error)
	run   func(context.Context) error
	// momentary is for a line that other writers can untick right after its step.
	momentary bool
	// expendable is for a line that may be skipped when its server does not answer.
	expendable bool
}

// Checklist probes every line.
func (p *Pipeline) Checklist(ctx context.Context) status.Checklist {
	slots := p.slots(ctx)
	lines := p.lines(slots)
	list := status.Checklist{Steps: make([]status.Step, len(lines)), OtherSlots: slots.others}
	var all sync.WaitGroup
	for i, l := range lines {
		all.Go(func() { list.Steps[i] = p.look(ctx, l) })
	}
	all.Wait()
	p.Memory.save()
	return list
}

func (p *Pipeline) look(ctx context.Context, l line) status.Step {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	now, err := l.probe(ctx)
	if unseen, ok := errors.AsType[drivers.Unseen](err); ok {
		now, err = sighting{State: status.StepManual, Detail: string(unseen)}, nil
	}
	if err == nil {
		now.At = time.Now().Round(0)
		p.Memory.remember(l.ID, now)
	}
	return judge(l, now, p.Servers.Explain(err), p.Memory.recall(l.ID), p.SkipDelivery)
}

// judge decides a line from its probe's answer or, when its server has gone, from the last sighting.
func judge(l line, now sighting, err error, last sighting, skip bool) status.Step {
	step := l.Step
	gone := db.Classify(err) == db.Unreachable || errors.Is(err, context.DeadlineExceeded)
	switch {
	case err == nil:
		step.State, step.Detail = now.State, now.Detail
	case gone && (last.State == status.StepDone || last.State == status.StepSkipped):
		step.State, step.Detail, step.LastSeen = last.State, last.Detail, last.At
	case gone && last.State != "":
		step.State, step.Detail, step.LastSeen = status.StepUnknown, "its server does not answer; before that: "+last.Detail, last.At
	default:
		step.State, step.Detail = status.StepUnknown, err.Error()
	}
	step.Skippable = step.Skippable || (l.expendable && step.State == status.StepUnknown)
	if skip && step.Skippable && !step.Settled() {
		step.State = status.StepSkipped
	}
	return step
}

// Step runs one step, which must be the next. One that is already done is left alone.
func (p *Pipeline) Step(ctx context.Context, id string) error {
	list := p.Checklist(ctx)
	i := slices.IndexFunc(list.Steps, func(s status.Step) bool { return s.ID == id })
	if i < 0 {
		return fmt.Errorf("the checklist has no step %q", id)
	}
	if list.Steps[i].Settled() {
		return nil
	}
	if next, _ := list.Next(); next.ID != id {
		return fmt.Errorf("%w: %q comes first (%s)", ErrOrder, next.Title, next.Detail)
	}
	return p.run(ctx, p.lines(p.slots(ctx))[i])
}

// All runs every step that is left, and stops at the first that fails.
func (p *Pipeline) All(ctx context.Context) error {
	if err := p.hold(ctx); err != nil {
		return err
	}
	defer p.Memory.save()
	for _, l := range p.lines(p.slots(ctx)) {
		if p.look(ctx, l).Settled() {
			continue
		}
		if err := p.run(ctx, l); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) run(ctx context.Context, l line) error {
	err := p.hold(ctx)
	if err == nil && l.Stage == stageServices {
		p.Checklist(ctx) // the last sight of the earlier lines
	}
	if err == nil {
		p.Log.Info("teardown", "step", l.Title)
		err = l.run(ctx)
	}
	if err == nil && !l.momentary {
		err = p.awaitTick(ctx, l)
	}
	if l.expendable && db.Classify(err) == db.Unreachable {
		err = fmt.Errorf("%w. If that server has gone for good, skip this step (--skip-delivery)", err)
	}
	if err != nil {
		return fmt.Errorf("teardown step %q: %w", l.Title, err)
	}
	return nil
}

func (p *Pipeline) awaitTick(ctx context.Context, l line) error {
	for deadline := time.Now().Add(settleTimeout); ; {
		step := p.look(ctx, l)
		if step.Settled() {
			return nil
		}
		if time.Now().After(deadline) {
			return errors.New("it ran, but " + step.Detail)
		}
		if err := pace.Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// hold stores that a teardown has begun, so that no restart undoes it. With Postgres gone there is
// nothing left to hold.
func (p *Pipeline) hold(ctx context.Context) error {
	if err := p.Control.BeginTeardown(ctx); db.Classify(err) != db.Unreachable {
		return err
	}
	return nil
}
