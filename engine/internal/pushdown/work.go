package pushdown

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/bridge"
	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
)

var sizesSQL = db.CH("pushdown/tables.sql#sizes")

const (
	// lookEvery finds what another product's mirror has changed, of which nothing tells.
	lookEvery   = 5 * time.Second
	stepTimeout = time.Minute
)

// keeper is one run of the route.
type keeper struct {
	*Link
	run       *control.Run
	transport Transport
	bridge    *bridge.Bridge // nil under pg_clickhouse
	remark    string
	// aligned is what the foreign tables were last brought to. They are changed only when that
	// changes, so what someone alters by hand is reported and not undone behind their back.
	aligned []table
	stuck   string
	healthy atomic.Bool
}

func (l *Link) work(ctx context.Context, run *control.Run) error {
	k := &keeper{Link: l, run: run}
	defer func() {
		if k.bridge != nil {
			k.bridge.Close()
		}
	}()
	if err := k.start(ctx); err != nil {
		return err
	}
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	for err := error(nil); ctx.Err() == nil; err = k.follow(ctx) {
		if k.healthy.Store(err == nil); err != nil {
			run.Fail(err)
		} else {
			run.Ready()
		}
		select {
		case <-ctx.Done():
		case <-looks.C:
		case <-l.Changed:
		case <-run.Wakes():
			k.aligned = nil
		}
	}
	return nil
}

func (k *keeper) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	s, err := k.survey(ctx)
	if err != nil {
		return err
	}
	var why unavailable
	if k.transport, why = k.choose(s); why != "" {
		return why
	}
	k.remark = "via " + string(k.transport)
	foreign := k.directServer()
	if k.transport == Bridge {
		if err := k.listen(ctx); err != nil {
			return err
		}
		foreign = k.bridgeServer(k.bridge)
	}
	err = pgx.BeginFunc(ctx, k.Servers.PG, func(tx pgx.Tx) error {
		if err := foreign.define(ctx, tx); err != nil || k.transport != Bridge {
			return err
		}
		helpers, err := equipBridge(ctx, tx)
		if !helpers {
			k.remark += ", without date helpers"
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("set up server %s: %w", db.ForeignServer, err)
	}
	if err := k.follow(ctx); err != nil {
		return err
	}
	return k.reach(ctx, foreign)
}

func (k *keeper) listen(ctx context.Context) error {
	copies, err := k.Copies(ctx)
	if err != nil {
		return err
	}
	tables, err := k.bridgeTables(ctx, copies)
	if err != nil {
		return err
	}
	k.bridge, err = bridge.Listen(bridge.Options{
		Address: k.listenAddress(), ClickHouse: k.Servers.CHOptions(), Tables: tables, Log: k.run.Log,
		Served: func(rows int64, took time.Duration) {
			if k.healthy.Load() { // a tick would clear the route's error
				k.run.Tick(rows, took)
			}
		},
	})
	if err != nil {
		return fmt.Errorf("start the bridge: %w. Set pushdown.listen to a free port of this machine", err)
	}
	return nil
}

// follow looks at the mirror once. The bridge learns of a table before Postgres does.
func (k *keeper) follow(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	copies, err := k.Copies(ctx)
	if err != nil {
		return err
	}
	if k.bridge != nil {
		tables, err := k.bridgeTables(ctx, copies)
		if err != nil {
			return err
		}
		k.bridge.Update(tables)
	}
	wanted, err := wantedTables(ctx, k.Servers.PG, copies)
	if err != nil || slices.EqualFunc(wanted, k.aligned, table.equal) {
		return err
	}
	stuck, err := k.align(ctx, k.transport, wanted)
	if err != nil {
		return err
	}
	if k.aligned = wanted; len(stuck) > 0 {
		k.aligned = nil
	}
	k.report(stuck)
	return nil
}

func (k *keeper) report(stuck map[string]error) {
	remarks := []string{k.remark}
	for _, name := range slices.Sorted(maps.Keys(stuck)) {
		remarks = append(remarks, fmt.Sprintf("%s is out of step: %s", name, k.Servers.Redact(stuck[name].Error())))
	}
	k.run.Note(strings.Join(remarks, "; "))
	if causes := strings.Join(remarks[1:], "; "); causes != k.stuck {
		if k.stuck = causes; causes != "" {
			k.run.Log.Warn("a foreign table could not be changed, and is tried again", "cause", causes)
		}
	}
}

func (l *Link) bridgeTables(ctx context.Context, copies []mirror.Table) (tables bridge.Tables, err error) {
	if tables.Catalog, err = translate.ReadCatalog(ctx, l.Servers, copies); err != nil {
		return tables, err
	}
	tables.Rows, err = l.sizes(ctx, slices.Concat(landing, copies))
	return tables, err
}

// sizes asks one node only, so that a shard that is down holds nothing up. One shard's share is near
// enough to steer by.
func (l *Link) sizes(ctx context.Context, tables []mirror.Table) (map[string]int64, error) {
	var databases []string
	names := map[string]string{}
	for _, t := range tables {
		databases = append(databases, t.Database)
		if names[t.From()] = t.Name; t.Sharded {
			names[db.CHIdent(t.Database, t.Name+sink.LocalSuffix)] = t.Name
		}
	}
	rows, err := l.Servers.CH.Query(ctx, sizesSQL, databases)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	sizes := map[string]int64{}
	for rows.Next() {
		var database, stored string
		var count uint64
		if err := rows.Scan(&database, &stored, &count); err != nil {
			return nil, err
		}
		if name, ok := names[db.CHIdent(database, stored)]; ok {
			sizes[name] = int64(count)
		}
	}
	return sizes, rows.Err()
}
