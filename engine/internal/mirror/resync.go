package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

var (
	resyncsSQL   = db.PG("mirror/wanted.sql#resyncs")
	askResyncSQL = db.PG("mirror/wanted.sql#ask_resync")
	endResyncSQL = db.PG("mirror/wanted.sql#end_resync")
)

// ErrNotMirrored is for a name that the mirror does not know.
var ErrNotMirrored = errors.New("is not mirrored")

// Resync asks for fresh copies of the named tables, or of all when none is
// named. The request is stored, and does not wait. Where the slot is lost, any
// request makes a new slot and copies every table.
func (m *Mirror) Resync(ctx context.Context, names ...string) error {
	wanted, err := m.known(ctx)
	if err != nil {
		return err
	}
	chosen, err := Choose(wanted, names)
	if err != nil {
		return err
	}
	var tables []string
	for _, w := range chosen {
		if w.Refusal == nil {
			tables = append(tables, w.Name)
		} else if len(names) > 0 {
			return w.Refusal
		}
	}
	if _, err := m.Servers.PG.Exec(ctx, askResyncSQL, tables); err != nil {
		return err
	}
	_, err = source.Signal(ctx, m.Servers.PG)
	return err
}

// known includes the tables that only the leader's configuration names.
func (m *Mirror) known(ctx context.Context, further ...source.Name) ([]Wanted, error) {
	copies, err := m.Copies(ctx)
	if err != nil {
		return nil, err
	}
	var carried []source.Name
	for _, c := range copies {
		carried = append(carried, source.Name{Schema: c.Schema, Table: c.Name})
	}
	named, _ := m.configured()
	return listWanted(ctx, m.Servers, carried, slices.Concat(named, further))
}

// Choose finds tables by bare or full name, as typed or in another case. No names means all.
func Choose(wanted []Wanted, names []string) ([]Wanted, error) {
	if len(names) == 0 {
		return wanted, nil
	}
	var chosen []Wanted
	for _, name := range names {
		bare := strings.ReplaceAll(name, `"`, "")
		find := func(equal func(a, b string) bool) int {
			return slices.IndexFunc(wanted, func(w Wanted) bool {
				return equal(w.Name, name) || equal(w.Name, bare) || w.Table != nil && equal(w.Table.String(), bare)
			})
		}
		i := find(func(a, b string) bool { return a == b })
		if i < 0 {
			i = find(strings.EqualFold)
		}
		if i < 0 {
			return nil, notMirrored(name, wanted)
		}
		chosen = append(chosen, wanted[i])
	}
	return chosen, nil
}

func notMirrored(name string, wanted []Wanted) error {
	known := make([]string, len(wanted))
	for i, w := range wanted {
		known[i] = w.Name
	}
	return fmt.Errorf("%s %w. Name one of %s, or add it to mirror.tables", name, ErrNotMirrored, strings.Join(known, ", "))
}

// resyncRequests maps a table to its open request.
func resyncRequests(ctx context.Context, s *db.Servers) (map[string]string, error) {
	requests := map[string]string{}
	var table, request string
	rows, _ := s.PG.Query(ctx, resyncsSQL)
	_, err := pgx.ForEachRow(rows, []any{&table, &request}, func() error {
		requests[table] = request
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the resync requests from Postgres: %w", err)
	}
	return requests, nil
}

func (s *session) endResync(ctx context.Context, t *target) error {
	if t.request == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	_, err := s.Servers.PG.Exec(ctx, endResyncSQL, t.Source.Name, t.request)
	return err
}
