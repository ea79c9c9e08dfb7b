package mirror

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

// order is one table that a job copies. The job reaches table only through [session.call].
type order struct {
	table   *table
	copy    sink.Copy
	request string
	// needsIdentity is true when the last copy was lost for want of REPLICA IDENTITY FULL.
	needsIdentity bool
}

// startJob copies tables in the background, under one snapshot. The first job's snapshot is the slot's own.
func (s *session) startJob(orders []*order) {
	s.copying, s.saveSoon = true, true
	for _, o := range orders {
		o.table.ordered = true
		o.needsIdentity = o.table.live != nil && o.table.live.NeedsIdentity
		s.run.Log.Info("copying a table", "table", o.copy.Source.String(), "why", o.table.report.Copying)
	}
	first := s.stream == nil
	s.background.Go(func() {
		err := s.runJob(s.life, orders, first)
		s.call(func(ctx context.Context) error { return s.endJob(ctx, orders, err) })
	})
}

// endJob gives up the copies that the job did not finish, and orders the next.
func (s *session) endJob(ctx context.Context, orders []*order, err error) error {
	if s.copying = false; err != nil && s.stream == nil {
		return err
	}
	for _, o := range orders {
		t := o.table
		if !t.ordered || t.next != nil && t.next.snapshot != 0 {
			continue
		}
		if err != nil {
			s.fail(t, err)
		}
		if err := s.discard(ctx, t); err != nil {
			return err
		}
	}
	return s.review(ctx)
}

func (s *session) runJob(ctx context.Context, orders []*order, first bool) error {
	var ready []*order
	for _, o := range orders {
		if err := s.prepare(ctx, o); err != nil {
			s.call(func(context.Context) error { s.fail(o.table, err); return nil })
		} else {
			ready = append(ready, o)
		}
	}
	if len(ready) == 0 && !first {
		return nil
	}
	snapshot, err := s.takeSnapshot(ctx, ready, first)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	for _, o := range ready {
		if err := s.copyRows(ctx, snapshot, o); err != nil {
			// The snapshot is spent. The tables after this one are not to blame, and go into the next job.
			s.call(func(ctx context.Context) error {
				s.fail(o.table, fmt.Errorf("copy %s: %w", o.copy.Source, err))
				return s.discard(ctx, o.table)
			})
			break
		}
	}
	return nil
}

// prepare publishes the table and makes its staging table.
func (s *session) prepare(ctx context.Context, o *order) (err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	c, pg := &o.copy, s.Servers.PG
	switch err := s.setIdentity(ctx, c.Source); {
	case db.Classify(err) == db.Denied && o.needsIdentity:
		return fmt.Errorf("an update of %s left a long value out. %s. This role may not: %w", c.Source, c.Source.IdentityAdvice(), err)
	case err != nil && db.Classify(err) != db.Denied:
		return err
	}
	if c.Source, err = c.Source.Reread(ctx, pg); err != nil {
		return err
	}
	if err := c.Source.Refusal(); err != nil {
		return err
	}
	if err := c.Source.Publish(ctx, pg); err != nil {
		return err
	}
	if c.Source, err = c.Source.Reread(ctx, pg); err != nil {
		return err
	}
	if c.Sample, err = c.Source.Sample(ctx, pg); err != nil {
		return err
	}
	c.ID = strings.ToLower(rand.Text()[:12])
	return s.sink.Create(ctx, c)
}

// takeSnapshot first has the stream feed the staging tables, so that no change falls between the two.
func (s *session) takeSnapshot(ctx context.Context, orders []*order, first bool) (*source.Snapshot, error) {
	from, err := source.Written(ctx, s.Servers.PG)
	if err != nil {
		return nil, err
	}
	attached := s.call(func(context.Context) error {
		for _, o := range orders {
			o.copy.From = from
			o.table.next = newTarget(o.copy, o.copy.Staging())
			o.table.next.request = o.request
		}
		s.rebind()
		return nil
	})
	if !attached {
		return nil, context.Canceled
	}
	if !first {
		return source.ExactSnapshot(ctx, s.Servers)
	}
	snapshot, err := source.CreateSlot(ctx, s.Servers)
	if err != nil {
		return nil, err
	}
	if !s.call(func(ctx context.Context) error { return s.openStream(ctx, sink.Checkpoint{Position: snapshot.LSN}) }) {
		snapshot.Close()
		return nil, context.Canceled
	}
	return snapshot, nil
}

func (s *session) copyRows(ctx context.Context, snapshot *source.Snapshot, o *order) error {
	seen, err := snapshot.Reread(ctx, o.copy.Source)
	if err != nil {
		return err
	}
	if drift := source.Follow(o.copy.Source, seen); drift.Rebuild != "" || len(drift.Added) > 0 {
		return errors.New("it changed as its copy began")
	}
	var clamped atomic.Int64
	insert := func(ctx context.Context, r *source.Range) error {
		err := s.sink.InsertRange(ctx, o.copy.Staging(), r, func(b *convert.Block) { clamped.Add(b.Clamped()) })
		if err == nil {
			s.call(func(context.Context) error { o.table.report.Copied = min(o.table.report.Copied+r.Share, 1); return nil })
		}
		return err
	}
	if err := s.sink.Fill(ctx, o.copy.Staging(), func() error { return snapshot.Scan(ctx, seen, o.copy.Fields(), insert) }); err != nil {
		return err
	}
	s.call(func(context.Context) error {
		o.table.next.snapshot = snapshot.LSN
		o.table.next.Clamped += clamped.Load()
		return nil
	})
	return nil
}
