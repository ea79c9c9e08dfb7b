package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	publishedSQL    = db.PG("checks/postgres.sql#published")
	foreignTableSQL = db.PG("checks/postgres.sql#foreign_table")
	reachSQL        = db.PG("checks/postgres.sql#reach")
)

const unbuilt = "the pipeline is not set up yet"

func (s *Subject) routes(context.Context) (finding, error) {
	if !s.Built {
		return skip(unbuilt), nil
	}
	var states, unavailable, reasons []string
	for _, route := range s.Status.Routes {
		if route.State == status.Failing {
			return fail("route "+route.Name+" is failing: "+route.Error, "It is tried again by itself once the cause is mended."), nil
		}
		if states = append(states, route.Name+" "+string(route.State)); route.Unavailable != "" {
			unavailable, reasons = append(unavailable, route.Name), append(reasons, route.Name+": "+route.Unavailable)
		}
	}
	if why := s.Status.Mirror.Value.NeedsResync; why != "" {
		return fail(why, "Run `citibike-tui resync --all`."), nil
	}
	if len(unavailable) > 0 {
		return warn("unavailable here: "+strings.Join(unavailable, ", "), strings.Join(reasons, "; ")), nil
	}
	return pass(strings.Join(states, ", ")), nil
}

// published is a table in the publication. Root is its name in ClickHouse.
type published struct {
	Schema, Name, Root string
	HasIdentity        bool
}

func (s *Subject) published(ctx context.Context) ([]published, error) {
	rows, _ := s.Servers.PG.Query(ctx, publishedSQL)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[published])
}

func (s *Subject) replicaIdentities(ctx context.Context) (finding, error) {
	tables, err := s.published(ctx)
	if err != nil {
		return finding{}, err
	}
	for _, t := range tables {
		if name := db.PGIdent(t.Schema, t.Name); !t.HasIdentity {
			return fail(t.Schema+"."+t.Name+" is published with no replica identity, so its UPDATEs and DELETEs fail",
				"Give it a primary key, or run: ALTER PUBLICATION "+db.Publication+" DROP TABLE "+name), nil
		}
	}
	wanted, err := s.Wanted(ctx)
	if err != nil {
		return finding{}, err
	}
	var loose, statements []string
	for _, w := range wanted {
		if w.Refusal != nil {
			return fail(w.Name+" cannot be mirrored", w.Refusal.Error()), nil
		}
		// The mirror sets the identity itself as it publishes a table.
		if needed := w.Table.IdentityStatements(); len(needed) > 0 && slices.ContainsFunc(tables, func(t published) bool { return t.Root == w.Name }) {
			loose, statements = append(loose, w.Table.String()), append(statements, needed...)
		}
	}
	if len(loose) > 0 {
		return warn("an update that leaves a long value alone does not send it, in "+few(loose), "As the owner, run: "+few(statements)), nil
	}
	return pass(fmt.Sprintf("%d tables can name their rows", len(wanted))), nil
}

func (s *Subject) publication(ctx context.Context) (finding, error) {
	tables, err := s.published(ctx)
	if err != nil || len(tables) == 0 {
		return skip("publication " + db.Publication + " has no tables, or does not exist"), err
	}
	copies, err := s.Copies(ctx)
	if err != nil {
		return finding{}, err
	}
	var missing, names []string
	for _, t := range tables {
		copied := slices.ContainsFunc(copies, func(c mirror.Table) bool { return c.Name == t.Root })
		copying := slices.ContainsFunc(s.Status.Mirror.Value.Tables, func(m status.MirrorTable) bool {
			return m.State == status.TableCopying && strings.HasSuffix("."+m.Name, "."+t.Root)
		})
		if !copied && !copying {
			missing, names = append(missing, t.Schema+"."+t.Name), append(names, db.PGIdent(t.Schema, t.Name))
		}
	}
	if len(missing) > 0 {
		return fail("published, but not in ClickHouse: "+few(missing),
			"Add each to the mirror (mirror.tables), or run: ALTER PUBLICATION "+db.Publication+" DROP TABLE "+strings.Join(names, ", ")), nil
	}
	return pass(fmt.Sprintf("all %d are in ClickHouse", len(tables))), nil
}

// idlePushdown says why route 5 cannot be tried, or is empty.
func (s *Subject) idlePushdown() string {
	switch route := s.route(status.RoutePushdown); {
	case !s.Built:
		return unbuilt
	case route.Unavailable != "":
		return "route pushdown is unavailable"
	case route.State == status.Stopped:
		return "route pushdown is stopped"
	}
	return ""
}

func (s *Subject) foreignTables(ctx context.Context) (finding, error) {
	if why := s.idlePushdown(); why != "" {
		return skip(why), nil
	}
	differences, err := s.OutOfStep(ctx)
	switch {
	case len(differences) == 0:
		return pass("each matches its twin"), err
	case s.Status.Store.Adopted:
		return warn(few(differences), "Alter those foreign tables, or import them again; nothing is changed in an adopted deployment."), err
	default:
		return fail(few(differences), "Run `citibike-tui route stop pushdown`, then `citibike-tui route start pushdown`."), err
	}
}

func (s *Subject) reach(ctx context.Context) (finding, error) {
	if why := s.idlePushdown(); why != "" {
		return skip(why), nil
	}
	var table string
	if err := s.Servers.PG.QueryRow(ctx, foreignTableSQL).Scan(&table); errors.Is(err, pgx.ErrNoRows) {
		return skip("there is no foreign table to try"), nil
	} else if err != nil {
		return finding{}, err
	}
	began := time.Now()
	if _, err := s.Servers.PG.Exec(ctx, db.RenderPG(reachSQL, table)); err != nil {
		return fail(s.Servers.Redact(err.Error()),
			"Let Postgres connect to the host and port of server "+db.ForeignServer+". With the bridge, those are pushdown.advertise, served on pushdown.listen."), nil
	}
	return pass(fmt.Sprintf("read %s.%s in %s", db.ForeignSchema, table, time.Since(began).Round(time.Millisecond))), nil
}

func (s *Subject) freshness(context.Context) (finding, error) {
	pane := s.Status.Feed
	for _, view := range pane.Value.Views {
		if view.State == status.ViewFailed {
			return fail(view.Name+" failed: "+view.Error, "Check feed.source, and that ClickHouse itself can reach it."), nil
		}
	}
	i := slices.IndexFunc(s.Status.Warnings, func(w status.Warning) bool { return w.Kind == status.WarnFeedAge })
	switch {
	case !s.Built:
		return skip(unbuilt), nil
	case pane.Stale():
		return finding{}, errors.New(pane.Error)
	case pane.Value.Recorded:
		return skip("a recording is as old as the day it was made"), nil
	case pane.Value.Newest.IsZero():
		return warn("no snapshot has landed yet", "Start route feed, in the console or under `citibike-tui run`."), nil
	case i >= 0 && s.route(status.RouteFeed).State == status.Stopped:
		return warn(s.Status.Warnings[i].Message+", and route feed is stopped", "Start route feed, in the console or under `citibike-tui run`."), nil
	case i >= 0:
		return fail(s.Status.Warnings[i].Message, s.Status.Warnings[i].Remedy), nil
	}
	return pass(fmt.Sprintf("the newest snapshot is %.0f s old", pane.Value.AgeSeconds)), nil
}
