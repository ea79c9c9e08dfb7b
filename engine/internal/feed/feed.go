// Package feed is route 1: two refreshable materialized views that pull a GBFS feed with url().
//
// ClickHouse does the fetching, parsing and scheduling (clickhouse/feed/pull.sql), so a live feed
// keeps landing while no engine runs. [Feed] is the route's switch, which creates, starts and stops
// the views. Its [Feed.Work] points them at the feed, wakes the sync when a refresh ends, and plays
// a recording or the demo to them over loopback.
package feed

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/gbfs"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	stateSQL      = db.PG("feed/state.sql#read")
	setFrameSQL   = db.PG("feed/state.sql#set_frame")
	setZoneSQL    = db.PG("feed/state.sql#set_zone")
	setStalledSQL = db.PG("feed/state.sql#set_stalled")
)

// Options says what to pull. At most one of URL, Folder and Demo is set. With none, as on an adopted
// deployment, the views are only started, stopped and watched.
type Options struct {
	URL    string
	Folder string
	Demo   bool

	StatusEvery   time.Duration
	StationsEvery time.Duration
	// Hurry plays a recording as fast as ClickHouse takes it, and not one file at each refresh.
	Hurry bool

	// Settle returns when what has landed is in Postgres. A recording calls it before a file that
	// may be out of order, so that the file's fate does not depend on timing.
	Settle func(context.Context) error
}

// Feed is route 1 on one deployment.
type Feed struct {
	servers *db.Servers
	options Options

	files  atomic.Pointer[gbfs.Files] // nil until Work has found or served them
	played atomic.Bool
}

// New starts nothing.
func New(servers *db.Servers, options Options) *Feed {
	return &Feed{servers: servers, options: options}
}

// Route returns the route for the control.
func (f *Feed) Route() control.Route {
	return control.Route{Name: status.RouteFeed, Work: f.Work, Switch: f, Standalone: f.options.URL != ""}
}

// Played reports whether a recording's last file has been pulled.
func (f *Feed) Played() bool { return f.played.Load() }

// Work implements [control.Route].
func (f *Feed) Work(ctx context.Context, run *control.Run) error {
	w := &watcher{feed: f, run: run}
	if f.options.URL != "" {
		return f.follow(ctx, w)
	}
	p, err := f.newPlayer(ctx, run)
	if err != nil {
		return err
	}
	defer p.server.Close()
	defer f.files.Store(nil)
	if err := f.point(ctx, p.server.Files()); err != nil {
		return err
	}
	return w.watch(ctx, p)
}

// follow watches a live feed. Views that exist know their addresses, so they go on while the
// publisher's gbfs.json is down.
func (f *Feed) follow(ctx context.Context, w *watcher) error {
	files, err := gbfs.Discover(ctx, f.options.URL)
	if err == nil {
		if err := f.point(ctx, files); err != nil {
			return err
		}
		return w.watch(ctx, nil)
	}
	if views, readErr := readViews(ctx, f.servers); readErr != nil || views.stations().missing() || views.status().missing() {
		return err
	}
	w.run.Log.Warn("keeping the addresses that the views have", "error", err.Error())
	return w.watch(ctx, nil)
}

// point gives the views that exist these addresses and the configured schedule. It starts none and
// creates none, since someone may have stopped or dropped one on purpose.
func (f *Feed) point(ctx context.Context, files gbfs.Files) error {
	if _, err := f.servers.PG.Exec(ctx, setZoneSQL, db.Storable(files.Zone)); err != nil {
		return err
	}
	views, err := readViews(ctx, f.servers)
	if err != nil {
		return err
	}
	for _, v := range views {
		if v.missing() {
			continue
		}
		for _, statement := range []string{modifyQuerySQL, modifyRefreshSQL} {
			if err := f.define(ctx, statement, v.name, files); err != nil {
				return err
			}
		}
	}
	f.files.Store(&files)
	return nil
}

// addresses returns what a new view is to pull.
func (f *Feed) addresses(ctx context.Context, view string) (gbfs.Files, error) {
	switch files := f.files.Load(); {
	case files != nil:
		return *files, nil
	case f.options.URL != "":
		return gbfs.Discover(ctx, f.options.URL)
	case f.options.Demo || f.options.Folder != "":
		return gbfs.Files{}, errors.New("feed: no engine is serving this feed. Open the console, or use `citibike-tui run`")
	default:
		return gbfs.Files{}, fmt.Errorf("feed: ClickHouse has no view %s.%s, and nothing is created in an adopted deployment. Create it there", db.Schema, view)
	}
}

// SetStalled makes the demo repeat one status file, or lets it go on. The leader follows within a few seconds.
func SetStalled(ctx context.Context, s *db.Servers, on bool) error {
	_, err := s.PG.Exec(ctx, setStalledSQL, on)
	return err
}
