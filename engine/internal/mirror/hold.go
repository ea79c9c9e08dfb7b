package mirror

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

var (
	takeHoldSQL = db.PG("mirror/hold.sql#take")
	aimHoldSQL  = db.PG("mirror/hold.sql#aim")
	readHoldSQL = db.PG("mirror/hold.sql#read")
)

const (
	holdLockClass = 0x686f6c64
	pollEvery     = 20 * time.Millisecond
)

// Hold pauses the mirror where ClickHouse has exactly the commits that the
// returned snapshot sees, until release is called or this process ends.
//
// The signal is in the stream before the snapshot exists, so the mirror cannot
// run past it: it waits at the signal to learn the snapshot's position.
func (m *Mirror) Hold(ctx context.Context) (_ *source.Snapshot, release func(), err error) {
	conn, err := pgx.ConnectConfig(ctx, source.Config(m.Servers))
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := m.hold(ctx, conn)
	if err != nil {
		db.ClosePG(conn)
		return nil, nil, fmt.Errorf("hold the mirror: %w", err)
	}
	return snapshot, func() { snapshot.Close(); db.ClosePG(conn) }, nil
}

func (m *Mirror) hold(ctx context.Context, conn *pgx.Conn) (*source.Snapshot, error) {
	if _, err := conn.Exec(ctx, takeHoldSQL, holdLockClass); err != nil {
		return nil, err
	}
	if _, err := source.Signal(ctx, m.Servers.PG); err != nil {
		return nil, err
	}
	snapshot, err := source.ExactSnapshot(ctx, m.Servers)
	if err != nil {
		return nil, err
	}
	if _, err = conn.Exec(ctx, aimHoldSQL, int64(snapshot.LSN)); err == nil {
		err = m.awaitLedger(ctx, snapshot.LSN, func(ledger sink.Ledger) (bool, error) {
			if ledger.Position != snapshot.LSN {
				return false, errors.New("it started over meanwhile. Try again")
			}
			return true, nil
		})
	}
	if err != nil {
		snapshot.Close()
		return nil, err
	}
	return snapshot, nil
}

// obeyHold returns when nobody holds the mirror, or when it has further to go before it pauses.
func (s *session) obeyHold(ctx context.Context) error {
	for paused := false; ; paused = true {
		aim, held, err := s.readHold(ctx)
		if err != nil || !held || aim > s.checkpoint.Position {
			s.holdAt = aim
			return err
		}
		if !paused {
			if err := s.settle(ctx); err != nil {
				return err
			}
			s.say("held by verify")
		}
		if err := pace.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}

func (s *session) readHold(ctx context.Context) (aim wal.LSN, held bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	var position int64
	err = s.Servers.PG.QueryRow(ctx, readHoldSQL, holdLockClass).Scan(&position)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, false, nil
	}
	return wal.LSN(position), err == nil, err
}
