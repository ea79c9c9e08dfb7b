package mirror

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

// survey is one look at both servers.
type survey struct {
	wanted    []Wanted
	layouts   map[string]sink.Layout
	requests  map[string]string
	inventory sink.Inventory
}

func (s *session) survey(ctx context.Context) (v survey, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	if v.requests, err = resyncRequests(ctx, s.Servers); err != nil {
		return v, err
	}
	var carried, named []source.Name
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		if live := s.tables[name].live; live != nil && s.Guest {
			carried = append(carried, source.Name{Schema: live.Source.Schema, Table: name})
		}
	}
	named, v.layouts = s.configured()
	if v.wanted, err = listWanted(ctx, s.Servers, carried, named); err != nil {
		return v, err
	}
	v.inventory, err = s.sink.Inventory(ctx)
	return v, err
}

// review compares what is wanted with what there is, and orders the copies that close the difference.
func (s *session) review(ctx context.Context) error {
	v, err := s.survey(ctx)
	if err != nil {
		return err
	}
	var orders []*order
	unwanted := maps.Clone(s.tables)
	for _, w := range v.wanted {
		delete(unwanted, w.Name)
		o, err := s.reviewTable(ctx, v, w)
		if err != nil {
			return err
		}
		if o != nil {
			orders = append(orders, o)
		}
	}
	for name, t := range unwanted {
		s.retire(name, t)
	}
	s.warnOfStrayLayouts(v)
	if !s.copying && (len(orders) > 0 || s.stream == nil) {
		s.startJob(orders)
	}
	s.reviewed = time.Now()
	return nil
}

// warnOfStrayLayouts catches a misspelt table, whose settings would otherwise do nothing without a word.
func (s *session) warnOfStrayLayouts(v survey) {
	strays := slices.DeleteFunc(slices.Sorted(maps.Keys(v.layouts)), func(name string) bool {
		return slices.ContainsFunc(v.wanted, func(w Wanted) bool { return strings.EqualFold(w.Name, name) })
	})
	if len(strays) > 0 && !slices.Equal(strays, s.strays) {
		s.run.Log.Warn("mirror.storage has settings for tables that are not mirrored. Check their names, or add them to mirror.tables", "tables", strays)
	}
	s.strays = strays
}

func (s *session) reviewTable(ctx context.Context, v survey, w Wanted) (*order, error) {
	t := s.table(w.Name)
	layout, configured := v.layouts[strings.ToLower(w.Name)]
	if t.live != nil {
		if s.Guest && !configured {
			layout = t.live.Layout
		}
		if err := s.inspect(ctx, t.live, v.inventory); err != nil {
			return nil, err
		}
	}
	if w.Refusal != nil {
		s.refuse(t, w)
		return nil, nil
	}
	if err := s.follow(ctx, t, w.Table); err != nil || t.ordered {
		return nil, err
	}
	o := &order{table: t, request: v.requests[w.Name], copy: sink.Copy{Source: w.Table, Layout: layout, Whole: w.Name == dimension}}
	if err := obstacle(o, v.inventory); err != nil {
		s.stop(t, err)
		return nil, nil
	}
	why := o.reason()
	if why == "" {
		t.report, t.failures = sink.Report{Note: note(w.Table)}, 0
		s.keepUp(t)
		return nil, nil
	}
	if t.report.Copying = why; time.Now().Before(t.retryAt) {
		return nil, nil
	}
	t.report = sink.Report{Copying: why}
	return o, nil
}

// inspect abandons a copy that someone else has dropped, replaced or taken over.
func (s *session) inspect(ctx context.Context, live *target, inventory sink.Inventory) (err error) {
	if !inventory.Has(&live.Copy) {
		s.abandon(live, "its table in ClickHouse is gone, or is another")
		live.usurped = false
	} else if !live.inspected {
		if live.usurped, err = s.sink.HasClockVersions(ctx, live.at); live.usurped {
			s.abandon(live, "another mirror wrote to it")
		}
		live.inspected = true
	}
	return err
}

// reason says why the table needs a fresh copy, and is empty when it does not.
func (o *order) reason() string {
	switch live := o.table.live; {
	case o.request != "":
		return "a resync was asked for"
	case live == nil:
		return "first copy"
	case !live.Layout.Equal(o.copy.Layout):
		return "its storage settings changed"
	default:
		return live.Stale
	}
}

func obstacle(o *order, inventory sink.Inventory) error {
	switch name, versioned := inventory.Stranger(o.copy.Live()); {
	case name != "" && !versioned:
		return fmt.Errorf("ClickHouse has a table %s.%s that is no mirror, in the place of %s. Rename or drop it", db.Schema, name, o.copy.Source)
	case o.request == "" && (name != "" || o.table.live != nil && o.table.live.usurped):
		return fmt.Errorf("another mirror made or wrote to the ClickHouse table %s.%s, and its row versions would hide new changes. "+
			"Stop that mirror, then run `citibike-tui resync %[2]s` to replace the table", db.Schema, o.copy.Source.Name)
	}
	return o.copy.Layout.Check(o.copy.Source)
}

// refuse stops a table that cannot be mirrored. One that has lost its key leaves the publication, where its updates would fail.
func (s *session) refuse(t *table, w Wanted) {
	s.stop(t, w.Refusal)
	for _, c := range []*target{t.live, t.next} {
		if c != nil {
			s.abandon(c, "it could not be mirrored for a while")
		}
	}
	if t.live != nil && w.Table != nil && w.Table.Membership != 0 && !w.Table.Filtered {
		s.chore(t, func(ctx context.Context) error { return w.Table.Unpublish(ctx, s.Servers.PG) })
	}
}

// retire forgets a table that is no longer wanted. Its rows stay in ClickHouse.
func (s *session) retire(name string, t *table) {
	if t.ordered {
		return
	}
	delete(s.tables, name)
	if t.live == nil {
		return
	}
	s.run.Log.Info("a table has left the mirror, and its rows stay in ClickHouse", "table", name)
	s.rebind()
	s.saveSoon = true
	was := t.live.Source
	s.chore(new(table), func(ctx context.Context) error {
		if now, err := was.Reread(ctx, s.Servers.PG); err == nil && now.Membership == was.Membership {
			return now.Unpublish(ctx, s.Servers.PG)
		}
		return nil
	})
}

// follow brings the copies' descriptions up to the catalog's, or abandons the copies.
func (s *session) follow(ctx context.Context, t *table, now *source.Table) error {
	for _, c := range []*target{t.live, t.next} {
		if c == nil || c.Stale != "" {
			continue
		}
		switch drift := source.Follow(c.Source, now); {
		case drift.Rebuild != "":
			s.abandon(c, drift.Rebuild)
		case len(drift.Added) > 0 && c == t.next:
			s.abandon(c, "column "+drift.Added[0].Name+" was added")
		case len(drift.Added) > 0:
			if err := s.addColumns(ctx, c, drift); err != nil {
				return err
			}
		case !reflect.DeepEqual(c.Source, drift.Table):
			c.Source = drift.Table
			s.rebind()
		}
	}
	return nil
}
