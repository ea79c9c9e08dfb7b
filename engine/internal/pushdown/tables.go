package pushdown

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

var (
	typesSQL = db.PG("pushdown/tables.sql#types")
	listSQL  = db.PG("pushdown/tables.sql#list")
)

// column is one column of a foreign table.
type column struct {
	Name, Type string
	// Resorted says that ClickHouse would sort the column otherwise than this database does.
	Resorted bool
}

// table is a foreign table as it should be.
type table struct {
	name    string
	columns []column
	// database and stored name its table in ClickHouse, and live is the condition that hides deleted rows.
	database, stored, live string
}

// found is a foreign table as it is.
type found struct {
	Name    string
	Columns []column
	Ours    bool
}

// landing describes route 1's tables, which have no twin in Postgres.
var landing = []mirror.Table{
	landingTable("gbfs_stations", typed(pgtype.TextOID, "station_id", "name", "short_name"), typed(pgtype.Float8OID, "lat", "lon"),
		typed(pgtype.Int4OID, "capacity"), typed(pgtype.TextOID, "region_id")),
	landingTable("gbfs_status", typed(pgtype.TimestamptzOID, "polled_at"), typed(pgtype.TextOID, "station_id"), typed(pgtype.TimestamptzOID, "last_reported"),
		typed(pgtype.Int4OID, "num_bikes_available", "num_ebikes_available", "num_docks_available", "num_bikes_disabled", "num_docks_disabled"),
		typed(pgtype.BoolOID, "is_installed", "is_renting", "is_returning")),
}

func landingTable(name string, columns ...[]source.Column) mirror.Table {
	return mirror.Table{Table: &source.Table{Name: name, Columns: slices.Concat(columns...)}, Database: db.Schema, Live: "true"}
}

func typed(oid uint32, names ...string) (columns []source.Column) {
	for _, name := range names {
		columns = append(columns, source.Column{Name: name, TypeOID: oid, Modifier: -1})
	}
	return columns
}

// wantedTables gives the foreign table of each landing table and each copy. A geometry is only text
// in ClickHouse, and is left out so that asking for it is an error rather than a slow cast.
func wantedTables(ctx context.Context, pg querier, copies []mirror.Table) ([]table, error) {
	type place struct {
		table int
		name  string
	}
	var tables []table
	var places []place
	var oids []uint32
	var modifiers []int32
	for i, c := range slices.Concat(landing, copies) {
		tables = append(tables, table{name: c.Name, database: c.Database, stored: stored(c), live: c.Live})
		for _, col := range c.Columns {
			if col.Field().Type.Kind != convert.Geometry {
				places, oids, modifiers = append(places, place{i, col.Name}), append(oids, col.TypeOID), append(modifiers, col.Modifier)
			}
		}
	}
	var typeName *string
	var resorted bool
	rows, _ := pg.Query(ctx, typesSQL, oids, modifiers)
	_, err := pgx.ForEachRow(rows, []any{&typeName, &resorted}, func() error {
		if t := &tables[places[0].table]; typeName != nil {
			t.columns = append(t.columns, column{places[0].name, *typeName, resorted})
		}
		places = places[1:]
		return nil
	})
	return tables, err
}

func stored(c mirror.Table) string { return cmp.Or(c.Stored, c.Name) }

func (t table) equal(other table) bool {
	return t.name == other.name && t.database == other.database && t.stored == other.stored && t.live == other.live && slices.Equal(t.columns, other.columns)
}

func listTables(ctx context.Context, pg querier) ([]found, error) {
	rows, _ := pg.Query(ctx, listSQL)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[found])
}

func find(tables []found, name string) (found, bool) {
	if i := slices.IndexFunc(tables, func(f found) bool { return f.Name == name }); i >= 0 {
		return tables[i], true
	}
	return found{}, false
}

func columnNamed(columns []column, name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.Name == name })
}

// change turns one list of columns into another. It touches as few as it can, since a view of the
// user's may depend on the others.
type change struct{ Drop, Retype, Add []column }

func changeBetween(have, want []column) (c change) {
	for _, old := range have {
		// A column can only be added at the end, so those after a new one are added again.
		if len(want) == 0 || old.Name != want[0].Name {
			c.Drop = append(c.Drop, old)
			continue
		}
		if old.Type != want[0].Type {
			c.Retype = append(c.Retype, want[0])
		}
		want = want[1:]
	}
	c.Add = want
	return c
}

func (c change) empty() bool { return len(c.Drop)+len(c.Retype)+len(c.Add) == 0 }

// OutOfStep describes each foreign table that differs from the mirror's copy of its twin.
func (l *Link) OutOfStep(ctx context.Context) ([]string, error) {
	copies, err := l.Copies(ctx)
	if err != nil {
		return nil, err
	}
	wanted, err := wantedTables(ctx, l.Servers.PG, copies)
	if err != nil {
		return nil, err
	}
	have, err := listTables(ctx, l.Servers.PG)
	if err != nil {
		return nil, err
	}
	var differences []string
	for i, t := range wanted {
		f, exists := find(have, t.name)
		problems := compare(f.Columns, t.columns)
		switch name := db.ForeignSchema + "." + t.name; {
		case !exists:
			differences = append(differences, name+" is missing")
		case l.Adopted && i < len(landing): // its builder chose the types
		case len(problems) > 0:
			differences = append(differences, name+" "+strings.Join(problems, ", "))
		}
	}
	return differences, nil
}

func compare(have, want []column) (problems []string) {
	for _, c := range want {
		if i := columnNamed(have, c.Name); i < 0 {
			problems = append(problems, "lacks "+c.Name)
		} else if have[i].Type != c.Type {
			problems = append(problems, fmt.Sprintf("has %s as %s and not %s", c.Name, have[i].Type, c.Type))
		}
	}
	for _, c := range have {
		if columnNamed(want, c.Name) < 0 {
			problems = append(problems, "has "+c.Name+" too")
		}
	}
	return problems
}
