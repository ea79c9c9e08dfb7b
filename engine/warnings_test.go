package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestWarningsFollowTheThresholds(t *testing.T) {
	slot := func(slot status.Slot) func(*status.Status, *Config) {
		return func(s *status.Status, _ *Config) { s.Slots.Value.Slots = []status.Slot{slot} }
	}
	for name, c := range map[string]struct {
		change func(*status.Status, *Config)
		want   string
	}{
		"a stopped route": {func(s *status.Status, _ *Config) { s.Routes = []status.Route{{State: status.Stopped}} }, ""},
		"a failing route": {func(s *status.Status, _ *Config) { s.Routes = []status.Route{{State: status.Failing}} }, "route"},
		"a server down":   {func(s *status.Status, _ *Config) { s.Servers = []status.Server{{}} }, "server"},
		"a stopped table": {func(s *status.Status, _ *Config) {
			s.Mirror.Value.Tables = []status.MirrorTable{{State: status.TableStopped}}
		}, "route"},
		"a feed on its limit": {func(s *status.Status, _ *Config) { s.Feed.Value.AgeSeconds = 600 }, ""},
		"an old feed":         {func(s *status.Status, _ *Config) { s.Feed.Value.AgeSeconds = 601 }, "feed_age"},
		"a feed pulled hourly": {func(s *status.Status, c *Config) {
			s.Feed.Value.AgeSeconds, c.Feed.StatusEvery = 3700, Duration(time.Hour)
		}, ""},
		"a recording":    {func(s *status.Status, c *Config) { s.Feed.Value.AgeSeconds, c.Feed.Source = 1e8, "/recorded" }, ""},
		"a stalled demo": {func(s *status.Status, c *Config) { s.Feed.Value.AgeSeconds, c.Feed.Source = 31, feedDemo }, "feed_age"},
		"a new demo": {func(s *status.Status, c *Config) {
			s.Feed.Value, c.Feed.Source = status.Feed{AgeSeconds: 3600, PlayingHistory: true}, feedDemo
		}, ""},
		"a set backlog": {func(s *status.Status, c *Config) {
			s.Marks.Value.SyncBacklogSeconds, s.Marks.Value.MirrorBacklogSeconds, c.Thresholds.Backlog = 6, 6, Duration(5*time.Second)
		}, "backlog backlog"},
		"a small idle slot":   {slot(status.Slot{RetainedBytes: 1 << 30}), ""},
		"a large slot":        {slot(status.Slot{Active: true, RetainedBytes: 3 << 30}), "retained_wal"},
		"our lost slot":       {slot(status.Slot{Ours: true, WALStatus: "lost"}), "slot_lost"},
		"another's lost slot": {slot(status.Slot{WALStatus: "lost"}), ""},
		"churn":               {func(s *status.Status, _ *Config) { s.Churn.Value = status.Churn{Stations: 100, LastHour: 51} }, "churn"},
	} {
		s, config := status.Status{}, DefaultConfig()
		c.change(&s, &config)
		var kinds []string
		for _, warning := range warnings(s, config.Thresholds.orDefaults(config)) {
			if kinds = append(kinds, warning.Kind); warning.Remedy == "" {
				t.Errorf("%s: no remedy", name)
			}
		}
		if got := strings.Join(kinds, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
