package mirror

import (
	"context"
	"errors"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

// Slot names the mirror's replication slot.
func (m *Mirror) Slot(context.Context) (string, error) { return db.Slot, nil }

// Remains says what is left of the mirror, its slot aside. It is empty once the mirror is deleted.
func (m *Mirror) Remains(ctx context.Context) (string, error) {
	publication, err := source.ReadPublication(ctx, m.Servers.PG)
	if err != nil || publication.OID != 0 {
		return "publication " + db.Publication + " exists", err
	}
	slot, err := source.ReadSlot(ctx, m.Servers.PG)
	if err != nil || slot.Active {
		return "slot " + db.Slot + " is being read", err
	}
	return "", nil
}

// Deletion is what [Mirror.Delete] executes, for the user to read first.
func (m *Mirror) Deletion() []string { return []string{source.DropPublicationSQL} }

// Delete ends the mirror, whose route must be stopped. The slot and the rows in
// ClickHouse stay. Starting the route again makes a new slot and copies every table.
func (m *Mirror) Delete(ctx context.Context) error {
	if err := source.Evict(ctx, m.Servers.PG); err != nil {
		return err
	}
	if slot, err := source.ReadSlot(ctx, m.Servers.PG); err != nil {
		return err
	} else if slot.Active {
		return errors.New("something else reads slot " + db.Slot + ". Stop it first")
	}
	if _, err := m.Servers.PG.Exec(ctx, source.DropPublicationSQL); err != nil {
		return err
	}
	// With ClickHouse gone already there is nothing to close, and the slot must still be able to go.
	if err := m.closeLedger(ctx); db.Classify(err) != db.Unreachable {
		return err
	}
	return nil
}

func (m *Mirror) closeLedger(ctx context.Context) error {
	ledger, err := sink.ReadLedger(ctx, m.Servers)
	if err != nil || ledger.Publication == 0 {
		return err
	}
	out, err := sink.Open(ctx, m.Servers, m.timeout())
	if err != nil {
		return err
	}
	defer out.Close()
	if err := out.OpenLedger(ctx); err != nil {
		return err
	}
	return errors.Join(out.WriteLedger(ctx, sink.Ledger{Copies: ledger.Copies}), out.DropStaging(ctx))
}
