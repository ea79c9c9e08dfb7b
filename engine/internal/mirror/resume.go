package mirror

import (
	"context"
	"errors"
	"fmt"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

// footing is what the mirror stands on.
type footing struct {
	slot        source.Slot
	publication source.Publication
	ledger      sink.Ledger
	flushed     wal.LSN
}

// readFooting reads the slot, the ledger and the end of the WAL in the order in which they follow each other.
func readFooting(ctx context.Context, s *db.Servers) (f footing, err error) {
	if f.slot, err = source.ReadSlot(ctx, s.PG); err != nil {
		return f, err
	}
	if f.publication, err = source.ReadPublication(ctx, s.PG); err != nil {
		return f, err
	}
	if f.ledger, err = sink.ReadLedger(ctx, s); err != nil {
		return f, err
	}
	f.flushed, err = source.Flushed(ctx, s.PG)
	return f, err
}

// blank is true before the first start, and after the mirror was deleted, by a teardown or by hand.
func (f footing) blank() bool {
	return f.ledger.Publication == 0 || !f.slot.Exists && f.publication.OID == 0
}

// gap says why changes are missing between the ledger and the slot, and is empty when none are.
func (f footing) gap() string {
	switch {
	case f.blank():
		return ""
	case !f.slot.Exists:
		return "slot " + db.Slot + " was dropped"
	case f.slot.Lost:
		return "Postgres has invalidated slot " + db.Slot + " and discarded its WAL"
	case f.slot.Confirmed > f.ledger.Position:
		return "slot " + db.Slot + " was made again or moved on by someone else"
	case f.ledger.Position > f.flushed:
		return "Postgres has gone back to an earlier state"
	case f.publication.OID != f.ledger.Publication || !f.publication.Complete:
		return "publication " + db.Publication + " was dropped or altered"
	}
	return ""
}

// ErrNeedsResync says that the slot cannot be trusted to hold every change.
var ErrNeedsResync = errors.New("ClickHouse may have missed changes. Run `citibike-tui resync --all` to copy every table afresh")

func demandResync(gap string) error { return fmt.Errorf("%s, so %w", gap, ErrNeedsResync) }

// resume picks up where the ledger says, or starts over where it may.
func (s *session) resume(ctx context.Context) error {
	f, requests, err := s.look(ctx)
	switch {
	case err != nil:
		return err
	case f.slot.Exists && !f.slot.Here:
		return fmt.Errorf("slot %s belongs to another database on this server. Tear that pipeline down, or use another server", db.Slot)
	case f.gap() != "" && len(requests) == 0:
		return demandResync(f.gap())
	}
	for name, c := range f.ledger.Copies {
		s.table(name).live = newTarget(c, c.Live())
	}
	for name, report := range f.ledger.Reports {
		s.table(name).report.Copying = report.Copying
	}
	if err := s.sink.DropStaging(ctx); err != nil {
		return err
	}
	if f.blank() || f.gap() != "" {
		return s.startOver(ctx)
	}
	s.publication, s.lag = f.publication.OID, f.ledger.LagSeconds
	return s.openStream(ctx, f.ledger.Checkpoint)
}

func (s *session) look(ctx context.Context) (f footing, requests map[string]string, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	if err := source.Evict(ctx, s.Servers.PG); err != nil {
		return f, nil, err
	}
	if err := s.sink.OpenLedger(ctx); err != nil {
		return f, nil, err
	}
	if f, err = readFooting(ctx, s.Servers); err != nil {
		return f, nil, err
	}
	requests, err = resyncRequests(ctx, s.Servers)
	return f, requests, err
}

// startOver disowns every copy before it touches the slot. The first job of copies makes a new slot.
func (s *session) startOver(ctx context.Context) error {
	for t := range s.targets() {
		t.Stale = "the mirror has a new slot"
	}
	if err := s.sink.WriteLedger(ctx, s.ledger()); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	if err := source.DropSlot(limited, s.Servers.PG, db.Slot); err != nil {
		return err
	}
	publication, err := source.EnsurePublication(limited, s.Servers.PG)
	if err != nil {
		return err
	}
	s.publication = publication.OID
	return s.review(ctx)
}

func (s *session) openStream(ctx context.Context, from sink.Checkpoint) (err error) {
	limited, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	s.stream, err = wal.Open(limited, &source.Config(s.Servers).Config, wal.Options{
		Slot: db.Slot, Publication: db.Publication, From: from.Position, Patience: s.timeout(),
	})
	if err != nil {
		return fmt.Errorf("open replication slot %s: %w", db.Slot, err)
	}
	s.checkpoint, s.version = from, from.Version
	s.run.Ready()
	return s.attend(ctx, from.Position)
}
