package engine

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/factsync"
	"github.com/citibike-tui/citibike-tui/engine/internal/feed"
)

// StallDemoFeed makes the demo's publisher repeat one file, so that refreshes succeed and the feed
// ages. With on false, the feed goes on from the present.
func (e *Engine) StallDemoFeed(ctx context.Context, on bool) error {
	if err := e.drillable(); err != nil {
		return err
	}
	return e.db.Explain(feed.SetStalled(ctx, e.db, on))
}

// RewriteDemoStations makes every sync of the demo rewrite every station, changed or not, starting
// now. With on false, it writes only changed stations again; [Engine.MergeStations] clears up.
func (e *Engine) RewriteDemoStations(ctx context.Context, on bool) error {
	if err := e.drillable(); err != nil {
		return err
	}
	err := factsync.SetRewriting(ctx, e.db, on)
	if err == nil && on {
		_, err = e.syncNow(ctx)
	}
	return e.db.Explain(err)
}

func (e *Engine) drillable() error {
	if e.config.Feed.Source != feedDemo || !e.ours() {
		return invalidf("failures are caused only in the demo, whose data is made up. Open it with --feed demo")
	}
	return e.writable()
}
