package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
)

var (
	primarySQL = db.PG("load/shape.sql#primary_key")
	rowIDSQL   = db.PG("load/shape.sql#row_id")
	indexSQL   = db.PG("load/shape.sql#index")
)

// indexKey gives the table the index that the mode needs, and the primary key that the mirror does.
func (f *file) indexKey(ctx context.Context, s shape, key []string) error {
	unique := f.target.Mode != DeleteInsert
	hasPrimary := slices.ContainsFunc(s.Indexes, func(i index) bool { return i.Primary })
	served := len(key) == 0 || slices.ContainsFunc(s.Indexes, func(i index) bool {
		if i.Method != "btree" || len(i.Columns) < len(key) || unique && (!i.Unique || len(i.Columns) > len(key)) {
			return false
		}
		return !slices.ContainsFunc(i.Columns[:len(key)], func(name string) bool { return !slices.Contains(key, name) })
	})
	on, wanted := strings.Join(key, ", "), f.indexOn(index{Method: "btree", Columns: key, Unique: unique})
	var err error
	switch {
	case len(key) > 0 && unique && !hasPrimary && (!served || f.target.Mirror):
		hasPrimary, err = true, f.define(ctx, "made ("+on+") the primary key", db.RenderPG(primarySQL, wanted))
	case !served:
		err = f.define(ctx, "created an index on ("+on+")", db.RenderPG(indexSQL, wanted))
	}
	if sqlState(err) == uniqueViolation || sqlState(err) == notNullViolation {
		return fmt.Errorf("%w. The table's own rows do not fit --key: mend them, or use --mode delete-insert", err)
	}
	if err != nil || hasPrimary || !f.target.Mirror {
		return err
	}
	return f.define(ctx, "added the primary key _row_id, as the mirror needs one", db.RenderPG(rowIDSQL, wanted))
}

func (f *file) indexJSON(ctx context.Context, s shape) error {
	found := false
	for _, c := range f.columns {
		if c.stored.Type != jsonb {
			continue
		}
		found = true
		wanted := index{Method: "gin", Columns: []string{c.Name}}
		if slices.ContainsFunc(s.Indexes, func(i index) bool { return i.Method == wanted.Method && slices.Contains(i.Columns, c.Name) }) {
			continue
		}
		if err := f.define(ctx, "created a GIN index on "+records.Show(c.Name), db.RenderPG(indexSQL, f.indexOn(wanted))); err != nil {
			return err
		}
	}
	if !found {
		f.Note("made no GIN index, as no column is jsonb")
	}
	return nil
}

type tableIndex struct {
	Table string
	Index index
}

func (f *file) indexOn(i index) tableIndex { return tableIndex{f.target.Ident(), i} }
