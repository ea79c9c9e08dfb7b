package mirror

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

// decoder is the session's place in the stream.
type decoder struct {
	// checkpoint is the end of the last whole transaction that has been read.
	checkpoint sink.Checkpoint
	version    uint64
	tx         *pglogrepl.BeginMessage // nil between transactions
	// committed is when tx committed, by this machine's clock.
	committed time.Time
	// holdAt is where verify wants the mirror to pause, or 0.
	holdAt    wal.LSN
	relations map[uint32]*relation
	change    wal.Change
}

func (s *session) decode(ctx context.Context, chunk wal.Chunk) error {
	for message := range chunk.Messages() {
		var err error
		switch change := wal.ChangeIn(message); {
		case change != nil:
			err = s.applyChange(ctx, change)
		case message[0] == pglogrepl.PrimaryKeepaliveMessageByteID:
			err = s.keepalive(ctx, message[1:])
		default:
			err = s.applyOther(ctx, message[1:])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepalive moves the checkpoint past WAL that holds nothing for the mirror.
func (s *session) keepalive(ctx context.Context, body []byte) error {
	message, err := pglogrepl.ParsePrimaryKeepaliveMessage(body)
	if err != nil || s.tx != nil {
		return err
	}
	return s.advance(ctx, message.ServerWALEnd)
}

func (s *session) applyOther(ctx context.Context, body []byte) error {
	data, err := pglogrepl.ParseXLogData(body)
	if err != nil {
		return err
	}
	message, err := pglogrepl.Parse(data.WALData)
	if err != nil {
		return fmt.Errorf("decode the replication stream: %w", err)
	}
	switch m := message.(type) {
	case *pglogrepl.BeginMessage:
		return s.begin(ctx, m, data.ServerTime)
	case *pglogrepl.CommitMessage:
		return s.commit(ctx, m)
	case *pglogrepl.RelationMessage:
		s.relations[m.RelationID] = &relation{RelationMessage: m}
	case *pglogrepl.TruncateMessage:
		return s.truncate(ctx, m.RelationIDs)
	case *pglogrepl.LogicalDecodingMessage:
		if !m.Transactional && m.Prefix == source.SignalPrefix {
			return s.attend(ctx, m.LSN)
		}
	}
	return nil
}

func (s *session) begin(ctx context.Context, m *pglogrepl.BeginMessage, sent time.Time) error {
	if s.holdAt != 0 && m.FinalLSN >= s.holdAt {
		if err := s.advance(ctx, s.holdAt); err != nil {
			return err
		}
	}
	s.tx, s.committed = m, time.Now().Add(m.CommitTime.Sub(sent))
	s.version = max(s.version, uint64(m.FinalLSN))
	return nil
}

func (s *session) commit(ctx context.Context, m *pglogrepl.CommitMessage) error {
	s.tx, s.checkpoint.Version = nil, s.version
	s.ripe = s.pending > 0
	return s.advance(ctx, m.TransactionEndLSN)
}

// advance moves the checkpoint between transactions, and pauses on the way where verify has asked.
func (s *session) advance(ctx context.Context, to wal.LSN) error {
	if s.holdAt != 0 && to >= s.holdAt {
		s.checkpoint.Position = s.holdAt
		if err := s.obeyHold(ctx); err != nil {
			return err
		}
	}
	if s.holdAt != 0 {
		to = min(to, s.holdAt)
	}
	s.checkpoint.Position = max(s.checkpoint.Position, to)
	return nil
}

// attend answers a signal: someone has changed what is wanted, or waits for the ledger.
// The checkpoint passes the signal only after the review, so no ledger shows it as answered too soon.
func (s *session) attend(ctx context.Context, signal wal.LSN) error {
	for _, t := range s.tables {
		if t.report.Stopped {
			t.retryAt = time.Time{}
		}
	}
	if err := s.review(ctx); err != nil {
		return err
	}
	if err := s.advance(ctx, signal); err != nil {
		return err
	}
	s.saveSoon, s.urgent = true, true
	return s.obeyHold(ctx)
}
