package engine

import (
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// FeedConfig is the [feed] section.
type FeedConfig struct {
	// Source is demo, citibike, the URL of a gbfs.json, or a recorded folder. Empty means the store's own.
	Source        string   `toml:"source"`
	StatusEvery   Duration `toml:"status_every"`
	StationsEvery Duration `toml:"stations_every"`
}

func defaultFeedConfig() FeedConfig {
	return FeedConfig{StatusEvery: Duration(time.Minute), StationsEvery: Duration(time.Hour)}
}
func (c *FeedConfig) validate() error { return nil }

// SyncConfig is the [sync] section.
type SyncConfig struct {
	Scheduler string `toml:"scheduler"`
}

func defaultSyncConfig() SyncConfig { return SyncConfig{Scheduler: "engine"} }
func (c *SyncConfig) validate() error {
	return oneOf("sync.scheduler", &c.Scheduler, "engine", "pg_cron")
}

// RetentionConfig is the [retention] section.
type RetentionConfig struct{}

func defaultRetentionConfig() RetentionConfig { return RetentionConfig{} }
func (c *RetentionConfig) validate() error    { return nil }

type feedState struct{}

func (e *Engine) feedRoute() control.Route  { return unbuilt(status.RouteFeed) }
func (e *Engine) syncRoute() control.Route  { return unbuilt(status.RouteSync) }
func (e *Engine) tripsRoute() control.Route { return unbuilt(status.RouteTrips) }

func (e *Engine) feedProbe() probe[status.Feed]   { return unbuiltProbe[status.Feed]() }
func (e *Engine) marksProbe() probe[status.Marks] { return unbuiltProbe[status.Marks]() }
func (e *Engine) churnProbe() probe[status.Churn] { return unbuiltProbe[status.Churn]() }
func (e *Engine) tripsProbe() probe[status.Trips] { return unbuiltProbe[status.Trips]() }
func (e *Engine) diskProbe() probe[status.Disk]   { return unbuiltProbe[status.Disk]() }

// awaitRecording returns when the whole recording has been synced and turned into trips. It rides out
// a server's restart.
func (e *Engine) awaitRecording(context.Context) error { return errUnbuilt }

// keepRetention runs for as long as this process leads.
func (e *Engine) keepRetention(context.Context) {}
