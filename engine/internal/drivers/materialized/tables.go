package materialized

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var rowsSQL = db.CH("drivers/materialized.sql#rows")

const resync = "Run `citibike-tui resync --all`"

// list describes every table that is asked for, and refuses those that the engine cannot carry.
func (d *Driver) list(ctx context.Context) ([]mirror.Wanted, error) {
	wanted, err := mirror.ListWanted(ctx, d.Servers, d.Tables)
	for i, w := range wanted {
		if w.Refusal == nil {
			wanted[i].Refusal = refusal(w.Table)
		}
	}
	return wanted, err
}

func refusal(t *source.Table) error {
	refuse := func(cause, remedy string) error {
		return fmt.Errorf("%s %s, which MaterializedPostgreSQL cannot carry. %s", t, cause, remedy)
	}
	reserved := slices.IndexFunc(t.Columns, func(c source.Column) bool { return c.Name == "_sign" || c.Name == Version })
	switch {
	case t.Kind == "p":
		return refuse("is partitioned", "Use the builtin driver")
	// The engine's list of tables has no quoting, and its queries put names between quotes as they are.
	case strings.ContainsAny(t.Schema+t.Name, `,.()"'\ `):
		return refuse("has a space or punctuation in its name", "Rename it, or use the builtin driver")
	case reserved >= 0:
		return refuse("has a column named "+t.Columns[reserved].Name, "Rename that, or use the builtin driver")
	case !t.Leaves[0].SendsKey && (t.Schema != db.Schema || !t.Leaves[0].Full):
		return refuse("has a replica identity other than its key", "Run: "+db.RenderPG(identitySQL, t))
	}
	return nil
}

// carried lists the tables that ClickHouse is to be given, by name.
func (d *Driver) carried(ctx context.Context) (tables []*source.Table, err error) {
	wanted, err := d.list(ctx)
	for _, w := range wanted {
		if w.Refusal == nil {
			tables = append(tables, w.Table)
		}
	}
	slices.SortFunc(tables, func(a, b *source.Table) int { return strings.Compare(a.Name, b.Name) })
	return tables, err
}

// Wanted lists the tables that the mirror should carry.
func (d *Driver) Wanted(ctx context.Context) ([]mirror.Wanted, error) {
	wanted, err := d.list(ctx)
	if err != nil {
		return nil, err
	}
	copies, err := d.Copies(ctx)
	return drivers.Owed(ctx, d.Servers, wanted, copies), err
}

// Probe reads the mirror's pane.
func (d *Driver) Probe(ctx context.Context) (status.Mirror, error) {
	s, err := d.look(ctx)
	if err != nil {
		return status.Mirror{}, err
	}
	// Another process may have been configured with more tables.
	all := Driver{Servers: d.Servers, Tables: slices.Clone(d.Tables)}
	for _, t := range s.plan.Tables {
		all.Tables = append(all.Tables, source.Name{Schema: t.Schema, Table: t.Name})
	}
	wanted, err := all.list(ctx)
	if err != nil {
		return status.Mirror{}, err
	}
	var rows map[string]int64
	err = d.Servers.CH.QueryRow(ctx, rowsSQL).Scan(&rows)
	pane := status.Mirror{Tables: []status.MirrorTable{}, NeedsResync: s.gap()}
	for _, w := range wanted {
		table := s.judge(w)
		if w.Table != nil {
			table.Rows = rows[Stored(w.Table.Schema, w.Table.Name)]
		}
		if w.Refusal != nil && table.Rows == 0 && drivers.Unused(ctx, d.Servers, w.Table) {
			table.State, table.Note, table.Error = status.TablePaused, table.Error, ""
		}
		pane.Tables = append(pane.Tables, table)
	}
	return pane, err
}

// judge says how one table stands. ClickHouse tells only its log when it gives one up.
func (s sight) judge(w mirror.Wanted) status.MirrorTable {
	stopped := func(why string) status.MirrorTable {
		return status.MirrorTable{Name: w.Name, State: status.TableStopped, Error: why}
	}
	i := slices.IndexFunc(s.plan.Tables, func(t *source.Table) bool { return t.Name == w.Name })
	table := status.MirrorTable{Name: w.Name, State: status.TableStreaming}
	switch {
	case w.Refusal != nil:
		return stopped(w.Refusal.Error())
	case !s.exists:
		table.State = status.TablePaused
	case i < 0:
		return stopped(w.Table.String() + " was not among the tables when the mirror was made. " + resync)
	case !s.complete():
		table.State, table.Note = status.TableCopying, "first copy"
	case !slices.Contains(s.mark.Copied, w.Name):
		return stopped("ClickHouse could not copy " + w.Table.String() + ", and its log has the cause, such as a NaN in a numeric. " + resync + " once that is mended")
	case drift(s.plan.Tables[i], w.Table) != "":
		return stopped("MaterializedPostgreSQL cannot follow " + w.Table.String() + ", since " + drift(s.plan.Tables[i], w.Table) + ". " + resync)
	case s.live == nil:
		table.State = status.TablePaused
	case w.Table.Leaves[0].CanToast:
		table.Note = "an update that leaves a value of about 2 kB or more alone empties it in ClickHouse"
	}
	return table
}

// drift says what has happened to a table that the engine does not follow.
func drift(was, now *source.Table) string {
	then := *was
	then.Membership = now.Membership // of the builtin driver's publication
	change := source.Follow(&then, now)
	switch {
	case len(change.Added) > 0:
		return "column " + change.Added[0].Name + " was added"
	case now.Leaves[0].Full:
		return "its replica identity became FULL"
	case source.Rewritten(was, now):
		return cmp.Or(change.Rebuild, "it was truncated or rewritten")
	}
	return change.Rebuild
}
