package walk

import (
	"context"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// evidence is what a step can wait for.
type evidence struct {
	status.Status
	// verdict is that of the latest query since the walk began.
	verdict status.Verdict
}

func (e evidence) warned(kind string) bool {
	return slices.ContainsFunc(e.Warnings, func(w status.Warning) bool { return w.Kind == kind })
}

func (e evidence) running(name string) bool {
	return slices.ContainsFunc(e.Routes, func(r status.Route) bool { return r.Name == name && r.State == status.Running })
}

// drained reports whether the mirror has no more left to confirm than a snapshot or two.
func (e evidence) drained() bool {
	return slices.ContainsFunc(e.Slots.Value.Slots, func(s status.Slot) bool { return s.Ours && s.UnconfirmedBytes < 4<<20 })
}

// drill is one failure and the way out of it. Its last step is its moral.
type drill struct {
	action *keymap.Action
	title  string
	// needs lists the routes that must run for the failure to show.
	needs []string
	// set switches the failure on or off. The dragged query has none: the Query screen runs it.
	set func(ctx context.Context, on bool) error
	// lingers reports whether the failure is switched on, where that outlives the console.
	lingers func(evidence) bool
	reveal  ui.Reveal
	steps   []step
}

type step struct {
	text    string
	done    func(evidence) bool
	fixable bool
}

func (d *drill) unready(e evidence) string {
	for _, route := range d.needs {
		if !e.running(route) {
			return "This failure needs the " + route + " route to be running."
		}
	}
	return ""
}

func drills(keys *keymap.Map, engine Engine) []*drill {
	return []*drill{stalledFeed(keys, engine), strandedSlot(keys, engine), needlessRewrites(keys, engine), draggedQuery(keys)}
}

func stalledFeed(keys *keymap.Map, engine Engine) *drill {
	stalled := func(e evidence) bool { return e.Feed.Value.Stalled }
	return &drill{
		action: keymap.StallFeed, title: "a stalled feed", needs: []string{status.RouteFeed},
		set: engine.StallDemoFeed, lingers: stalled, reveal: ui.Reveal{Route: status.RouteFeed, Warning: status.WarnFeedAge},
		steps: []step{{
			text: "The publisher now serves the same file every time. Each refresh still succeeds. Watch the feed age climb to its threshold.",
			done: func(e evidence) bool { return stalled(e) && e.warned(status.WarnFeedAge) },
		}, {
			text: "Caught. The route runs and the view is ok: only the age tells. The fix is the publisher's, so " + keys.Press(keymap.Fix) + " to have it recover.",
			done: func(e evidence) bool { return !stalled(e) }, fixable: true,
		}, {
			text: "The publisher is back. The next refresh brings a new snapshot.",
			done: func(e evidence) bool { return !e.warned(status.WarnFeedAge) },
		}, {
			text: "Snapshots flow again. Alert on the feed's age, and not on whether its refreshes succeed: `status --check` does.",
		}},
	}
}

func strandedSlot(keys *keymap.Map, engine Engine) *drill {
	return &drill{
		action: keymap.StrandSlot, title: "a stranded slot", needs: []string{status.RouteMirror},
		set: engine.StrandDemoSlot, reveal: ui.Reveal{Route: status.RouteMirror, Warning: status.WarnRetainedWAL},
		steps: []step{{
			text: "The mirror stops while other work keeps Postgres writing. Watch its slot retain all of that WAL.",
			done: func(e evidence) bool { return !e.running(status.RouteMirror) && e.warned(status.WarnRetainedWAL) },
		}, {
			text: "Caught. A slot with no reader holds WAL until the disk is full. Give it its reader back: with the mirror route selected, " + keys.Press(keymap.ToggleRoute) + ".",
			done: func(e evidence) bool { return e.running(status.RouteMirror) }, fixable: true,
		}, {
			text: "The mirror is catching up. Watch the unconfirmed WAL fall.",
			done: func(e evidence) bool { return !e.warned(status.WarnRetainedWAL) && e.drained() },
		}, {
			text: "Drained, and no row was lost. Postgres frees the retained WAL shortly. A mirror that is not coming back needs the teardown, which drops its slot.",
		}},
	}
}

func needlessRewrites(keys *keymap.Map, engine Engine) *drill {
	rewriting := func(e evidence) bool { return e.Churn.Value.Rewriting }
	piledUp := func(e evidence) bool { return e.Churn.Value.Versions > e.Churn.Value.Stations*21/20 }
	return &drill{
		action: keymap.RewriteRows, title: "needless rewrites", needs: []string{status.RouteFeed, status.RouteSync, status.RouteMirror},
		set: engine.RewriteDemoStations, lingers: rewriting, reveal: ui.Reveal{Route: status.RouteSync, Warning: status.WarnChurn},
		steps: []step{{
			text: "The sync now updates every station at every tick, changed or not, as a plain upsert does. Watch the churn pane.",
			done: func(e evidence) bool { return rewriting(e) && piledUp(e) && e.warned(status.WarnChurn) },
		}, {
			text: "Caught. Each rewrite costs a dead tuple, WAL and a row version. The fix is WHERE … IS DISTINCT FROM on the upsert: " + keys.Press(keymap.Fix) + " to put it back.",
			done: func(e evidence) bool { return !rewriting(e) }, fixable: true,
		}, {
			text: "No more are made, but ClickHouse still holds the old versions. On the Pipeline screen, " + keys.Press(keymap.Merge) + " to merge them.",
			done: func(e evidence) bool { return !piledUp(e) },
		}, {
			text: "One version per station again. Merges hide the evidence, so the hourly count and its warning stay until the rewrites are an hour old.",
		}},
	}
}

func draggedQuery(keys *keymap.Map) *drill {
	return &drill{
		action: keymap.DragQuery, title: "a dragged query", needs: []string{status.RoutePushdown},
		steps: []step{{
			text: "This query joins a foreign table to a local one. Watch the verdict.",
			done: func(e evidence) bool { return e.verdict == status.Dragged },
		}, {
			text: "Caught. One local table keeps the join in Postgres, so every row crossed. Take ny_citibike. off its name and run it again, or " + keys.Press(keymap.Fix) + ".",
			done: func(e evidence) bool { return e.verdict == status.Pushed }, fixable: true,
		}, {
			text: "The same answer, and only the answer crossed. Leave table names bare, so that search_path can route them.",
		}},
	}
}
