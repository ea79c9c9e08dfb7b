package mirror

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	// ErrStopped says that waiting is of no use, since the route does not run.
	ErrStopped = errors.New("the mirror is stopped, so changes wait in its slot. Run `citibike-tui route start mirror`")
	// ErrTableStopped says that the other tables are delivered.
	ErrTableStopped = errors.New("a table is not mirrored")
)

// failingLimit is how long a wait puts up with a failing route. A restart of a server takes less.
const failingLimit = 2 * time.Minute

// Wait returns when everything committed so far can be read in ClickHouse,
// copies and changes of shape included: of the named tables, or else of all.
// It fails when that cannot happen without a person.
func (m *Mirror) Wait(ctx context.Context, tables ...string) error {
	var position wal.LSN
	tables, err := backoff.Retry(ctx, func() (names []string, err error) {
		if names, err = m.resolve(ctx, tables); err == nil {
			position, err = source.Signal(ctx, m.Servers.PG)
		}
		if class := db.Classify(err); errors.Is(err, ErrNotMirrored) || class != db.Unreachable && class != db.Other {
			err = backoff.Permanent(err)
		}
		return names, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(10*pollEvery)), backoff.WithMaxElapsedTime(failingLimit))
	if err != nil {
		return err
	}
	return m.awaitLedger(ctx, position, func(ledger sink.Ledger) (bool, error) {
		var stopped error
		for _, name := range tables {
			if _, reported := ledger.Reports[name]; !reported {
				return false, fmt.Errorf("%w: the process that runs the mirror does not have %s in its mirror.tables. Add it there", ErrTableStopped, name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(ledger.Reports)) {
			switch report := ledger.Reports[name]; {
			case len(tables) > 0 && !slices.Contains(tables, name):
			case report.Stopped:
				stopped = errors.Join(stopped, fmt.Errorf("%w: %s", ErrTableStopped, report.Error))
			case report.Copying != "":
				return false, nil
			}
		}
		return true, stopped
	})
}

// resolve gives the names under which the ledger reports the tables.
func (m *Mirror) resolve(ctx context.Context, tables []string) (names []string, err error) {
	if len(tables) == 0 {
		return nil, nil
	}
	wanted, err := m.known(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := Choose(wanted, tables)
	for _, w := range chosen {
		names = append(names, w.Name)
	}
	return names, err
}

// awaitLedger asks done about each ledger that has reached the position. It outlasts a server's restart.
func (m *Mirror) awaitLedger(ctx context.Context, position wal.LSN, done func(sink.Ledger) (bool, error)) error {
	var trouble error
	healthy, checked := time.Now(), time.Now()
	for pause := pollEvery / 4; ; pause = min(pause*5/4, 10*pollEvery) {
		ledger, err := sink.ReadLedger(ctx, m.Servers)
		if err == nil && ledger.Position >= position && m.reached(ctx, ledger.Position) {
			if finished, err := done(ledger); finished || err != nil {
				return err
			}
		}
		if time.Since(checked) > 10*pollEvery {
			var hopeless bool
			checked = time.Now()
			if hopeless, trouble = m.trouble(ctx); trouble == nil {
				healthy = checked
			} else if hopeless || time.Since(healthy) > failingLimit {
				return trouble
			}
		}
		if err := pace.Sleep(ctx, pause); err != nil {
			return errors.Join(err, trouble)
		}
	}
}

// reached is false for a position from before Postgres was restored to an earlier state.
func (m *Mirror) reached(ctx context.Context, position wal.LSN) bool {
	flushed, err := source.Flushed(ctx, m.Servers.PG)
	return err == nil && position <= flushed
}

// trouble says why the mirror is not delivering now, if it is not.
func (m *Mirror) trouble(ctx context.Context) (hopeless bool, _ error) {
	route, err := control.New(m.Servers, slog.New(slog.DiscardHandler), m.Route()).State(ctx, status.RouteMirror)
	if err != nil {
		return false, err
	}
	if !route.Wanted {
		return true, ErrStopped
	}
	f, err := readSettledFooting(ctx, m.Servers)
	if err != nil {
		return false, err
	}
	if f.gap() != "" {
		if requests, err := resyncRequests(ctx, m.Servers); err == nil && len(requests) == 0 {
			return true, demandResync(f.gap())
		}
	}
	switch route.State {
	case status.Failing:
		return false, errors.New("the mirror is failing: " + route.Error)
	case status.Stopped:
		return false, ErrStopped
	}
	return false, nil
}

// readSettledFooting looks twice before it believes in a gap, since a mirror that is starting over can show one between two reads.
func readSettledFooting(ctx context.Context, s *db.Servers) (footing, error) {
	f, err := readFooting(ctx, s)
	if err != nil || f.gap() == "" {
		return f, err
	}
	return readFooting(ctx, s)
}
