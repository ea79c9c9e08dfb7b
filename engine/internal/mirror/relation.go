package mirror

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

var unfinishedSQL = db.PG("mirror/slot.sql#unfinished")

// relation is a table or a partition as the stream describes it: as it was
// when the changes that follow were made, which the catalog may have left behind.
type relation struct {
	*pglogrepl.RelationMessage
	bound    bool
	bindings []binding
}

// binding says where a target's columns are in a relation's rows.
type binding struct {
	*target
	// places holds -1 for a column that was added after the relation was described.
	places []int
	key    []bool
	// misfit says why the relation's rows cannot go into the target.
	misfit string
}

func (s *session) bindings(ctx context.Context, oid uint32) ([]binding, error) {
	r := s.relations[oid]
	if r == nil {
		return nil, errUndescribed
	}
	if r.bound {
		return r.bindings, nil
	}
	if !s.knows(r) {
		if err := s.awaitVisible(ctx); err != nil {
			return nil, err
		}
		if err := s.review(ctx); err != nil {
			return nil, err
		}
	}
	r.bound, r.bindings = true, nil
	for t := range s.targets() {
		if t.Source.Holds(oid) {
			r.bindings = append(r.bindings, bind(t, r))
		}
	}
	return r.bindings, nil
}

// rebind must follow any change to the set of targets, their columns or their leaves.
func (s *session) rebind() {
	for _, r := range s.relations {
		r.bound = false
	}
}

// knows reports whether the relation belongs to a table whose copies all expect it as it is.
func (s *session) knows(r *relation) bool {
	for _, t := range s.tables {
		holds, expects := false, true
		for _, c := range []*target{t.live, t.next} {
			if c != nil {
				holds = holds || c.Source.Holds(r.RelationID)
				expects = expects && (c.Stale != "" || c.Source.Holds(r.RelationID) && hasColumns(c.Source, r))
			}
		}
		if holds {
			return expects
		}
	}
	return false
}

func hasColumns(t *source.Table, r *relation) bool {
	return !slices.ContainsFunc(r.Columns, func(sent *pglogrepl.RelationMessageColumn) bool {
		return !slices.Contains(t.Generated, sent.Name) && !slices.ContainsFunc(t.Columns, func(c source.Column) bool { return c.Name == sent.Name })
	})
}

// awaitVisible waits until the catalog shows the DDL of the transaction that is being decoded.
func (s *session) awaitVisible(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	for {
		var unfinished bool
		err := s.Servers.PG.QueryRow(ctx, unfinishedSQL, strconv.FormatUint(uint64(s.tx.Xid), 10)).Scan(&unfinished)
		if err != nil || !unfinished {
			return err
		}
		if err := pace.Sleep(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
}

// bind matches columns by name, since a partition may order them its own way.
func bind(t *target, r *relation) binding {
	b := binding{target: t}
	for _, c := range t.Source.Columns {
		place := slices.IndexFunc(r.Columns, func(sent *pglogrepl.RelationMessageColumn) bool { return sent.Name == c.Name })
		isKey := slices.Contains(t.Source.Key, c.Name)
		_, added := t.Missing[c.Name]
		switch {
		case place < 0 && !added:
			b.misfit = "column " + c.Name + " was dropped or renamed"
		case place < 0:
		case r.Columns[place].DataType != c.TypeOID || r.Columns[place].TypeModifier != c.Modifier:
			b.misfit = "column " + c.Name + " changed its type"
		case isKey && r.Columns[place].Flags&1 == 0:
			b.misfit = "its replica identity no longer covers the key"
		}
		b.places, b.key = append(b.places, place), append(b.key, isKey)
	}
	return b
}
