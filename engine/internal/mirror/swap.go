package mirror

import (
	"context"
	"fmt"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
)

// swapFinished puts each staging table in place that is copied, and that the stream has brought up to its snapshot.
func (s *session) swapFinished(ctx context.Context) error {
	for _, t := range s.tables {
		if t.next != nil && t.next.snapshot != 0 && s.checkpoint.Position >= t.next.snapshot {
			if err := s.swap(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) swap(ctx context.Context, t *table) error {
	// A rewrite during the copy can hide rows from the snapshot, so the catalog gets a last look.
	if err := s.review(ctx); err != nil {
		return err
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	c := t.next
	if c.Stale != "" {
		s.fail(t, fmt.Errorf("%s changed during its copy: %s", c.Source, c.Stale))
		return s.discard(ctx, t)
	}
	if err := s.sink.Swap(ctx, &c.Copy); err != nil {
		return fmt.Errorf("put the copy of %s in place: %w", c.Source, err)
	}
	if err := s.endResync(ctx, c); err != nil {
		return err
	}
	c.at, c.inspected = c.Live(), true
	t.live, t.next, t.ordered, t.failures = c, nil, false, 0
	s.rebind()
	s.run.Log.Info("copied a table", "table", c.Source.String())
	// The report stays at copying until a review has found no further request.
	if err := s.review(ctx); err != nil {
		return err
	}
	s.dropLater(c.Staging())
	return s.announce(ctx)
}

// discard gives up a copy that is being built.
func (s *session) discard(ctx context.Context, t *table) error {
	if t.ordered = false; t.next == nil {
		return nil
	}
	staging := t.next.at
	t.next = nil
	s.rebind()
	err := s.settle(ctx)
	s.dropLater(staging)
	return err
}

// dropLater does not hold up the stream, since a drop waits for the queries that still read the table.
func (s *session) dropLater(staging sink.Table) {
	s.chore(new(table), func(ctx context.Context) error { return s.sink.Drop(ctx, staging) })
}
