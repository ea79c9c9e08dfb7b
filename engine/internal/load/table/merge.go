package table

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	incomingSQL = db.PG("load/table.sql#incoming")
	countSQL    = db.PG("load/table.sql#count")
	truncateSQL = db.PG("load/table.sql#truncate")
	deleteSQL   = db.PG("load/table.sql#delete")
	insertSQL   = db.PG("load/table.sql#insert")
	upsertSQL   = db.PG("load/table.sql#upsert")
)

// rows is what the statements that move rows are rendered from.
type rows struct {
	Table   string
	Columns []*column
	// Key and Rest divide Columns.
	Key, Rest []*column
}

func (f *file) merge(ctx context.Context) error {
	s, err := f.describe(ctx)
	if err != nil {
		return err
	}
	todo, err := f.plan(ctx, s)
	if err != nil {
		return err
	}
	// Emptied first, so that no old row is rewritten or stands in the way of a key.
	if f.target.Mode == Overwrite && f.First && s.Kind != "" {
		if err := f.empty(ctx); err != nil {
			return db.WithDetail(err)
		}
	}
	if err := f.reshape(ctx, s, todo); err != nil {
		return err
	}
	r, key := f.divide()
	if err := f.indexKey(ctx, s, key); err != nil {
		return err
	}
	if f.Rows.Load() > 0 {
		if err := f.move(ctx, r); err != nil {
			return err
		}
	}
	if f.target.GIN {
		return f.indexJSON(ctx, s)
	}
	return nil
}

func (f *file) empty(ctx context.Context) error {
	if err := f.Tx.QueryRow(ctx, db.RenderPG(countSQL, f.target.Ident())).Scan(&f.Report.Deleted); err != nil {
		return err
	}
	_, err := f.Tx.Exec(ctx, db.RenderPG(truncateSQL, f.target.Ident()))
	return err
}

func (f *file) divide() (r rows, key []string) {
	r = rows{Table: f.target.Ident(), Columns: f.columns}
	inKey := map[*column]bool{}
	for _, name := range f.target.Key {
		c := f.byName[name]
		r.Key, key, inKey[c] = append(r.Key, c), append(key, c.Name), true
	}
	for _, c := range f.columns {
		if !inKey[c] {
			r.Rest = append(r.Rest, c)
		}
	}
	return r, key
}

// move takes the staged rows into the table, and names the line if Postgres refuses one.
func (f *file) move(ctx context.Context, r rows) error {
	if _, err := f.Tx.Exec(ctx, db.RenderPG(incomingSQL, r)); err != nil {
		return err
	}
	if f.target.Mode == DeleteInsert {
		err := f.blaming(ctx, func(tx pgx.Tx, from, to int64) error {
			tag, err := tx.Exec(ctx, db.RenderPG(deleteSQL, r), pgx.QueryExecModeExec, from, to)
			f.Report.Deleted = tag.RowsAffected()
			return err
		})
		if err != nil {
			return err
		}
	}
	if f.target.Mode != Upsert {
		return f.blaming(ctx, func(tx pgx.Tx, from, to int64) error {
			tag, err := tx.Exec(ctx, db.RenderPG(insertSQL, r), pgx.QueryExecModeExec, from, to)
			f.Report.Inserted = tag.RowsAffected()
			return err
		})
	}
	var keys, known, written int64
	err := f.blaming(ctx, func(tx pgx.Tx, from, to int64) error {
		return tx.QueryRow(ctx, db.RenderPG(upsertSQL, r), pgx.QueryExecModeExec, from, to).Scan(&keys, &known, &written)
	})
	report := f.Report
	report.Inserted = keys - known
	report.Updated, report.Skipped = written-report.Inserted, report.Rows-written
	f.Count(report.Rows-keys, "rows passed over for a later one with the same key")
	return err
}
