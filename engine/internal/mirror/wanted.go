package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

var (
	storedTablesSQL = db.PG("mirror/wanted.sql#tables")
	addTableSQL     = db.PG("mirror/wanted.sql#add")
)

// dimension is the table that every shard holds whole, so that joins with it stay local.
const dimension = "stations"

var builtin = []source.Name{
	{Schema: db.Schema, Table: dimension},
	{Schema: db.Schema, Table: "station_status"},
	{Schema: db.Schema, Table: "sim_trips"},
	{Schema: db.Schema, Table: "trip_history"},
}

// Wanted is a table that the mirror should carry.
type Wanted struct {
	// Name is the table's name in ClickHouse, or its full name when that is taken.
	Name string
	// Table is nil when Postgres has no such table.
	Table *source.Table
	// Refusal says why it cannot be mirrored.
	Refusal error
}

// ListWanted describes the built-in tables that exist, the further ones, and those added for good.
// It only reads, and works on a deployment that someone else built.
func ListWanted(ctx context.Context, s *db.Servers, further []source.Name) ([]Wanted, error) {
	return listWanted(ctx, s, nil, further)
}

// Wanted is [ListWanted] for the configuration that is in force now.
func (m *Mirror) Wanted(ctx context.Context) ([]Wanted, error) {
	named, _ := m.configured()
	return ListWanted(ctx, m.Servers, named)
}

// listWanted also keeps the carried tables, as long as they exist.
func listWanted(ctx context.Context, s *db.Servers, carried, further []source.Name) ([]Wanted, error) {
	rows, _ := s.PG.Query(ctx, storedTablesSQL)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[source.Name])
	if class := db.Classify(err); err != nil && class != db.Missing && class != db.Denied {
		return nil, err
	}
	names := slices.Concat(builtin, stored, carried, further)
	tables, err := source.Describe(ctx, s.PG, names...)
	if err != nil {
		return nil, err
	}
	var wanted []Wanted
	for i, t := range tables {
		switch {
		case t != nil:
			wanted = admit(wanted, t, s.Cluster != "")
		case i >= len(names)-len(further):
			missing := fmt.Errorf("%s does not exist. Create it, or remove it from mirror.tables", names[i])
			wanted = append(wanted, Wanted{Name: names[i].String(), Refusal: missing})
		}
	}
	return wanted, nil
}

func admit(wanted []Wanted, t *source.Table, cluster bool) []Wanted {
	for _, w := range wanted {
		switch {
		case w.Table == nil:
		case w.Table.OID == t.OID:
			return wanted
		case w.Name == t.Name, cluster && (w.Name+sink.LocalSuffix == t.Name || t.Name+sink.LocalSuffix == w.Name):
			return append(wanted, Wanted{Name: t.String(), Table: t, Refusal: clash(w.Table, t)})
		case slices.ContainsFunc(t.Leaves, func(l source.Leaf) bool { return w.Table.Holds(l.OID) }):
			shared := fmt.Errorf("%s shares its rows with %s, which is mirrored already. Keep one of them in mirror.tables", t, w.Table)
			return append(wanted, Wanted{Name: t.String(), Table: t, Refusal: shared})
		}
	}
	if err := reserved(t.Name); err != nil {
		return append(wanted, Wanted{Name: t.String(), Table: t, Refusal: err})
	}
	return append(wanted, Wanted{Name: t.Name, Table: t, Refusal: t.Refusal()})
}

func clash(first, second fmt.Stringer) error {
	return fmt.Errorf("%s and %s would take the same name in ClickHouse, where a table has no schema. Rename one, or remove it from mirror.tables", first, second)
}

func reserved(name string) error {
	if strings.HasPrefix(name, sink.Prefix) || name == "gbfs_status" || name == "gbfs_stations" {
		return fmt.Errorf("the pipeline keeps the name %s for itself in ClickHouse. Rename the table, or remove it from mirror.tables", name)
	}
	return nil
}

// ParseTables reads mirror.tables, and refuses two tables with the same bare name.
func ParseTables(texts []string) ([]source.Name, error) {
	names := slices.Clone(builtin)
	for _, text := range texts {
		name, err := source.ParseName(text)
		if err = errors.Join(err, reserved(name.Table)); err != nil {
			return nil, err
		}
		for _, earlier := range names {
			if earlier.Table == name.Table && !strings.EqualFold(earlier.Schema, name.Schema) {
				return nil, clash(earlier, name)
			}
		}
		names = append(names, name)
	}
	return names[len(builtin):], nil
}

// Add makes the mirror carry a table from now on, whatever the configuration says. Adding it again does nothing.
func (m *Mirror) Add(ctx context.Context, name source.Name) error {
	tables, err := source.Describe(ctx, m.Servers.PG, name)
	if err != nil {
		return err
	}
	t := tables[0]
	if t == nil {
		return fmt.Errorf("%s does not exist, so it cannot be mirrored", name)
	}
	wanted, err := m.known(ctx, name)
	if err != nil {
		return err
	}
	for _, w := range wanted {
		if w.Table != nil && w.Table.OID == t.OID && w.Refusal != nil {
			return w.Refusal
		}
	}
	_, err = m.Servers.PG.Exec(ctx, addTableSQL, t.Schema, t.Name)
	return err
}
