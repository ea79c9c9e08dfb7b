package pushdown

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	alterSQL       = db.PG("pushdown/tables.sql#alter")
	dropTableSQL   = db.PG("pushdown/tables.sql#drop")
	grantSQL       = db.PG("pushdown/tables.sql#grant")
	impatientSQL   = db.PG("pushdown/server.sql#impatient")
	liveViewSQL    = db.CH("pushdown/tables.sql#live_view")
	gappyArraysSQL = db.CH("pushdown/tables.sql#gappy_arrays")
	dropViewSQL    = db.CH("pushdown/tables.sql#drop_view")
)

// viewPrefix starts the name of the ClickHouse view that pg_clickhouse reads a table through.
const viewPrefix = "_live_"

// align brings the foreign tables to those wanted. A table that cannot be changed just now, because
// of a long query or a view of the user's, holds up no other, and is returned with its cause.
func (l *Link) align(ctx context.Context, transport Transport, wanted []table) (stuck map[string]error, err error) {
	have, err := listTables(ctx, l.Servers.PG)
	if err != nil {
		return nil, err
	}
	stuck = map[string]error{}
	for _, t := range wanted {
		f, _ := find(have, t.name)
		if err := l.alter(ctx, transport, t, f); err != nil {
			stuck[t.name] = db.WithDetail(err)
		}
	}
	for _, f := range have {
		if f.Ours && !slices.ContainsFunc(wanted, func(t table) bool { return t.name == f.Name }) {
			if err := l.drop(ctx, transport, f.Name); err != nil {
				stuck[f.Name] = db.WithDetail(err)
			}
		}
	}
	_, err = l.Servers.PG.Exec(ctx, grantSQL)
	return stuck, err
}

func (l *Link) alter(ctx context.Context, transport Transport, t table, have found) error {
	remote := t.name
	if transport == PGClickHouse {
		remote = viewPrefix + t.name
		if err := l.createView(ctx, remote, t); err != nil {
			return err
		}
	}
	c := changeBetween(have.Columns, t.columns)
	if have.Ours && c.empty() {
		return nil
	}
	return l.redefine(ctx, db.RenderPG(alterSQL, struct {
		change
		Name, Remote string
		Collate      bool
	}{c, t.name, remote, transport == PGClickHouse}))
}

func (l *Link) createView(ctx context.Context, name string, t table) error {
	var gappy []string
	if err := l.Servers.CH.QueryRow(ctx, gappyArraysSQL, t.database, t.stored).Scan(&gappy); err != nil {
		return err
	}
	type shown struct {
		Name  string
		Gappy bool
	}
	columns := make([]shown, len(t.columns))
	for i, c := range t.columns {
		columns[i] = shown{c.Name, slices.Contains(gappy, c.Name)}
	}
	return l.Servers.CH.Exec(ctx, db.RenderCH(liveViewSQL, struct {
		View, Database, Table, Live string
		Columns                     []shown
	}{name, t.database, t.stored, t.live, columns}))
}

func (l *Link) drop(ctx context.Context, transport Transport, name string) error {
	if err := l.redefine(ctx, db.RenderPG(dropTableSQL, name)); err != nil || transport != PGClickHouse {
		return err
	}
	return l.Servers.CH.Exec(ctx, db.RenderCH(dropViewSQL, viewPrefix+name))
}

// redefine runs DDL in one transaction.
func (l *Link) redefine(ctx context.Context, ddl string) error {
	return pgx.BeginFunc(ctx, l.Servers.PG, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, impatientSQL+";\n"+ddl)
		return err
	})
}
