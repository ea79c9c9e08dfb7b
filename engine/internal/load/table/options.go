package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

// The modes.
const (
	Append       = "append"
	Overwrite    = "overwrite"
	Upsert       = "upsert"
	DeleteInsert = "delete-insert"
)

// Modes lists them, the default first.
var Modes = []string{Append, Overwrite, Upsert, DeleteInsert}

// Options is what the user asked for.
type Options struct {
	Table string
	Mode  string
	Key   []string
	GIN   bool
	// Mirror gives the table a primary key if it would have none.
	Mirror bool
	// Order and Mark are zero where each file is to show its own.
	Order spelling.Order
	Mark  spelling.Mark
}

// Target is a table of the user's, which need not exist yet.
type Target struct {
	Options
	Schema, Bare string
}

// New checks the options. It asks no server.
func New(o Options) (*Target, error) {
	name, err := source.ParseName(foldUnquoted(o.Table))
	if err != nil {
		return nil, err
	}
	t := &Target{Options: o, Schema: name.Schema, Bare: name.Table}
	t.Mode, t.Key = cmp.Or(strings.ToLower(o.Mode), Append), nil
	for _, written := range o.Key {
		key := fold(written)
		if key == "" || slices.Contains(t.Key, key) {
			return nil, errors.New("--key has an empty name, or a name twice. Write it as --key id, or --key city,day")
		}
		t.Key = append(t.Key, key)
	}
	switch {
	case !slices.Contains(Modes, t.Mode):
		return nil, fmt.Errorf("there is no mode %q. Use one of %s", o.Mode, strings.Join(Modes, ", "))
	case len(t.Key) == 0 && (t.Mode == Upsert || t.Mode == DeleteInsert):
		return nil, fmt.Errorf("mode %s matches rows by a key. Name its columns, such as --key id", t.Mode)
	case len(t.Schema) > maxName || len(t.Bare) > maxName:
		return nil, fmt.Errorf("%s is too long a name, as Postgres keeps only %d bytes. Shorten it", name, maxName)
	case t.isReserved():
		return nil, fmt.Errorf("%s belongs to the pipeline or to Postgres. Name a table of your own, or leave --table out to load trip files", name)
	}
	return t, nil
}

func (t *Target) isReserved() bool {
	if t.Schema == db.Schema {
		return strings.HasPrefix(t.Bare, "sim_") || strings.HasPrefix(t.Bare, "trip_history") || t.Bare == "stations" || t.Bare == "station_status"
	}
	return t.Schema == db.ControlSchema || t.Schema == db.ForeignSchema || t.Schema == "information_schema" || strings.HasPrefix(t.Schema, "pg_")
}

// foldUnquoted lowers the case outside double quotes, as SQL does.
func foldUnquoted(name string) string {
	parts := strings.Split(name, `"`)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ToLower(parts[i])
	}
	return strings.Join(parts, `"`)
}

// Name is schema.table.
func (t *Target) Name() string { return t.Schema + "." + t.Bare }

// Ident is the name as SQL takes it.
func (t *Target) Ident() string { return db.PGIdent(t.Schema, t.Bare) }

// Ordered is true, since a later file may replace the rows of an earlier one.
func (*Target) Ordered() bool { return true }
