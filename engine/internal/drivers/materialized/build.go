package materialized

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

var (
	createSQL          = db.CH("drivers/materialized.sql#create")
	dropSQL            = db.CH("drivers/materialized.sql#drop")
	readableSQL        = db.CH("drivers/materialized.sql#readable")
	markSQL            = db.PG("drivers/materialized.sql#mark")
	dropPublicationSQL = db.PG("drivers/materialized.sql#drop_publication")
	identitySQL        = db.PG("drivers/materialized.sql#identity")
)

func (d *Driver) address() string { return cmp.Or(d.Address, d.Servers.PGAddress()) }

// build starts over: a new database, publication and slot, and a copy of every table.
func (d *Driver) build(ctx context.Context, s sight, tables []*source.Table) error {
	switch {
	case s.exists && s.plan.Began.IsZero():
		return errors.New("ClickHouse has a database " + Database + " that this program did not make. Rename or drop it")
	case s.published && !s.ours():
		return fmt.Errorf("publication %s exists, perhaps for another MaterializedPostgreSQL database, and ClickHouse would drop it. If nothing reads it, run: %s",
			s.publication, db.RenderPG(dropPublicationSQL, s.publication))
	}
	if err := d.checkZones(ctx); err != nil {
		return err
	}
	if err := d.remove(ctx, s); err != nil {
		return err
	}
	var list []string
	for _, t := range tables {
		// The builtin driver leaves the pipeline's tables with full identities.
		if list = append(list, Stored(t.Schema, t.Name)); t.Leaves[0].Full {
			if _, err := d.Servers.PG.Exec(ctx, db.RenderPG(identitySQL, t)); err != nil {
				return err
			}
		}
	}
	described, _ := json.Marshal(plan{Began: time.Now(), Epoch: s.epoch, Tables: tables}) // they were read from JSON
	login := d.Servers.PGConfig()
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"allow_experimental_database_materialized_postgresql": 1}))
	err := d.Servers.CH.Exec(ctx, db.RenderCH(createSQL, struct {
		UUID, Address, Database, User, Password, Plan string
		Tables                                        []string
	}{s.uuid, d.address(), s.database, login.User, login.Password, string(described), list}))
	if err != nil {
		return fmt.Errorf("create the MaterializedPostgreSQL database %s: %w", Database, err)
	}
	return nil
}

// ours reports whether the publication belongs to this mirror. Its name is the same for every
// MaterializedPostgreSQL database that reads this Postgres database.
func (s sight) ours() bool {
	return !s.plan.Began.IsZero() || s.live != nil || s.paused != nil || !s.mark.Began.IsZero()
}

// remove drops the database, and what ClickHouse leaves in Postgres when it cannot reach it.
func (d *Driver) remove(ctx context.Context, s sight) error {
	if !s.plan.Began.IsZero() {
		if err := d.Servers.CH.Exec(ctx, dropSQL); err != nil {
			return err
		}
	}
	if s.ours() {
		if _, err := d.Servers.PG.Exec(ctx, db.RenderPG(dropPublicationSQL, s.publication)); err != nil {
			return err
		}
	}
	return errors.Join(d.dropSlot(ctx, s.slot), d.dropSlot(ctx, s.slot+pausedSuffix))
}

// work names the tables that are refused, and marks each copy once it has ended.
func (d *Driver) work(ctx context.Context, run *control.Run) error {
	wanted, err := d.list(ctx)
	if err != nil {
		return err
	}
	for _, w := range wanted {
		if w.Refusal != nil {
			run.Log.Warn("a table is not mirrored", "error", w.Refusal.Error())
		}
	}
	run.Ready()
	return pace.Until(ctx, drivers.PollEvery, func() (bool, error) {
		s, err := d.look(ctx)
		if err != nil || !s.exists || s.complete() || s.gap() != "" || s.copying || s.live == nil {
			return false, err
		}
		return false, d.markCopied(ctx, s)
	})
}

func (d *Driver) markCopied(ctx context.Context, s sight) error {
	m := mark{Began: s.plan.Began}
	for _, t := range s.plan.Tables {
		var rows uint64
		if err := d.Servers.CH.QueryRow(ctx, db.RenderCH(readableSQL, copyOf(t).From())).Scan(&rows); err == nil {
			m.Copied = append(m.Copied, t.Name)
		} else if db.Classify(err) != db.Missing {
			return err
		}
	}
	// A resync from another process may have replaced the database meanwhile.
	if now, err := d.look(ctx); err != nil || !now.plan.Began.Equal(m.Began) || now.epoch != s.epoch {
		return err
	}
	text, _ := json.Marshal(m) // a time and names always encode
	if _, err := d.Servers.PG.Exec(ctx, db.RenderPG(markSQL, struct{ Publication, Mark string }{s.publication, string(text)})); err != nil {
		return err
	}
	d.Changed()
	return nil
}

// Resync copies every table afresh, whichever are named: ClickHouse loses changes when it adds one table alone.
func (d *Driver) Resync(ctx context.Context, names ...string) error {
	wanted, err := d.list(ctx)
	if err != nil {
		return err
	}
	chosen, err := mirror.Choose(wanted, names)
	if err != nil {
		return err
	}
	for _, w := range chosen {
		if w.Refusal != nil && len(names) > 0 {
			return w.Refusal
		}
	}
	s, err := d.look(ctx)
	switch {
	case err != nil:
		return err
	case !s.exists || s.paused != nil && !s.paused.Lost:
		return errors.New("the mirror is stopped, and a resync would start it. Run `citibike-tui route start mirror` first")
	}
	tables, err := d.carried(ctx)
	if err != nil {
		return err
	}
	return d.build(ctx, s, tables)
}

// Remains says what is left of the mirror, its slot aside, and is empty once it is deleted.
func (d *Driver) Remains(ctx context.Context) (string, error) {
	switch s, err := d.look(ctx); {
	case err != nil:
		return "", err
	case !s.plan.Began.IsZero():
		return "ClickHouse has database " + Database, nil
	case s.published && s.ours():
		return "publication " + s.publication + " exists", nil
	}
	return "", nil
}

// Deletion is what [Driver.Delete] executes, for the user to read first.
func (*Driver) Deletion() []string {
	return []string{strings.TrimSpace(dropSQL) + " -- with its tables, its publication and its slot"}
}

// Delete ends the mirror. Its tables cannot outlive it.
func (d *Driver) Delete(ctx context.Context) error {
	s, err := d.look(ctx)
	if err != nil {
		return err
	}
	return d.remove(ctx, s)
}
