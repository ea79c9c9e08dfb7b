package mirror

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Probe reads the mirror's pane. It fails while any shard is down.
func (m *Mirror) Probe(ctx context.Context) (status.Mirror, error) {
	f, err := readSettledFooting(ctx, m.Servers)
	if err != nil {
		return status.Mirror{}, err
	}
	rows, err := sink.RowVersions(ctx, m.Servers)
	if err != nil {
		return status.Mirror{}, err
	}
	pane := status.Mirror{Tables: tableStates(f.ledger), LagSeconds: f.ledger.LagSeconds, NeedsResync: f.gap()}
	for i := range pane.Tables {
		t := &pane.Tables[i]
		t.Rows = rows[t.Name]
		if !f.slot.Active && t.State == status.TableStreaming {
			t.State = status.TablePaused
		}
	}
	return pane, nil
}

func tableStates(ledger sink.Ledger) []status.MirrorTable {
	tables := []status.MirrorTable{}
	for _, name := range slices.Sorted(maps.Keys(ledger.Reports)) {
		report := ledger.Reports[name]
		t := status.MirrorTable{Name: name, State: status.TableStreaming, Error: report.Error, Note: report.Note, Clamped: ledger.Copies[name].Clamped}
		switch {
		case report.Stopped:
			t.State = status.TableStopped
		case report.Copying != "":
			t.State, t.Copied, t.Note = status.TableCopying, report.Copied, report.Copying
		}
		tables = append(tables, t)
	}
	return tables
}

// Table is a mirrored table that can be read in ClickHouse.
type Table struct {
	// Table has the columns that ClickHouse has, which may trail the catalog's.
	*source.Table
	// Database holds the copy, under the name Stored or else the table's bare name.
	Database, Stored string
	// Live is the ClickHouse condition that hides deleted rows, after FINAL.
	Live string
	// Sharded is true for a Distributed table.
	Sharded bool
	// Foreign is true when another product made the copy, with types of its own choice.
	Foreign bool
}

// From is the copy's quoted name in ClickHouse.
func (t Table) From() string { return db.CHIdent(t.Database, cmp.Or(t.Stored, t.Name)) }

// Copies lists the tables whose first copy is complete, by name.
func (m *Mirror) Copies(ctx context.Context) ([]Table, error) {
	ledger, err := sink.ReadLedger(ctx, m.Servers)
	var tables []Table
	for _, name := range slices.Sorted(maps.Keys(ledger.Copies)) {
		c := ledger.Copies[name]
		tables = append(tables, Table{
			Table: c.Source, Database: db.Schema, Live: convert.DeletedColumn + " = 0", Sharded: m.Servers.Cluster != "" && !c.Whole,
		})
	}
	return tables, err
}
