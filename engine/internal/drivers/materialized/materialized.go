// Package materialized is route 4 by ClickHouse's MaterializedPostgreSQL database engine.
//
// That engine cannot be paused, does not say how far it has got, and skips in silence what it cannot
// carry. So the driver refuses such tables beforehand, and keeps two records. The plan, a comment on
// the ClickHouse database, describes the tables as they were when their copy began. The mark, a
// comment on the publication, lists those whose copy ended. A copy that a restart of ClickHouse has
// cut short has no mark, and is made again.
//
// To pause, the slot is moved to another name. It goes on retaining WAL, and ClickHouse keeps asking
// for it until it is moved back.
package materialized

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/feed"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Where the copies are, and how their rows are versioned.
const (
	Database = "ny_citibike_materialized"
	Version  = "_version"
	Live     = "_sign = 1"
)

const pausedSuffix = "_paused"

var (
	namesSQL    = db.PG("drivers/materialized.sql#names")
	readSQL     = db.PG("drivers/materialized.sql#read")
	databaseSQL = db.CH("drivers/materialized.sql#database")
)

// Driver is the materialized_postgresql driver. Its methods work from any process.
type Driver struct {
	Servers *db.Servers
	// Tables are carried beside the pipeline's own.
	Tables []source.Name
	// Address is Postgres's host and port as ClickHouse reaches it. Empty means those of this program.
	Address string
	// Changed is called when new copies can be read. It must not block.
	Changed func()
}

// Route is route 4. ClickHouse goes on replicating when no engine runs.
func (d *Driver) Route() control.Route {
	return control.Route{Name: status.RouteMirror, Work: d.work, Switch: d, Standalone: true}
}

// names are those of the mirror's parts, which follow from the Postgres database's.
type names struct{ uuid, database, publication, slot string }

type plan struct {
	Began time.Time
	// Epoch is that of the ClickHouse process that began the copy.
	Epoch  string
	Tables []*source.Table
}

type mark struct {
	Began  time.Time
	Copied []string
}

// postgresSide is what Postgres has of the mirror.
type postgresSide struct {
	names
	published, copying bool
	mark               mark
	live, paused       *drivers.Slot
}

// sight is one look at both servers.
type sight struct {
	postgresSide
	exists bool
	plan   plan
	epoch  string
}

func (d *Driver) lookAtPostgres(ctx context.Context) (p postgresSide, err error) {
	if err := d.Servers.PG.QueryRow(ctx, namesSQL).Scan(&p.uuid, &p.database, &p.publication); err != nil {
		return p, err
	}
	p.slot = strings.ReplaceAll(p.uuid, "-", "_")
	// The slots are read first: one that exists while nothing copies then proves that the copy has ended.
	slots, err := drivers.ReadSlots(ctx, d.Servers, nil)
	if err != nil {
		return p, err
	}
	p.live, p.paused = slots.Find(p.slot), slots.Find(p.slot+pausedSuffix)
	var comment string
	err = d.Servers.PG.QueryRow(ctx, readSQL, p.publication, p.slot).Scan(&p.published, &comment, &p.copying)
	_ = json.Unmarshal([]byte(comment), &p.mark) // any other comment is no mark
	return p, err
}

func (d *Driver) look(ctx context.Context) (s sight, err error) {
	var comment string
	if err := d.Servers.CH.QueryRow(ctx, databaseSQL).Scan(&s.exists, &comment); err != nil {
		return s, err
	}
	_ = json.Unmarshal([]byte(comment), &s.plan) // any other comment is no plan
	if s.postgresSide, err = d.lookAtPostgres(ctx); err != nil {
		return s, err
	}
	s.epoch, err = feed.Epoch(ctx, d.Servers)
	return s, err
}

// complete reports whether the first copy has ended.
func (s sight) complete() bool { return !s.plan.Began.IsZero() && s.mark.Began.Equal(s.plan.Began) }

// gap says why the copies may lack changes, and is empty when they do not.
func (s sight) gap() string {
	switch {
	case !s.exists:
		return ""
	case !s.complete() && s.plan.Epoch != s.epoch:
		return "ClickHouse restarted before its copy was known to be complete"
	case s.complete() && s.live == nil && s.paused == nil:
		return "slot " + s.slot + " was dropped"
	case s.paused != nil:
		return s.paused.Loss()
	}
	return s.live.Loss()
}

// Stored is a table's name in [Database].
func Stored(schema, table string) string { return schema + "." + table }

func copyOf(t *source.Table) mirror.Table {
	return mirror.Table{Table: t, Database: Database, Stored: Stored(t.Schema, t.Name), Live: Live, Foreign: true}
}

// Copies lists the tables whose copy is complete.
func (d *Driver) Copies(ctx context.Context) (copies []mirror.Table, err error) {
	s, err := d.look(ctx)
	for _, t := range s.plan.Tables {
		if s.complete() && slices.Contains(s.mark.Copied, t.Name) {
			copies = append(copies, copyOf(t))
		}
	}
	return copies, err
}

// Slot names the mirror's slot, which has another name while it is paused. It does not ask ClickHouse.
func (d *Driver) Slot(ctx context.Context) (string, error) {
	p, err := d.lookAtPostgres(ctx)
	if p.paused != nil {
		return p.paused.Name, err
	}
	return p.slot, err
}
