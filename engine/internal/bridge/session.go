package bridge

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
)

// Under a server older than 15, postgres_fdw would rescan by moving a cursor backward.
var parameters = map[string]string{
	"server_version": "15.0", "server_encoding": "UTF8", "client_encoding": "UTF8",
	"standard_conforming_strings": "on", "integer_datetimes": "on",
}

// session is one Postgres backend's connection.
type session struct {
	bridge     *Bridge
	wire       *wire
	clickHouse *sink.Client
	// streams are the goroutines of the cursors and of the wire.
	streams sync.WaitGroup
	// cancel ends the statement in hand.
	cancel atomic.Pointer[context.CancelFunc]

	// depth is 0 outside a transaction, 1 inside, and more under savepoints.
	depth   int
	cursors map[string]*cursor
	// refusals are the constructs declined in this transaction.
	refusals []string
}

func newSession(b *Bridge, w *wire) *session {
	return &session{bridge: b, wire: w, clickHouse: sink.NewClient(b.options.ClickHouse, patience), cursors: map[string]*cursor{}}
}

// serve returns when the client has left or ctx has ended. hangUp ends ctx and the connection.
func (s *session) serve(ctx context.Context, hangUp func()) error {
	defer s.clickHouse.Close()
	defer s.streams.Wait()
	defer hangUp()

	key := make([]byte, 4)
	_, _ = rand.Read(key) // it never fails
	s.bridge.sessions.Store(string(key), s)
	defer s.bridge.sessions.CompareAndDelete(string(key), s)
	for name, value := range parameters {
		s.wire.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	s.wire.send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: key})

	requests, left := make(chan request), make(chan error, 1)
	s.streams.Go(func() {
		left <- s.wire.read(ctx, requests)
		hangUp()
	})
	for {
		if err := s.ready(); err != nil {
			return err
		}
		select {
		case err := <-left:
			return err
		case r := <-requests:
			s.answer(ctx, r)
		}
	}
}

func (s *session) ready() error {
	state := byte('I')
	if s.depth > 0 {
		state = 'T'
	}
	s.wire.send(&pgproto3.ReadyForQuery{TxStatus: state})
	return s.wire.flush()
}

func (s *session) answer(ctx context.Context, r request) {
	tag, err := s.execute(ctx, r)
	if err != nil {
		s.wire.send(report(err))
		return
	}
	if r.extended {
		s.wire.send(&pgproto3.ParseComplete{}, &pgproto3.BindComplete{}, &pgproto3.NoData{})
	}
	s.wire.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
}

// interrupt is called from another connection's goroutine.
func (s *session) interrupt() {
	if cancel := s.cancel.Load(); cancel != nil {
		(*cancel)()
	}
}

// unwind closes the cursors that were declared at this depth or deeper.
func (s *session) unwind(depth int) {
	for name, c := range s.cursors {
		if c.depth >= depth {
			s.close(name)
		}
	}
}

// release leaves a savepoint, whose cursors live on.
func (s *session) release(depth int) {
	s.depth = depth - 1
	for _, c := range s.cursors {
		c.depth = min(c.depth, s.depth)
	}
}

func (s *session) close(name string) {
	if c, ok := s.cursors[name]; ok {
		c.stop()
		delete(s.cursors, name)
	}
}
