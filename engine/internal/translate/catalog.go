package translate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
)

var (
	columnsSQL = db.CH("translate/catalog.sql#columns")
	zonesSQL   = db.CH("translate/catalog.sql#zones")
	localeSQL  = db.PG("translate/locale.sql")
)

// Catalog is the tables that can be read. It never changes, so goroutines may share it.
type Catalog struct {
	tables map[string]*table
	// zones has ClickHouse's spelling of each time zone, by its name in lower case.
	zones map[string]string
	// bytewise is true when Postgres sorts text as ClickHouse does, and unicodeCase when it changes
	// the case of each letter by itself, as Unicode has it.
	bytewise, unicodeCase bool
}

type table struct {
	from, live string
	final      bool
	rows       uint64
	columns    map[string]column
}

// stored is what ClickHouse says of a table.
type stored struct {
	engine string
	rows   uint64
	types  map[string]string
}

// ReadCatalog describes the two landing tables and the given copies, as ClickHouse has them now.
func ReadCatalog(ctx context.Context, s *db.Servers, copies []mirror.Table) (*Catalog, error) {
	c := &Catalog{tables: map[string]*table{}, zones: map[string]string{}}
	if err := c.readLocale(ctx, s); err != nil {
		return nil, fmt.Errorf("read the locale and the time zones: %w", err)
	}
	databases := []string{db.Schema}
	for _, t := range copies {
		databases = append(databases, t.Database)
	}
	all, err := readStored(ctx, s, databases)
	if err != nil {
		return nil, fmt.Errorf("describe ClickHouse's tables: %w", err)
	}
	for _, name := range []string{"gbfs_stations", "gbfs_status"} {
		if from := db.CHIdent(db.Schema, name); all[from] != nil {
			t := all[from].table(db.Schema, name)
			for name, as := range all[from].types {
				if oid, ok := landingTypes[baseType(as)]; ok {
					t.columns[name] = column{pg: convert.PGType{OID: oid, ElementOID: oid}, stored: as}
				}
			}
			c.tables[name] = t
		}
	}
	for _, copied := range copies {
		if st := all[copied.From()]; st != nil {
			if shard := all[db.CHIdent(copied.Database, copied.Name+sink.LocalSuffix)]; copied.Sharded && shard != nil {
				st.rows = shard.rows
			}
			c.tables[copied.Name] = st.copy(copied)
		}
	}
	return c, nil
}

var landingTypes = map[string]uint32{
	"String": pgtype.TextOID, "Bool": pgtype.BoolOID, "UInt8": pgtype.BoolOID,
	"Int16": pgtype.Int4OID, "UInt16": pgtype.Int4OID, "Int32": pgtype.Int4OID, "UInt32": pgtype.Int4OID,
	"Float64": pgtype.Float8OID, "DateTime": pgtype.TimestamptzOID, "DateTime64": pgtype.TimestamptzOID,
}

func (st *stored) table(database, name string) *table {
	return &table{
		from: ident(database) + "." + ident(name), rows: st.rows, columns: map[string]column{},
		// A plain MergeTree refuses FINAL, and has one version of each row.
		final: !slices.Contains([]string{"MergeTree", "ReplicatedMergeTree", "SharedMergeTree"}, st.engine),
	}
}

func (st *stored) copy(copied mirror.Table) *table {
	t := st.table(copied.Database, cmp.Or(copied.Stored, copied.Name))
	// FINAL itself drops the deleted rows of our own tables, and a filter as well would double the time of a scan.
	if copied.Foreign {
		t.live = copied.Live
	}
	for _, c := range copied.Columns {
		if as, ok := st.types[c.Name]; ok {
			_, flagged := st.types[convert.NullFlag(c.Name)]
			t.columns[c.Name] = column{pg: c.PG, typeName: c.TypeName, stored: as, flagged: flagged, foreign: copied.Foreign}
		}
	}
	return t
}

func readStored(ctx context.Context, s *db.Servers, databases []string) (map[string]*stored, error) {
	rows, err := s.CH.Query(ctx, columnsSQL, clickhouse.Named("databases", databases))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := map[string]*stored{}
	for rows.Next() {
		var database, table, name, as string
		st := &stored{types: map[string]string{}}
		if err := rows.Scan(&database, &table, &name, &as, &st.engine, &st.rows); err != nil {
			return nil, err
		}
		from := db.CHIdent(database, table)
		all[from] = cmp.Or(all[from], st)
		all[from].types[name] = as
	}
	return all, rows.Err()
}

func (c *Catalog) readLocale(ctx context.Context, s *db.Servers) error {
	var collate, ctype, provider string
	if err := s.PG.QueryRow(ctx, localeSQL).Scan(&collate, &ctype, &provider); err != nil {
		return err
	}
	c.setLocale(collate, ctype, provider)
	var zones []string
	if err := s.CH.QueryRow(ctx, zonesSQL).Scan(&zones); err != nil {
		return err
	}
	for _, zone := range zones {
		c.zones[strings.ToLower(zone)] = zone
	}
	return nil
}

func (c *Catalog) setLocale(collate, ctype, provider string) {
	const libc = "c"
	territory, _, _ := strings.Cut(collate, ".")
	c.bytewise = provider == libc && (territory == "C" || territory == "POSIX")
	// Turkish and Azerbaijani pair the dotted and the dotless i otherwise.
	c.unicodeCase = provider == libc && strings.Contains(strings.ToLower(ctype), "utf") &&
		!strings.HasPrefix(ctype, "tr_") && !strings.HasPrefix(ctype, "az_")
}
