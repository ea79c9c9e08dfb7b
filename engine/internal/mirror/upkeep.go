package mirror

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

// addColumns follows an ADD COLUMN in place.
func (s *session) addColumns(ctx context.Context, t *target, drift source.Drift) error {
	if err := s.settle(ctx); err != nil || t.Stale != "" {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	conn, err := s.valueConn(ctx)
	if err != nil {
		return err
	}
	missing := map[string][]byte{}
	maps.Copy(missing, t.Missing)
	after := t.fields[len(t.fields)-1].Name
	for _, c := range drift.Added {
		if missing[c.Name], err = drift.Table.MissingValue(ctx, conn, c); err != nil {
			return err
		}
		if err := s.sink.AddColumn(ctx, &t.Copy, c.Field(), after, missing[c.Name]); err != nil {
			return err
		}
		s.run.Log.Info("added a column", "table", t.Source.String(), "column", c.Name)
		after = c.Name
	}
	t.Source, t.Missing = drift.Table, missing
	t.fields, t.spare = t.Fields(), nil
	s.rebind()
	return s.announce(s.life)
}

// announce saves the ledger, from which the listener reads the tables.
func (s *session) announce(ctx context.Context) error {
	err := s.settle(ctx)
	if err == nil && s.Changed != nil {
		s.Changed()
	}
	return err
}

// note is what the user should know of a table that is mirrored.
func note(t *source.Table) string {
	var notes []string
	if len(t.IdentityStatements()) > 0 {
		notes = append(notes, "An update that leaves a long value alone would stop this table. "+t.IdentityAdvice())
	}
	if len(t.Generated) > 0 {
		notes = append(notes, "These generated columns are left out: "+strings.Join(t.Generated, ", "))
	}
	return strings.Join(notes, ". ")
}

// keepUp gives new partitions their replica identity, and looks again at a table that was small when it was copied.
func (s *session) keepUp(t *table) {
	live, described := t.live, t.live.Source
	switch {
	case live.Sample.Outgrown(live.sinceSample):
		s.chore(t, func(ctx context.Context) error {
			sample, err := described.Sample(ctx, s.Servers.PG)
			if err == nil {
				s.call(func(ctx context.Context) error { return s.compact(ctx, t, live, sample) })
			}
			return err
		})
	case len(described.IdentityStatements()) > 0:
		s.chore(t, func(ctx context.Context) error { return s.setIdentity(ctx, described) })
	}
}

func (s *session) setIdentity(ctx context.Context, t *source.Table) error {
	if len(t.IdentityStatements()) == 0 {
		return nil
	}
	err := t.SetIdentity(ctx, s.Servers.PG)
	if err == nil {
		s.run.Log.Info("set REPLICA IDENTITY FULL, so that an update sends the long values that it leaves alone", "table", t.String())
	}
	return err
}

func (s *session) compact(ctx context.Context, t *table, live *target, sample source.Sample) error {
	if err := s.settle(ctx); err != nil || t.live != live || live.Stale != "" {
		return err
	}
	known := live.Sample.Repetitive
	live.Sample = source.Sample{Rows: sample.Rows, Repetitive: slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, sample.Repetitive))))}
	live.sinceSample, live.fields, live.spare = 0, live.Fields(), nil
	for _, f := range live.fields {
		if f.Repetitive && !slices.Contains(known, f.Name) {
			if err := s.sink.Compact(ctx, &live.Copy, f); err != nil {
				return err
			}
		}
	}
	return nil
}

// chore runs work that may wait for a lock in Postgres beside the session, one piece a table at a time.
func (s *session) chore(t *table, work func(context.Context) error) {
	if t.upkeep || time.Now().Before(t.upkeepAt) {
		return
	}
	t.upkeep = true
	s.background.Go(func() {
		ctx, cancel := context.WithTimeout(s.life, s.timeout())
		defer cancel()
		err := work(ctx)
		s.call(func(context.Context) error {
			if t.upkeep = false; err != nil {
				pause := longestRetry
				if db.Classify(err) == db.Denied {
					pause = time.Hour
				}
				t.upkeepAt = time.Now().Add(pause)
				s.run.Log.Warn("the upkeep of a table was put off", "error", s.Servers.Explain(err))
			}
			return nil
		})
	})
}
