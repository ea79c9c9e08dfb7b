package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/feed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const (
	citiBikeURL     = "https://gbfs.citibikenyc.com/gbfs/2.3/gbfs.json"
	demoStatusEvery = 10 * time.Second
)

// FeedConfig is the [feed] section.
type FeedConfig struct {
	// Source is demo, citibike, the URL of a gbfs.json, or a recorded folder. Empty means the store's own.
	Source string `toml:"source"`
	// StatusEvery at its default means every 10 seconds for the demo.
	StatusEvery   Duration `toml:"status_every"`
	StationsEvery Duration `toml:"stations_every"`
}

func defaultFeedConfig() FeedConfig {
	return FeedConfig{StatusEvery: Duration(time.Minute), StationsEvery: Duration(time.Hour)}
}

func (c *FeedConfig) validate() error {
	return errors.Join(wholeSeconds("feed.status_every", c.StatusEvery), wholeSeconds("feed.stations_every", c.StationsEvery))
}

func wholeSeconds(key string, d Duration) error {
	if every := time.Duration(d); every < time.Second || every%time.Second != 0 {
		return invalidf("%s is %s, and ClickHouse refreshes by whole seconds. Use a value such as \"1s\" or \"1m\"", key, d)
	}
	return nil
}

func (e *Engine) feedRoute() control.Route {
	c := e.config.Feed
	options := feed.Options{StatusEvery: time.Duration(c.StatusEvery), StationsEvery: time.Duration(c.StationsEvery), Hurry: e.options.Replay}
	switch {
	case e.adopted():
	case c.Source == feedCitiBike:
		options.URL = citiBikeURL
	case c.Source == feedDemo:
		options.Demo = true
		if c.StatusEvery == defaultFeedConfig().StatusEvery {
			options.StatusEvery = demoStatusEvery
		}
	case isRecording(c.Source):
		options.Folder = c.Source
		options.Settle = func(ctx context.Context) error { _, err := e.syncNow(ctx); return err }
	default:
		options.URL = c.Source
	}
	e.feed = feed.New(e.db, options)
	route := e.feed.Route()
	if (options.Demo || options.Folder != "") && !db.IsLocal(e.db.CHAddress()) {
		route.Unavailable = fmt.Sprintf("this feed is served on loopback, which ClickHouse at %s cannot reach. Use citibike or the URL of a gbfs.json", e.db.CHAddress())
	}
	return route
}

func (e *Engine) feedProbe() probe[status.Feed] {
	return probe[status.Feed]{sql: feed.ProbeSQL, read: func(ctx context.Context) (status.Feed, error) { return e.feed.Probe(ctx, e.ours()) }}
}
