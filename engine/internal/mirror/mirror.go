// Package mirror is route 4: logical replication from Postgres into ReplacingMergeTree tables.
//
// Each change becomes a row with a version. Versions follow the stream's order,
// which is commit order, and a replay gives out the same ones, so writing a
// change twice is harmless. The slot is confirmed only up to a checkpoint that
// ClickHouse has on disk, and a restart replays from there.
//
// A table is copied into a staging table, which takes the stream's changes from
// before the snapshot on. Copied rows have version 0, so any change outranks
// them. When the stream has passed the snapshot, the staging table is swapped
// in. A first copy, an added table, a resync and a change of shape all go this
// way, while the other tables go on.
//
// One goroutine, the session, owns all state. Beside it run the stream's
// reader, one batch on its way to ClickHouse, and one job of copies. Other
// processes speak to the session through Postgres, and hear from it through
// the ledger in ClickHouse.
package mirror

import (
	"cmp"
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Mirror is the builtin driver. Its methods work from any process, whichever one runs the route.
type Mirror struct {
	Servers *db.Servers
	// Tables are carried beside the built-in ones and those that [Mirror.Add] has stored.
	Tables []source.Name
	// Layouts are by bare table name, in lower case.
	Layouts map[string]sink.Layout
	// Reconfigured, if set, gives the Tables and Layouts that are in force now.
	Reconfigured func() ([]source.Name, map[string]sink.Layout)
	// Guest is true for a short command, whose configuration may say less than the one that the
	// mirror usually runs under. It lets no table go, and keeps layouts that it knows nothing of.
	Guest bool
	// Interval is the longest that a committed change waits for its batch.
	Interval time.Duration
	// Changed, if set, is called when a table or a column has appeared or changed in ClickHouse. It must not block.
	Changed func()

	// Tests shorten the patience, and show that the steps must not change places.
	patience time.Duration
	steps    []step
}

// Route is route 4, for the leader to run.
func (m *Mirror) Route() control.Route {
	return control.Route{Name: status.RouteMirror, Work: m.work}
}

func (m *Mirror) configured() ([]source.Name, map[string]sink.Layout) {
	if m.Reconfigured != nil {
		return m.Reconfigured()
	}
	return m.Tables, m.Layouts
}

// timeout is how long a server may make no progress before the session starts over.
func (m *Mirror) timeout() time.Duration { return cmp.Or(m.patience, 90*time.Second) }

func (m *Mirror) work(ctx context.Context, run *control.Run) error {
	out, err := sink.Open(ctx, m.Servers, m.timeout())
	if err != nil {
		return err
	}
	defer out.Close()
	return newSession(m, out, run).serve(ctx)
}
