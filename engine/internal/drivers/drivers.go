// Package drivers is route 4 where another product does the replication.
//
// [External] only watches a mirror's slot and tables. [Managed] also pauses, resumes and deletes it,
// through an API of package api. Package materialized has ClickHouse's own engine do the work.
//
// None of them writes a row. A slot counts as the mirror's only when the user or the product says
// that it is, since a teardown drops it.
package drivers

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

// PollEvery is the pace of a wait for another product.
const PollEvery = 200 * time.Millisecond

var hasRowsSQL = db.PG("drivers/slots.sql#has_rows")

// Unseen is the answer to a question that cannot be settled from here. Its text says what is known,
// and what the user should check.
type Unseen string

func (u Unseen) Error() string { return string(u) }

// ErrOwnPace answers a request for a run now.
var ErrOwnPace = errors.New("this mirror keeps its own pace, and cannot be asked for a run now")

// Unused reports whether a table is one of the pipeline's own that has no rows. Not every mirror
// carries all of those, and nothing is missing while they are empty.
func Unused(ctx context.Context, s *db.Servers, t *source.Table) bool {
	var used bool
	return t != nil && t.Schema == db.Schema && s.PG.QueryRow(ctx, db.RenderPG(hasRowsSQL, t)).Scan(&used) == nil && !used
}

// Owed leaves out of wanted the [Unused] tables that have no copy.
func Owed(ctx context.Context, s *db.Servers, wanted []mirror.Wanted, copies []mirror.Table) []mirror.Wanted {
	return slices.DeleteFunc(wanted, func(w mirror.Wanted) bool {
		return !copied(copies, w.Name) && Unused(ctx, s, w.Table)
	})
}

var logicalSQL = db.PG("drivers/slots.sql#logical")

// Slot is a logical replication slot of this database.
type Slot struct {
	Name         string
	Active, Lost bool
	// Behind is the WAL that it has not confirmed.
	Behind int64
}

// Slots is a list of them.
type Slots []Slot

// ReadSlots measures Behind up to a WAL position, or with nil up to the present one.
func ReadSlots(ctx context.Context, s *db.Servers, position *string) (Slots, error) {
	rows, _ := s.PG.Query(ctx, logicalSQL, position)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Slot])
}

// Find returns nil when there is no slot of that name.
func (slots Slots) Find(name string) *Slot {
	if i := slices.IndexFunc(slots, func(s Slot) bool { return s.Name == name }); i >= 0 {
		return &slots[i]
	}
	return nil
}

// Loss says why changes can no longer be had from the slot, and is empty while they can.
func (s *Slot) Loss() string {
	if s == nil || !s.Lost {
		return ""
	}
	return "Postgres has invalidated slot " + s.Name + " and discarded its WAL"
}

// AwaitPosition polls reached with the WAL position of this moment. It writes nothing, not even to the WAL.
func AwaitPosition(ctx context.Context, s *db.Servers, reached func(position *string) (bool, error)) error {
	flushed, err := source.Flushed(ctx, s.PG)
	if err != nil {
		return err
	}
	return pace.Until(ctx, PollEvery, func() (bool, error) { return reached(new(flushed.String())) })
}
