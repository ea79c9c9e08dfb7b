package mirror

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

const (
	// saveEvery bounds how often the ledger is written and the slot confirmed, unless someone waits.
	saveEvery   = time.Second
	reviewEvery = 5 * time.Second
	drainTime   = 3 * time.Second
)

// session is one unbroken reading of the slot. Any error ends it, and the next starts from the ledger.
type session struct {
	*Mirror
	sink *sink.Sink
	run  *control.Run

	publication uint32
	stream      *wal.Stream // nil until the slot exists
	tables      map[string]*table
	decoder
	batcher

	copying  bool
	reviewed time.Time
	remark   string
	strays   []string
	// calls carries work from the background to the session's goroutine.
	calls      chan func(context.Context) error
	life       context.Context
	background sync.WaitGroup
	printer    *pgx.Conn
}

func newSession(m *Mirror, out *sink.Sink, run *control.Run) *session {
	s := &session{Mirror: m, sink: out, run: run, tables: map[string]*table{}, calls: make(chan func(context.Context) error)}
	s.relations = map[uint32]*relation{}
	s.due = time.NewTimer(0)
	return s
}

// serve outlives stop by a moment, to deliver and confirm what it has read.
func (s *session) serve(stop context.Context) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer context.AfterFunc(stop, func() { time.AfterFunc(drainTime, cancel) })()
	s.life = ctx
	defer s.close(cancel)
	if err := s.resume(ctx); err != nil {
		return err
	}
	tick := time.NewTicker(saveEvery)
	defer tick.Stop()
	for stop.Err() == nil {
		if err := s.next(ctx, stop.Done(), tick.C); err != nil {
			return err
		}
	}
	return s.settle(ctx)
}

func (s *session) next(ctx context.Context, stop <-chan struct{}, tick <-chan time.Time) (err error) {
	var chunks <-chan wal.Chunk
	if s.stream != nil {
		chunks = s.stream.Chunks()
	}
	select {
	case <-stop:
	case chunk, open := <-chunks:
		if !open {
			return s.stream.Err()
		}
		err = s.decode(ctx, chunk)
		s.stream.Recycle(chunk)
	case err = <-s.written:
		s.landed(err)
	case call := <-s.calls:
		err = call(ctx)
	case <-s.due.C:
	case <-tick:
		err = s.housekeep(ctx)
	}
	if err != nil {
		return err
	}
	if err := s.swapFinished(ctx); err != nil {
		return err
	}
	return s.sendIfDue(ctx)
}

func (s *session) housekeep(ctx context.Context) error {
	s.saveSoon = true
	for t := range s.targets() {
		t.release()
	}
	due := time.Since(s.reviewed) >= reviewEvery
	for _, t := range s.tables {
		due = due || t.failures > 0 && t.retryAt.After(s.reviewed) && time.Now().After(t.retryAt)
	}
	if !due {
		return nil
	}
	return s.review(ctx)
}

func (s *session) close(cancel func()) {
	cancel()
	s.background.Wait()
	if s.stream != nil {
		s.stream.Close()
	}
	if s.printer != nil {
		db.ClosePG(s.printer)
	}
}

// call runs f on the session's goroutine, and waits for it. An error from f ends the session.
func (s *session) call(f func(context.Context) error) bool {
	done := make(chan error, 1)
	select {
	case s.calls <- func(ctx context.Context) error { err := f(ctx); done <- err; return err }:
		return <-done == nil
	case <-s.life.Done():
		return false
	}
}

// valueConn is the connection on which Postgres prints and parses single values.
func (s *session) valueConn(ctx context.Context) (_ *pgx.Conn, err error) {
	if s.printer == nil {
		s.printer, err = pgx.ConnectConfig(ctx, source.Config(s.Servers))
	}
	return s.printer, err
}
