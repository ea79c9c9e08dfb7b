package engine

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Thresholds is the [thresholds] section: past one, there is a warning. Zero means the default, which
// is lower for the demo so that its failures show within a minute.
type Thresholds struct {
	// FeedAge is the age of the newest snapshot.
	FeedAge Duration `toml:"feed_age"`
	// Backlog is how far the sync, or the mirror, is behind the hop before it.
	Backlog     Duration `toml:"backlog"`
	RetainedWAL Bytes    `toml:"retained_wal"`
	// Churn is rewrites per station in the last hour.
	Churn float64 `toml:"churn"`
}

func (t Thresholds) validate() error {
	if !(t.Churn >= 0) {
		return invalidf("thresholds.churn is %v. Give the rewrites per station and hour that are too many, such as 0.5", t.Churn)
	}
	return nil
}

// noLimit switches a threshold off.
const noLimit = Duration(1<<63 - 1)

// limits are the thresholds in force.
type limits struct {
	Thresholds
	// idleWAL is RetainedWAL for a slot that nothing reads. A healthy slot keeps a burst's WAL for a
	// while, so only this one can be low in the demo.
	idleWAL Bytes
}

func (t Thresholds) orDefaults(c Config) limits {
	slow := max(Duration(10*time.Minute), 3*c.Feed.StatusEvery)
	usual := limits{Thresholds{FeedAge: slow, Backlog: slow, RetainedWAL: 2 << 30, Churn: 0.5}, 2 << 30}
	if c.Feed.Source == feedDemo {
		usual.FeedAge, usual.Backlog, usual.idleWAL = Duration(30*time.Second), Duration(time.Minute), 64<<20
	} else if isRecording(c.Feed.Source) {
		usual.FeedAge, usual.Backlog = noLimit, noLimit // its clock is that of the day it was recorded
	}
	return limits{Thresholds{
		FeedAge: cmp.Or(t.FeedAge, usual.FeedAge), Backlog: cmp.Or(t.Backlog, usual.Backlog),
		RetainedWAL: cmp.Or(t.RetainedWAL, usual.RetainedWAL), Churn: cmp.Or(t.Churn, usual.Churn),
	}, cmp.Or(t.RetainedWAL, usual.idleWAL)}
}

// warnings is the one judgement behind the panes' warnings, the health endpoint and `status --check`.
func warnings(s status.Status, limits limits) []status.Warning {
	found := []status.Warning{}
	warn := func(kind, subject, remedy, message string) {
		found = append(found, status.Warning{Kind: kind, Subject: subject, Message: message, Remedy: remedy})
	}
	for _, server := range s.Servers {
		if !server.Up {
			warn(status.WarnServer, server.Name, serverRemedy(server, s.Store), server.Name+" does not answer: "+server.Error)
		}
	}
	for _, route := range s.Routes {
		if route.State == status.Failing {
			warn(status.WarnRoute, route.Name, "It is tried again by itself. `citibike-tui doctor` looks for the cause.", "route "+route.Name+" is failing: "+route.Error)
		}
	}
	for _, table := range s.Mirror.Value.Tables {
		if table.State == status.TableStopped {
			warn(status.WarnRoute, status.RouteMirror, "The other tables go on meanwhile.", "table "+table.Name+" is not mirrored: "+table.Error)
		}
	}
	if s.Feed.Value.PlayingHistory {
		limits.FeedAge, limits.Backlog = noLimit, noLimit
	}
	if age := seconds(s.Feed.Value.AgeSeconds); age > limits.FeedAge {
		warn(status.WarnFeedAge, "", "Start route feed if it is stopped. Otherwise the publisher has stalled, or the refresh's error says why.",
			fmt.Sprintf("the newest snapshot is %s old", age))
	}
	for _, hop := range []struct {
		route  string
		behind float64
	}{{status.RouteSync, s.Marks.Value.SyncBacklogSeconds}, {status.RouteMirror, s.Marks.Value.MirrorBacklogSeconds}} {
		if behind := seconds(hop.behind); behind > limits.Backlog {
			warn(status.WarnBacklog, hop.route, "Start route "+hop.route+" if it is stopped; it closes the gap by itself.", fmt.Sprintf("the %s is %s behind", hop.route, behind))
		}
	}
	found = append(found, slotWarnings(s, limits)...)
	if churn := s.Churn.Value; churn.Stations > 0 && float64(churn.LastHour)/float64(churn.Stations) > limits.Churn {
		warn(status.WarnChurn, "", "Have whatever writes to stations skip rows that have not changed, then merge the old versions away.",
			fmt.Sprintf("%s rewrites of %s stations in the last hour", humanize.Comma(churn.LastHour), humanize.Comma(churn.Stations)))
	}
	return found
}

func slotWarnings(s status.Status, limits limits) (found []status.Warning) {
	const resync = "Run `citibike-tui resync --all`, or resync from the console."
	needsResync := s.Mirror.Value.NeedsResync
	for _, slot := range s.Slots.Value.Slots {
		remedy := "Start its consumer, or drop it with `citibike-tui teardown --yes --drop-slot NAME` if it has none."
		switch {
		case slot.WALStatus == "lost" && slot.Ours:
			needsResync = cmp.Or(needsResync, "slot "+slot.Name+" is lost: Postgres has removed WAL that it needs")
		case slot.WALStatus == "lost":
		case slot.RetainedBytes > int64(limits.RetainedWAL), !slot.Active && slot.RetainedBytes > int64(limits.idleWAL):
			if slot.Ours {
				remedy = "Start route mirror to drain it, or tear the mirror down to drop it."
			}
			found = append(found, status.Warning{Kind: status.WarnRetainedWAL, Subject: slot.Name, Remedy: remedy,
				Message: fmt.Sprintf("slot %s retains %s of WAL", slot.Name, humanize.IBytes(uint64(slot.RetainedBytes)))})
		}
	}
	if needsResync != "" {
		found = append(found, status.Warning{Kind: status.WarnSlotLost, Message: needsResync, Remedy: resync})
	}
	return found
}

func serverRemedy(server status.Server, store status.Store) string {
	switch {
	case server.Embedded && store.TearingDown:
		return "Start a route to bring the servers back."
	case server.Embedded:
		return "It is started again by itself; its log is in " + store.DataDir + "/log."
	default:
		return "The routes reconnect by themselves once it is back."
	}
}

func seconds(s float64) Duration { return Duration(s) * Duration(time.Second) }
