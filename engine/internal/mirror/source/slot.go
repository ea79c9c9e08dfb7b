package source

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

var (
	readSlotSQL = db.PG("mirror/slot.sql#read")
	evictSQL    = db.PG("mirror/slot.sql#evict")
	dropSlotSQL = db.PG("mirror/slot.sql#drop")
	writtenSQL  = db.PG("mirror/slot.sql#written")
	flushedSQL  = db.PG("mirror/slot.sql#flushed")
	signalSQL   = db.PG("mirror/slot.sql#signal")
)

// SignalPrefix marks the messages that [Signal] puts into the WAL.
const SignalPrefix = "ny_citibike"

// Slot is the mirror's replication slot.
type Slot struct {
	Exists, Active, Lost bool
	// Here is false for a slot of that name that belongs to another database.
	Here      bool
	Confirmed wal.LSN
}

// ReadSlot looks the slot up.
func ReadSlot(ctx context.Context, pg *pgxpool.Pool) (Slot, error) {
	var slot Slot
	var status string
	err := pg.QueryRow(ctx, readSlotSQL, db.Slot).Scan(&slot.Active, &status, &slot.Confirmed, &slot.Here)
	if errors.Is(err, pgx.ErrNoRows) {
		return Slot{}, nil
	}
	slot.Exists, slot.Lost = true, status == "lost"
	return slot, err
}

// Evict ends a connection of this program that still holds the slot.
func Evict(ctx context.Context, pg *pgxpool.Pool) error {
	_, err := pg.Exec(ctx, evictSQL, db.Slot)
	return err
}

// DropSlot drops a slot, if there is one of that name. It fails while the slot is being read.
func DropSlot(ctx context.Context, pg *pgxpool.Pool, name string) error {
	_, err := pg.Exec(ctx, dropSlotSQL, name)
	return err
}

// Written is a position after every commit so far.
func Written(ctx context.Context, pg *pgxpool.Pool) (lsn wal.LSN, err error) {
	err = pg.QueryRow(ctx, writtenSQL).Scan(&lsn)
	return lsn, err
}

// Flushed is the position that a slot's reader can reach now.
func Flushed(ctx context.Context, pg *pgxpool.Pool) (lsn wal.LSN, err error) {
	err = pg.QueryRow(ctx, flushedSQL).Scan(&lsn)
	return lsn, err
}

// Signal logs an empty message, and returns its position. The mirror, in
// whichever process it runs, then looks at the catalog and at what is asked of
// it, and confirms the slot without delay.
func Signal(ctx context.Context, pg *pgxpool.Pool) (lsn wal.LSN, err error) {
	err = pg.QueryRow(ctx, signalSQL, SignalPrefix).Scan(&lsn)
	return lsn, err
}
