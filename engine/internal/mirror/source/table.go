// Package source is the mirror's Postgres side: what the catalog says of a
// table, whether it can be mirrored, its publication, and its rows under a snapshot.
//
// Logical replication carries no DDL, and some DDL changes rows without a word
// in the stream. So the mirror keeps the [Table] that it copied, and [Follow]
// compares it with the catalog's present one.
package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

var describeSQL = db.PG("mirror/describe.sql")

// Table is the catalog's description of a table.
type Table struct {
	Schema, Name string
	OID          uint32
	Kind         string // pg_class.relkind
	Columns      []Column
	Generated    []string `json:",omitempty"` // not in Columns, since the stream leaves them out
	LastColumn   int      // the highest column number so far
	Key          []string
	DeferredKey  bool `json:",omitempty"`
	// Leaves hold the rows: the table itself, or its partitions.
	Leaves []Leaf
	// Membership is 0 outside the publication, and new each time the table joins it.
	Membership uint32
	Filtered   bool `json:",omitempty"`
	// Uncovered is true when a generated column would make updates fail under REPLICA IDENTITY FULL.
	Uncovered bool `json:",omitempty"`
}

// Column is one column of a [Table].
type Column struct {
	Name     string
	Number   int
	TypeOID  uint32
	Modifier int32
	TypeName string
	PG       convert.PGType
	// Revision changes with any ALTER of the column.
	Revision string
	Labels   []string `json:",omitempty"`
	// Missing is the text of the value that rows older than the column read.
	Missing    *string `json:",omitempty"`
	Unsendable bool    `json:",omitempty"`
}

// Leaf is a table that holds rows itself.
type Leaf struct {
	OID    uint32
	Schema string // quoted already
	Name   string
	// File changes when the rows are rewritten or truncated, and Link when the leaf is attached anew.
	File uint32
	Link string
	// Born is true for a partition that was created as one, so that all its rows were published.
	Born, Logged bool
	// Full and SendsKey say what an update or a delete tells of the old row.
	Full, SendsKey, CanToast bool
}

// Querier is a pool or a connection.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Describe looks the names up. Where there is no such table, its entry is nil.
func Describe(ctx context.Context, pg Querier, names ...Name) ([]*Table, error) {
	schemas, bare := make([]string, len(names)), make([]string, len(names))
	for i, name := range names {
		schemas[i], bare[i] = name.Schema, name.Table
	}
	rows, _ := pg.Query(ctx, describeSQL, schemas, bare, db.Publication)
	tables := make([]*Table, len(names))
	var position int
	var table *Table
	_, err := pgx.ForEachRow(rows, []any{&position, &table}, func() error {
		tables[position-1], table = table, nil
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("describe the mirrored tables: %w", err)
	}
	return tables, nil
}

// Reread describes the table again.
func (t *Table) Reread(ctx context.Context, pg Querier) (*Table, error) {
	tables, err := Describe(ctx, pg, Name{t.Schema, t.Name})
	if err != nil {
		return nil, err
	}
	if tables[0] == nil {
		return nil, fmt.Errorf("%s no longer exists", t)
	}
	return tables[0], nil
}

func (t *Table) String() string { return t.Schema + "." + t.Name }

// Field is the column as ClickHouse holds it.
func (c Column) Field() convert.Field { return convert.Field{Name: c.Name, Type: convert.Map(c.PG)} }

// Fields are the columns as ClickHouse holds them.
func (t *Table) Fields() []convert.Field {
	fields := make([]convert.Field, len(t.Columns))
	for i, c := range t.Columns {
		fields[i] = c.Field()
	}
	return fields
}

// Holds reports whether the relation is one of the table's leaves.
func (t *Table) Holds(oid uint32) bool {
	return slices.ContainsFunc(t.Leaves, func(l Leaf) bool { return l.OID == oid })
}

// Refusal says why the table cannot be mirrored, and is nil if it can.
func (t *Table) Refusal() error {
	refuse := func(cause, remedy string) error {
		return fmt.Errorf("%s %s. %s, or remove the table from mirror.tables", t, cause, remedy)
	}
	switch {
	case t.Kind != "r" && t.Kind != "p":
		return refuse("is not a table, so it has no changes to follow", "Name the tables behind it")
	case slices.ContainsFunc(t.Leaves, func(l Leaf) bool { return !l.Logged }):
		return refuse("keeps rows in an unlogged or foreign table, whose changes are not in the WAL", "Make it logged")
	case len(t.Key) == 0:
		return refuse("has no primary key, so its rows cannot be told apart in ClickHouse", "Add one")
	case t.DeferredKey:
		return refuse("has a deferrable primary key, so two rows can share a key for a while", "Make the key NOT DEFERRABLE")
	case slices.ContainsFunc(t.Key, func(k string) bool { return slices.Contains(t.Generated, k) }):
		return refuse("has a generated column in its key, and Postgres does not publish those", "Give it another key")
	case t.Uncovered && slices.ContainsFunc(t.Leaves, func(l Leaf) bool { return l.Full || !l.SendsKey }):
		return refuse("has a generated column that cannot be published, so its updates would fail under its replica identity",
			"Set REPLICA IDENTITY DEFAULT on it")
	case t.Filtered:
		return refuse("is in "+db.Publication+" with a row filter or a column list", "Publish it whole")
	}
	for _, c := range t.Columns {
		if strings.HasPrefix(c.Name, "_peerdb_") {
			return refuse("has a column "+c.Name+", and the mirror keeps names that start with _peerdb_ for itself", "Rename it")
		}
		if c.Unsendable {
			return refuse("has a column "+c.Name+" of type "+c.TypeName+", which Postgres cannot send in binary", "Change its type")
		}
	}
	return nil
}
