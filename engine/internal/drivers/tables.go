package drivers

import (
	"context"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var versionedSQL = db.CH("drivers/tables.sql#versioned")

// Watched is the tables of a mirror that writes them as PeerDB does: into database ny_citibike,
// under their bare names, with a version and a flag for deleted rows.
type Watched struct {
	Servers *db.Servers
	// Tables are looked for beside the pipeline's own.
	Tables []source.Name
}

// stored is a table as ClickHouse lists it.
type stored struct {
	distributed bool
	rows        int64
	columns     []string
}

func (w Watched) stored(ctx context.Context) (map[string]stored, error) {
	rows, err := w.Servers.CH.Query(ctx, versionedSQL)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	tables := map[string]stored{}
	for rows.Next() {
		var name string
		var t stored
		if err := rows.Scan(&name, &t.distributed, &t.rows, &t.columns); err != nil {
			return nil, err
		}
		tables[name] = t
	}
	return tables, rows.Err()
}

// survey pairs the wanted tables with what ClickHouse has of them.
func (w Watched) survey(ctx context.Context) (wanted []mirror.Wanted, copies []mirror.Table, tables map[string]stored, err error) {
	if wanted, err = mirror.ListWanted(ctx, w.Servers, w.Tables); err != nil {
		return nil, nil, nil, err
	}
	tables, err = w.stored(ctx)
	for _, want := range wanted {
		have, found := tables[want.Name]
		lacks := func(column string) bool { return !slices.Contains(have.columns, column) }
		if !found || want.Table == nil || len(want.Table.Key) == 0 || slices.ContainsFunc(want.Table.Key, lacks) {
			continue
		}
		shared := *want.Table
		shared.Columns = slices.DeleteFunc(slices.Clone(shared.Columns), func(c source.Column) bool { return lacks(c.Name) })
		// Their tables are ReplacingMergeTree(_peerdb_version), where FINAL alone keeps deleted rows.
		copies = append(copies, mirror.Table{Table: &shared, Database: db.Schema, Live: convert.DeletedColumn + " = 0", Sharded: have.distributed, Foreign: true})
	}
	return wanted, copies, tables, err
}

// Copies lists the tables that can be read in ClickHouse, with the columns that both sides have.
func (w Watched) Copies(ctx context.Context) ([]mirror.Table, error) {
	_, copies, _, err := w.survey(ctx)
	return copies, err
}

// Wanted lists the tables that the mirror should carry. What another product has copied is not refused.
func (w Watched) Wanted(ctx context.Context) ([]mirror.Wanted, error) {
	wanted, copies, _, err := w.survey(ctx)
	for i := range wanted {
		if copied(copies, wanted[i].Name) {
			wanted[i].Refusal = nil
		}
	}
	return Owed(ctx, w.Servers, wanted, copies), err
}

func copied(copies []mirror.Table, name string) bool {
	return slices.ContainsFunc(copies, func(c mirror.Table) bool { return c.Name == name })
}

// pane gives every copy the state of the mirror as a whole.
func (w Watched) pane(ctx context.Context, state string, slot *Slot) (status.Mirror, error) {
	wanted, copies, tables, err := w.survey(ctx)
	pane := status.Mirror{Tables: []status.MirrorTable{}, NeedsResync: slot.Loss()}
	for _, want := range Owed(ctx, w.Servers, wanted, copies) {
		table := status.MirrorTable{Name: want.Name, State: state, Rows: tables[want.Name].rows}
		switch {
		case copied(copies, want.Name):
		case want.Refusal != nil:
			table.State, table.Error = status.TableStopped, want.Refusal.Error()
		case state != status.TableCopying:
			table.State = status.TableStopped
			table.Error = "ClickHouse has no ReplacingMergeTree " + db.Schema + "." + want.Name + " with its key and the _peerdb_ columns. Add " +
				want.Table.String() + " to the mirror under that name"
		}
		pane.Tables = append(pane.Tables, table)
	}
	return pane, err
}
