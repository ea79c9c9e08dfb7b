package engine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/internal/schema"
)

// Open returns once the servers answer and are set up; a first start may have to install them. ctx
// bounds only the opening. Under [Serve], the routes then start in the background.
func Open(ctx context.Context, config Config, options Options) (*Engine, error) {
	e, err := newEngine(config, options)
	if err != nil {
		return nil, err
	}
	if err := e.open(ctx); err != nil {
		e.Close()
		return nil, e.db.Explain(err)
	}
	return e, nil
}

func newEngine(config Config, options Options) (*Engine, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	e := &Engine{config: config, options: options, log: cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	if err := e.locate(); err != nil {
		return nil, err
	}
	e.sightings.Path, e.sightings.ReadOnly = filepath.Join(e.config.DataDir, local.SightingsFile), config.ReadOnly
	e.life, e.end = context.WithCancel(context.Background())
	return e, nil
}

func (e *Engine) open(ctx context.Context) error {
	if err := e.connect(ctx); err != nil {
		return err
	}
	if err := e.setUp(ctx); err != nil && (e.options.Role != Inspect || e.ownsStore()) {
		return err
	}
	if err := e.settleFeed(ctx); err != nil {
		return err
	}
	if err := e.settleScheduler(ctx); err != nil {
		return err
	}
	if e.ownsStore() {
		if err := e.store.Announce(ctx); err != nil {
			return err
		}
	}
	if e.adopted() {
		e.config.Sync.Scheduler = "pg_cron"
		if source := &e.config.Feed.Source; *source == feedDemo || isRecording(*source) {
			e.log.Warn("an adopted deployment pulls its own feed; the one named is not used", "feed", *source)
			*source = feedCitiBike
		}
		if e.config.Mirror.Driver != driverPeerDB && e.config.Mirror.Driver != driverClickPipes {
			e.config.Mirror.Driver = driverExternal
		}
	}
	routes := e.routes(ctx)
	if e.ours() {
		e.control = control.New(e.db, e.log, routes...)
	} else {
		e.control = control.NewStateless(e.db, e.log, routes...)
	}
	e.panes.init(e)
	if e.options.Role == Serve {
		e.run(control.Names...)
	}
	return nil
}

func (e *Engine) routes(ctx context.Context) []control.Route {
	feed, sync, trips, mirror, pushdown := e.feedRoute(), e.syncRoute(), e.tripsRoute(), e.mirrorRoute(), e.pushdownRoute(ctx)
	if e.usesCron() && !e.adopted() && sync.Unavailable == "" && pushdown.Unavailable != "" {
		sync.Unavailable = `its pg_cron job reads the foreign tables; set sync.scheduler = "engine", or mend route pushdown: ` + pushdown.Unavailable
	}
	return []control.Route{feed, sync, trips, mirror, pushdown}
}

func (e *Engine) ownsStore() bool { return e.store != nil && e.store.Owner() }

func (e *Engine) tenure() local.Tenure {
	switch {
	case e.config.ReadOnly || e.options.Role == Attach:
		return local.Visit
	case e.options.Role == Serve:
		return local.Serve
	default:
		return local.Borrow
	}
}

// connect starts or finds the embedded servers, and makes the pools.
func (e *Engine) connect(ctx context.Context) (err error) {
	c := e.config
	at := db.Endpoints{Postgres: c.Postgres.URL, ClickHouse: c.ClickHouse.URL, ClickHouseHTTP: c.ClickHouse.HTTPURL, Cluster: c.ClickHouse.Cluster, ReadOnly: c.ReadOnly}
	embedded := at.Postgres == "" || at.ClickHouse == ""
	if e.options.MustExist && at.Postgres == "" && !local.HasData(c.DataDir) {
		return fmt.Errorf("%w in %s", ErrNoStore, c.DataDir)
	}
	if e.tenure() == local.Serve || (e.tenure() == local.Borrow && embedded) {
		if err := local.MakeFolder(c.DataDir); err != nil {
			return err
		}
	}
	if e.tenure() == local.Serve {
		e.logToFile()
	}
	if embedded {
		e.store, err = local.Open(ctx, local.Options{
			Dir: c.DataDir, Tenure: e.tenure(), Postgres: at.Postgres == "", ClickHouse: at.ClickHouse == "",
			Ports:           local.Ports{Postgres: c.Postgres.Port, ClickHouse: c.ClickHouse.Port, ClickHouseHTTP: c.ClickHouse.HTTPPort},
			MaxSlotWALBytes: int64(c.Postgres.MaxSlotWAL), Programs: e.programs(), Yield: e.options.Interactive, Log: e.log,
		})
		if err != nil {
			return err
		}
		e.store.Fill(&at)
	}
	if e.db, err = db.Open(at); err != nil {
		return invalidError{err}
	}
	e.log = slog.New(redacting{e.log.Handler(), e.db})
	return nil
}

// setUp finds out whose deployment this is, and migrates it where that is this process's to do.
func (e *Engine) setUp(ctx context.Context) (err error) {
	if e.store != nil && !e.store.Owner() && (e.store.Halted() || len(e.store.Alive()) < 2) && e.config.Postgres.URL == "" {
		e.kind = schema.Ours // its owner set it up, and the panes say what is down
		return nil
	}
	if e.kind, err = schema.Inspect(ctx, e.db); err != nil {
		return err
	}
	sets := e.options.Role >= Borrow
	if e.store != nil {
		sets = e.store.Owner() && (sets || e.config.Postgres.URL+e.config.ClickHouse.URL == "")
	}
	switch {
	case e.adopted():
		e.log.Info("adopted a deployment that someone else built; nothing is created or migrated")
	case sets && !e.config.ReadOnly:
		// ClickHouse is tried first, so that a mistake in its URL leaves nothing behind in Postgres.
		if err := e.db.CH.Ping(ctx); err != nil {
			return fmt.Errorf("clickhouse at %s: %w", e.db.CHAddress(), err)
		}
		if err := schema.Migrate(ctx, e.db); err != nil {
			return err
		}
		e.kind = schema.Ours
	case e.kind == schema.Empty:
		return fmt.Errorf("%w: Postgres at %s has no ny_citibike schema yet. `citibike-tui` or `citibike-tui run` sets it up", ErrNotRunning, e.db.PGAddress())
	}
	return nil
}

// settleFeed ties a store to its feed, and takes the feed from the servers when nothing else told it.
func (e *Engine) settleFeed(ctx context.Context) (err error) {
	source, stored := &e.config.Feed.Source, ""
	if e.ours() && (e.store == nil || e.store.Owner()) {
		if e.tenure() == local.Serve || (e.ownsStore() && *source != "") {
			stored, err = schema.ClaimFeed(ctx, e.db, shownFeed(cmp.Or(*source, feedCitiBike)))
		} else {
			stored, err = schema.Feed(ctx, e.db)
		}
		if err != nil {
			return err
		}
	}
	if *source == "" {
		*source = cmp.Or(stored, feedCitiBike)
		if !e.adopted() {
			e.log.Info("no feed is named; using that of the servers", "feed", *source)
		}
	}
	if stored == "" {
		return nil
	}
	if err := e.sameFeed(stored); err != nil || !e.ownsStore() {
		return err
	}
	if err := local.RememberFeed(e.config.DataDir, *source); err != nil {
		return err
	}
	if e.config.Postgres.URL+e.config.ClickHouse.URL == "" {
		if err := local.MarkUsed(e.config.DataDir); err != nil {
			e.log.Warn("could not note this store as the last used; name it with --data-dir next time", "error", err)
		}
	}
	return nil
}
