package engine

import (
	"context"
	"errors"

	"github.com/citibike-tui/citibike-tui/engine/internal/teardown"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// TeardownOptions shapes the checklist.
type TeardownOptions struct {
	// SkipDelivery goes on although committed changes have not reached ClickHouse, or ClickHouse does
	// not answer.
	SkipDelivery bool
	// DeleteData adds a last step, which deletes what the embedded servers stored. It does nothing to
	// the user's own servers.
	DeleteData bool
}

func (e *Engine) teardown(options TeardownOptions) *teardown.Pipeline {
	return &teardown.Pipeline{
		Servers: e.db, Control: e.control, Mirror: e.mirror.driver, Deliver: e.deliver, Log: e.log, Memory: &e.sightings,
		Ours: e.ours(), Cron: e.usesCron(), Store: e.store, Borrowed: e.ownsStore() && e.options.Role != Serve,
		OwnPostgres: e.config.Postgres.URL != "", OwnClickHouse: e.config.ClickHouse.URL != "",
		SkipDelivery: options.SkipDelivery, DeleteData: options.DeleteData && e.store != nil,
	}
}

// deliver starts a mirror that was stopped, without ending the teardown.
func (e *Engine) deliver(ctx context.Context) error {
	e.run(status.RouteMirror)
	state, err := e.control.State(ctx, status.RouteMirror)
	if err == nil && state.State == status.Stopped {
		err = e.control.StartWithinTeardown(ctx, status.RouteMirror)
	}
	if err != nil {
		return err
	}
	return e.awaitMirror(ctx)
}

// Checklist probes every line of the teardown. It changes nothing on the servers.
func (e *Engine) Checklist(ctx context.Context, options TeardownOptions) status.Checklist {
	return e.teardown(options).Checklist(ctx)
}

// Teardown runs every step that is left, in order, and asks for no confirmation. From then on nothing
// is started or restarted, until [Engine.Start] builds the pipeline again.
func (e *Engine) Teardown(ctx context.Context, options TeardownOptions) error {
	return e.tearDown(options, func(p *teardown.Pipeline) error { return p.All(ctx) })
}

// TeardownStep runs one step of the checklist, and refuses any but the next.
func (e *Engine) TeardownStep(ctx context.Context, id string, options TeardownOptions) error {
	return e.tearDown(options, func(p *teardown.Pipeline) error { return p.Step(ctx, id) })
}

// DropSlot drops a replication slot that is not the mirror's, and that nothing reads.
func (e *Engine) DropSlot(ctx context.Context, name string) error {
	return e.tearDown(TeardownOptions{}, func(p *teardown.Pipeline) error { return p.DropSlot(ctx, name) })
}

func (e *Engine) tearDown(options TeardownOptions, do func(*teardown.Pipeline) error) error {
	if err := e.writable(); err != nil {
		return err
	}
	err := e.db.Explain(do(e.teardown(options)))
	if errors.Is(err, teardown.ErrOrder) {
		return invalidError{err}
	}
	return err
}
