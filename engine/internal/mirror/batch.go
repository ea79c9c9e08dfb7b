package mirror

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
)

const (
	// batchBytes bounds memory: one batch is filled while another is written.
	batchBytes    = 16 << 20
	tablesAtOnce  = 4
	lagResolution = time.Millisecond
)

// batcher decides when the rows read so far go to ClickHouse.
type batcher struct {
	pending int // bytes
	oldest  time.Time
	// ripe is true when the pending rows include a whole transaction.
	ripe bool
	// saveSoon asks for the ledger with the next batch, and urgent for that batch at once.
	saveSoon, urgent bool
	sent             time.Time
	due              *time.Timer

	flying  *batch
	written chan error // nil while no batch is flying
	saved   sink.Ledger
	lag     float64
}

// batch is what one trip to ClickHouse carries.
type batch struct {
	parts  []part
	ledger *sink.Ledger
	oldest time.Time
	// visible is when the rows could be read.
	visible time.Time
}

type part struct {
	target        *target
	at            sink.Table
	truncateBelow uint64
	block         *convert.Block
}

// A step is one stage of delivering a batch. It runs beside the session, and touches only the batch.
type step func(*session, context.Context, *batch) error

// confirm may run only once ClickHouse has the rows on disk: Postgres discards the WAL behind it.
var delivery = []step{(*session).insert, (*session).confirm}

func (s *session) count(bytes int) {
	if s.pending == 0 {
		s.oldest = s.committed
	}
	s.pending += bytes
}

// sendIfDue sends a first commit at once, and gathers those that follow it for an interval.
func (s *session) sendIfDue(ctx context.Context) error {
	if s.flying != nil || !s.ripe && !s.saveSoon {
		return nil
	}
	if wait := s.Interval - time.Since(s.sent); wait > 0 && !s.urgent {
		s.due.Reset(wait)
		return nil
	}
	return s.send(ctx)
}

// send waits for the batch before, and starts the next.
func (s *session) send(ctx context.Context) error {
	if err := s.await(); err != nil {
		return err
	}
	b, err := s.gather(ctx)
	if err != nil || len(b.parts) == 0 && b.ledger == nil {
		return err
	}
	steps, written := s.steps, make(chan error, 1)
	if steps == nil {
		steps = delivery
	}
	s.flying, s.written = b, written
	s.background.Go(func() {
		var err error
		for i := 0; i < len(steps) && err == nil; i++ {
			err = steps[i](s, ctx, b)
		}
		written <- err
	})
	return nil
}

func (s *session) gather(ctx context.Context) (*batch, error) {
	b := &batch{oldest: s.oldest}
	for t := range s.targets() {
		if t.block == nil && t.truncateBelow == 0 {
			continue
		}
		if t.block != nil {
			if err := s.print(ctx, t); err != nil {
				return nil, err
			}
		}
		if t.Stale == "" {
			b.parts = append(b.parts, part{t, t.at, t.truncateBelow, t.block})
			s.sent = time.Now()
		}
		t.block, t.truncateBelow = nil, 0
	}
	if s.saveSoon {
		if ledger := s.ledger(); !reflect.DeepEqual(ledger, s.saved) {
			b.ledger, s.saved = &ledger, ledger
		}
	}
	s.pending, s.ripe, s.saveSoon, s.urgent = 0, false, false, false
	return b, nil
}

func (s *session) insert(ctx context.Context, b *batch) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(tablesAtOnce)
	for _, p := range b.parts {
		group.Go(func() (err error) {
			if p.truncateBelow != 0 {
				err = s.sink.DeleteBefore(ctx, p.at, p.truncateBelow)
			}
			if err == nil && p.block != nil {
				err = s.sink.Insert(ctx, p.at, p.block)
			}
			if err != nil {
				return fmt.Errorf("write %s: %w", p.at.Name, err)
			}
			return nil
		})
	}
	err := group.Wait()
	b.visible = time.Now()
	return err
}

func (s *session) confirm(ctx context.Context, b *batch) error {
	if b.ledger == nil {
		return nil
	}
	if err := s.sink.WriteLedger(ctx, *b.ledger); err != nil {
		return err
	}
	if b.ledger.Publication != 0 {
		s.stream.Confirm(b.ledger.Position)
	}
	return nil
}

// await waits for the batch that is on its way, if any.
func (s *session) await() error {
	if s.flying == nil {
		return nil
	}
	err := <-s.written
	s.landed(err)
	return err
}

func (s *session) landed(err error) {
	b := s.flying
	s.flying, s.written = nil, nil
	if err != nil || len(b.parts) == 0 {
		return
	}
	var rows int64
	for _, p := range b.parts {
		if p.block != nil {
			rows += int64(p.block.Rows())
			p.target.sinceSample += int64(p.block.Rows())
			p.block.Reset()
			p.target.spare = p.block
		}
	}
	s.lag = b.visible.Sub(b.oldest).Round(lagResolution).Seconds()
	s.run.Tick(rows, b.visible.Sub(s.sent))
}

// settle returns when all that has been read is in ClickHouse, and the ledger says so.
func (s *session) settle(ctx context.Context) error {
	s.saveSoon = true
	if err := s.send(ctx); err != nil {
		return err
	}
	return s.await()
}
