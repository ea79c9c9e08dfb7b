// Package slots watches every replication slot of a server: how much WAL each
// retains, how fast that grows, and when it will reach the server's limit. It only reads.
package slots

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	listSQL   = db.PG("mirror/slots.sql#list")
	serverSQL = db.PG("mirror/slots.sql#server")
	behindSQL = db.PG("mirror/slots.sql#behind")

	// SQL is what a [Watcher] runs.
	SQL = []string{listSQL, serverSQL}
)

// Watcher remembers earlier looks, for the trends. The zero value is ready.
type Watcher struct {
	wal   trend
	slots map[string]history
}

type history struct {
	retained   trend
	lastActive time.Time
}

// row is a slot as the server lists it.
type row struct {
	Name                  string
	Active                bool
	WALStatus             string
	Retained, Unconfirmed int64
	// Safe is nil both without a limit and for a lost slot.
	Safe          *int64
	InactiveSince *time.Time
}

// Read lists the slots. Ours names the mirror's.
func (w *Watcher) Read(ctx context.Context, pg *pgxpool.Pool, ours string) (status.Slots, error) {
	var position, limit int64
	if err := pg.QueryRow(ctx, serverSQL).Scan(&position, &limit); err != nil {
		return status.Slots{}, err
	}
	rows, _ := pg.Query(ctx, listSQL)
	listed, err := pgx.CollectRows(rows, pgx.RowToStructByPos[row])
	if err != nil {
		return status.Slots{}, err
	}
	return w.observe(time.Now(), position, limit, listed, ours), nil
}

func (w *Watcher) observe(now time.Time, position, limit int64, listed []row, ours string) status.Slots {
	pane := status.Slots{Slots: []status.Slot{}, WALBytesPerSecond: max(w.wal.add(now, position), 0)}
	kept := map[string]history{}
	for _, r := range listed {
		h := w.slots[r.Name]
		slot := status.Slot{
			Name: r.Name, Ours: r.Name == ours, Active: r.Active, WALStatus: r.WALStatus, LimitBytes: limit,
			RetainedBytes: r.Retained, UnconfirmedBytes: r.Unconfirmed, BytesPerSecond: h.retained.add(now, r.Retained),
		}
		switch {
		case r.Active:
			h.lastActive = now.Round(0)
		case r.InactiveSince != nil:
			slot.InactiveSince = *r.InactiveSince
		default:
			slot.InactiveSince = h.lastActive
		}
		if r.Safe != nil && *r.Safe > 0 && slot.BytesPerSecond > 0 {
			slot.SecondsToLimit = float64(*r.Safe) / slot.BytesPerSecond
		}
		pane.Slots, kept[r.Name] = append(pane.Slots, slot), h
	}
	w.slots = kept
	return pane
}

const trendWindow = time.Minute

// trend is the slope of a figure over the last minute.
type trend []sample

type sample struct {
	at    time.Time
	value int64
}

// add starts afresh after a fall, so that a drained slot's next rise shows at its true rate.
func (t *trend) add(at time.Time, value int64) (perSecond float64) {
	samples := *t
	for len(samples) > 1 && at.Sub(samples[1].at) >= trendWindow {
		samples = samples[1:]
	}
	fell := len(samples) > 0 && value < samples[len(samples)-1].value
	if fell {
		samples = samples[len(samples)-1:]
	}
	if len(samples) > 0 && at.After(samples[0].at) {
		perSecond = float64(value-samples[0].value) / at.Sub(samples[0].at).Seconds()
	}
	if fell {
		samples = nil
	}
	*t = append(samples, sample{at, value})
	return perSecond
}

// ErrNoSlot says that the server has no slot of that name.
var ErrNoSlot = errors.New("there is no such replication slot")

// Behind returns how much of the WAL so far a slot has not confirmed. A reader
// confirms only now and then, so it is given some time to get there.
func Behind(ctx context.Context, pg *pgxpool.Pool, name string, grace time.Duration) (bytes int64, err error) {
	position, err := source.Flushed(ctx, pg)
	if err != nil {
		return 0, err
	}
	for deadline := time.Now().Add(grace); ; {
		var active bool
		if err := pg.QueryRow(ctx, behindSQL, name, position.String()).Scan(&active, &bytes); errors.Is(err, pgx.ErrNoRows) {
			return 0, ErrNoSlot
		} else if err != nil || bytes == 0 || !active || time.Now().After(deadline) {
			return bytes, err
		}
		if err := pace.Sleep(ctx, 50*time.Millisecond); err != nil {
			return bytes, err
		}
	}
}
