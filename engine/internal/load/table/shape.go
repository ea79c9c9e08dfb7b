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
	describeSQL  = db.PG("load/shape.sql#describe")
	vacantSQL    = db.PG("load/shape.sql#vacant")
	schemaSQL    = db.PG("load/shape.sql#schema")
	createSQL    = db.PG("load/shape.sql#create")
	alterSQL     = db.PG("load/shape.sql#alter")
	dateOrderSQL = db.PG("load/table.sql#date_order")
)

// madeByLoad is the comment on a table that a load created.
const madeByLoad = "Made by citibike-tui load."

// shape is the table as the catalog has it.
type shape struct {
	HasSchema bool
	// Kind is pg_class.relkind, and empty when there is no such table.
	Kind    string
	Comment string
	Columns []stored
	Indexes []index
}

// index is one that is valid, and covers all rows by plain columns.
type index struct {
	Method          string
	Columns         []string
	Unique, Primary bool
}

// change is what a file does to the table's columns.
type change struct {
	Table, Comment string
	Added, Widened []stored
}

func (f *file) describe(ctx context.Context) (s shape, err error) {
	if err := f.Tx.QueryRow(ctx, describeSQL, f.target.Schema, f.target.Bare).Scan(&s); err != nil {
		return s, err
	}
	if s.Kind != "" && s.Kind != "r" && s.Kind != "p" {
		return s, fmt.Errorf("%s exists and is not a table. Name another with --table", f.target.Name())
	}
	return s, nil
}

// find matches a column of the table's in whatever case it was created.
func (s shape) find(name string) (stored, bool) {
	i := slices.IndexFunc(s.Columns, func(c stored) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(s.Columns, func(c stored) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return stored{}, false
	}
	return s.Columns[i], true
}

// plan settles each column's name, type and cast.
func (f *file) plan(ctx context.Context, s shape) (change, error) {
	todo := change{Table: f.target.Ident(), Comment: madeByLoad}
	var dated []*column
	for _, c := range f.columns {
		if err := f.planColumn(ctx, c, s, &todo); err != nil {
			return todo, err
		}
		if err := f.cast(c); err != nil {
			return todo, err
		}
		if c.stored.isDate() {
			dated = append(dated, c)
		}
	}
	order, err := f.orderOf(dated)
	if err == nil {
		_, err = f.Tx.Exec(ctx, dateOrderSQL, string(order))
	}
	return todo, err
}

func (f *file) planColumn(ctx context.Context, c *column, s shape, todo *change) error {
	var exists bool
	if c.stored, exists = s.find(c.Name); !exists {
		kind, err := f.infer(c)
		c.stored = newStored(c.Name, kind)
		todo.Added = append(todo.Added, c.stored)
		return err
	}
	c.Name = c.stored.Name
	kind, err := f.retype(ctx, c, s.Comment == madeByLoad)
	if err == nil && kind != c.stored.Declared {
		f.Note("changed column %s from %s to %s", records.Show(c.Name), brief.Replace(c.stored.Declared), brief.Replace(kind))
		c.stored = newStored(c.Name, kind)
		todo.Widened = append(todo.Widened, c.stored)
	}
	return err
}

// retype lets the first values decide the type of a column that a load made text for want of any.
func (f *file) retype(ctx context.Context, c *column, ours bool) (string, error) {
	if ours && c.stored.Declared == text && c.values > 0 {
		var vacant bool
		if err := f.Tx.QueryRow(ctx, db.RenderPG(vacantSQL, struct{ Table, Name string }{f.target.Ident(), c.Name})).Scan(&vacant); err != nil {
			return "", err
		}
		if vacant {
			return f.infer(c)
		}
	}
	return f.widen(c, ours)
}

var brief = strings.NewReplacer(timestamp, "timestamp", timestamptz, "timestamptz")

func (f *file) reshape(ctx context.Context, s shape, todo change) error {
	var added []string
	for _, c := range todo.Added {
		added = append(added, records.Show(c.Name)+" "+brief.Replace(c.Declared))
	}
	if !s.HasSchema {
		if err := f.define(ctx, "created schema "+f.target.Schema, db.RenderPG(schemaSQL, f.target.Schema)); err != nil {
			return err
		}
	}
	switch {
	case s.Kind == "":
		return f.define(ctx, "created the table with "+strings.Join(added, ", "), db.RenderPG(createSQL, todo))
	case len(added) > 0:
		f.Note("added %s", strings.Join(added, ", "))
	case len(todo.Widened) == 0:
		return nil
	}
	if _, err := f.Tx.Exec(ctx, db.RenderPG(alterSQL, todo)); err != nil {
		return fmt.Errorf("change the columns of %s: %w", f.target.Name(), db.WithDetail(err))
	}
	return nil
}

// define runs DDL, and notes what it did.
func (f *file) define(ctx context.Context, did, statement string) error {
	if _, err := f.Tx.Exec(ctx, statement); err != nil {
		return fmt.Errorf("%s: %w", statement, db.WithDetail(err))
	}
	f.Note("%s", did)
	return nil
}
