// Package wal reads a logical replication slot.
//
// A [Stream] hands over pgoutput messages in chunks, through a short queue: a
// consumer that falls behind makes Postgres wait, and memory stays flat. The
// stream goes on answering the server meanwhile, so waiting is not a timeout.
package wal

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// LSN is a position in the write-ahead log.
type LSN = pglogrepl.LSN

const (
	chunkSize   = 256 << 10
	queuedChunk = 8
	heartbeat   = 5 * time.Second
)

// Chunk is a run of replication messages, each after its length.
type Chunk []byte

// Messages yields the chunk's messages, which are valid until it is recycled.
func (c Chunk) Messages() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(c) > 0 {
			end := 4 + binary.BigEndian.Uint32(c)
			if !yield(c[4:end]) {
				return
			}
			c = c[end:]
		}
	}
}

// Stream is a slot that is being read.
type Stream struct {
	conn      *pgconn.PgConn
	socket    *bufio.Reader
	patience  time.Duration
	chunks    chan Chunk
	spare     chan Chunk
	confirmed atomic.Uint64
	answer    chan struct{}
	stop      context.CancelFunc
	running   sync.WaitGroup
	err       error
}

// Options says what to read.
type Options struct {
	Slot, Publication string
	// From is the end of the last transaction that is not wanted again.
	From LSN
	// Patience is how long the server may stay silent.
	Patience time.Duration
}

// Connect opens a replication connection.
func Connect(ctx context.Context, config *pgconn.Config) (*pgconn.PgConn, error) {
	config = config.Copy()
	config.RuntimeParams["replication"] = "database"
	return pgconn.ConnectConfig(ctx, config)
}

// Open starts to read a slot. The caller must close the stream.
func Open(ctx context.Context, config *pgconn.Config, o Options) (*Stream, error) {
	s := &Stream{
		patience: o.Patience, answer: make(chan struct{}, 1),
		chunks: make(chan Chunk, queuedChunk), spare: make(chan Chunk, queuedChunk),
	}
	config = config.Copy()
	config.DialFunc = paced(config.DialFunc)
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		s.socket = bufio.NewReaderSize(r, chunkSize)
		return pgproto3.NewFrontend(s.socket, w)
	}
	var err error
	if s.conn, err = Connect(ctx, config); err != nil {
		return nil, err
	}
	err = pglogrepl.StartReplication(ctx, s.conn, o.Slot, o.From, pglogrepl.StartReplicationOptions{PluginArgs: []string{
		"proto_version '1'", "binary 'true'", "messages 'true'", "publication_names '" + o.Publication + "'",
	}})
	if err != nil {
		_ = s.conn.Close(ctx)
		return nil, err
	}
	s.Confirm(o.From)
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.running.Go(func() { s.err = s.read(ctx); close(s.chunks) })
	s.running.Go(func() { s.report(ctx) })
	return s, nil
}

// Chunks delivers the stream. When it is closed, Err says why.
func (s *Stream) Chunks() <-chan Chunk { return s.chunks }

// Err may be called once Chunks is closed.
func (s *Stream) Err() error { return fmt.Errorf("read the replication slot: %w", s.err) }

// Recycle takes back a chunk that has been read. One that grew for a huge row is let go.
func (s *Stream) Recycle(c Chunk) {
	if cap(c) > 2*chunkSize {
		return
	}
	select {
	case s.spare <- c[:0]:
	default:
	}
}

// Confirm lets Postgres discard the WAL before lsn.
func (s *Stream) Confirm(lsn LSN) {
	s.confirmed.Store(uint64(lsn))
	s.answerNow()
}

// Close sends the latest confirmation and hangs up.
func (s *Stream) Close() {
	s.stop()
	_ = s.conn.Conn().SetWriteDeadline(time.Now().Add(time.Second))
	s.running.Wait()
}

func (s *Stream) answerNow() {
	select {
	case s.answer <- struct{}{}:
	default:
	}
}

func (s *Stream) read(ctx context.Context) error {
	for {
		var chunk Chunk
		select {
		case chunk = <-s.spare:
		default:
		}
		chunk, err := s.fill(chunk)
		if err != nil {
			return err
		}
		select {
		case s.chunks <- chunk:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// fill waits for one message, and adds those that have arrived with it. A commit is sure to follow
// a row, so it also waits for more rows: waking the consumer for every few would cost more than they do.
func (s *Stream) fill(chunk Chunk) (Chunk, error) {
	if err := s.conn.Conn().SetReadDeadline(time.Now().Add(s.patience)); err != nil {
		return nil, err
	}
	frontend := s.conn.Frontend()
	for expecting := true; len(chunk) < chunkSize && (expecting || frontend.ReadBufferLen()+s.socket.Buffered() > 0); {
		message, err := frontend.Receive()
		if err != nil {
			return nil, err
		}
		switch m := message.(type) {
		case *pgproto3.CopyData:
			chunk = append(binary.BigEndian.AppendUint32(chunk, uint32(len(m.Data))), m.Data...)
			expecting = ChangeIn(m.Data) != nil
			if m.Data[0] == pglogrepl.PrimaryKeepaliveMessageByteID && m.Data[len(m.Data)-1] != 0 {
				s.answerNow()
			}
		case *pgproto3.ErrorResponse:
			return nil, pgconn.ErrorResponseToPgError(m)
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			return nil, errors.New("the server is shutting down")
		}
	}
	// Waiting for the consumer is no silence of the server's.
	return chunk, s.conn.Conn().SetReadDeadline(time.Time{})
}

// report is the connection's only writer. A heartbeat asks for a reply, so that silence means trouble.
func (s *Stream) report(ctx context.Context) {
	defer s.conn.Conn().Close()
	ticker := time.NewTicker(min(heartbeat, s.patience/4))
	defer ticker.Stop()
	for ctx.Err() == nil {
		var update pglogrepl.StandbyStatusUpdate
		select {
		case <-ctx.Done():
		case <-s.answer:
		case <-ticker.C:
			update.ReplyRequested = true
		}
		update.WALWritePosition = LSN(s.confirmed.Load())
		if pglogrepl.SendStandbyStatusUpdate(ctx, s.conn, update) != nil {
			return
		}
	}
}
