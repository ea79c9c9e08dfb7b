package tui

import (
	"errors"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
)

func (d *driver) amend(amend func(*status.Status)) {
	d.engine.change(func() { d.engine.amend = amend })
	d.wait(1)
}

func TestStartUpShowsProgressAndKeepsItsFailure(t *testing.T) {
	drive(t, nil, func(d *driver) {
		d.send(someLog())
		d.press("space")
		d.see(`(?s)installing ClickHouse.*still starting`)
		failure := errors.New("the port is busy")
		if d.send(opened{err: failure}); !d.quit || !errors.Is(d.model.failure, failure) {
			t.Errorf("quit: %t, failure: %v", d.quit, d.model.failure)
		}
	})
}

func TestTheConsoleOpensOnRouteOneWhereSpaceStopsAndStartsIt(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("space")
		d.see(`✓ Stopped feed`)
		d.amend(func(s *status.Status) { s.Routes[0].State = status.Stopped })
		d.press("r")
		d.see(`▲ The feed route is stopped: press space to start it`)
		d.press("space")
		d.send(tea.MouseMsg{Button: tea.MouseButtonWheelDown})
		d.press("r", "m", "X")
		d.called("stop feed", "start feed", "run sync", "merge", "stop feed,sync,trips,mirror,pushdown")
	})
}

func TestALongFailureIsShownWholeWithItsRemedy(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.engine.change(func() { d.engine.err = errors.New(strings.Repeat("cause ", 30) + "Grant the privilege.") })
		d.press("m")
		d.see(`Grant the privilege`)
	})
}

func TestReadOnlyDisablesEveryChangeAndSaysWhy(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.amend(func(s *status.Status) { s.Store.ReadOnly = true })
		for _, keys := range [][]string{{"space"}, {"r"}, {"m"}, {"b"}, {"R"}, {"S"}, {"X"}, {"5", "n"}, {"a"}, {"G", "x"}, {":", "stalled", "enter"}} {
			d.press(keys...)
			d.see(`▲ This console was opened with --read-only`)
		}
		d.called()
	})
}

func TestAReboundKeyDrivesInputFooterAndHelp(t *testing.T) {
	drive(t, map[string][]string{"toggle_route": {"f9"}}, func(d *driver) {
		d.send(opened{engine: d.engine})
		d.see(`f9 stop`)
		d.press("space")
		d.called()
		d.press("f9", "?")
		d.called("stop feed")
		d.see(`f9 +Start or stop the route`)
	})
}

func TestThePaletteListsEveryActionAndRunsThoseOfOtherScreens(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("6", ":")
		for _, a := range keymap.All() {
			if d.press("ctrl+u", a.Title); !strings.Contains(d.screen(), "▸ "+a.Title) {
				t.Fatalf("%s does not come first:\n%s", a.Name, d.screen())
			}
		}
		d.press("ctrl+u", "merge row", "enter")
		d.called("merge")
		d.see(`Routes`)
	})
}

func TestABackfillTakesADayCountAndCanBeCancelled(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("b", "a week", "enter")
		d.see(`give a whole number of days`)
		d.press("ctrl+u", " 7 ", "enter")
		d.called("backfill 7")
		d.engine.hang = true
		d.press("b", "9", "enter", "b")
		d.see(`A backfill is running`)
		d.press("B")
		d.see(`Cancelled the backfill`)
	})
}

func TestResyncAsksForATableUnlessTheSlotIsLost(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("R", "stations", "enter")
		d.amend(func(s *status.Status) { s.Warnings = []status.Warning{{Kind: status.WarnSlotLost}} })
		d.press("R")
		d.called("resync [ny_citibike.stations]", "resync []")
	})
}

func TestQuittingWarnsOnlyOfASlotLeftOnSomeonesOwnServer(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.amend(func(s *status.Status) { s.Servers[0].Embedded = false })
		d.press("q")
		d.see(`(?s)grows by 1.2 MiB a minute, or 1.6 GiB a day`)
		if d.press("t"); d.quit {
			t.Error("it quit")
		}
		d.see(`Selected line`)
		for store, amend := range map[string]func(*status.Status){
			"an embedded store": nil,
			"a driver that goes on polling its slot": func(s *status.Status) {
				s.Servers[0].Embedded, s.Store.Driver, s.Slots.Value.Slots[0].Active = false, "materialized_postgresql", false
			},
		} {
			d.quit = false
			d.amend(amend)
			if d.press("q"); !d.quit {
				t.Errorf("it did not quit %s", store)
			}
		}
	})
}

func TestAFigureThatTheDriverDoesNotMeasureIsNotShownAsZero(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.amend(func(s *status.Status) { s.Store.Driver = "external" })
		d.press("/", "mirrored", "enter")
		d.see(`(?s)driver external.*Commit to visible: not measured here`)
	})
}

func TestCtrlCQuitsFromADialogAndInsistsOnTheSlotWarning(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.amend(func(s *status.Status) { s.Servers[0].Embedded = false })
		d.press(":", "ctrl+c")
		d.see(`A slot stays behind`)
		if d.press("ctrl+c"); !d.quit {
			t.Error("it did not quit")
		}
	})
}

func TestTheSlotWarningEndsInTheQuitOnlyOnceTheSlotIsGone(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.amend(func(s *status.Status) { s.Servers[0].Embedded = false })
		d.press("q")
		d.amend(func(s *status.Status) { s.Servers[0].Embedded, s.Store.Leader = false, false })
		if d.see(`A slot stays behind`); d.quit {
			t.Error("it quit although the slot stays")
		}
		if d.amend(func(s *status.Status) { s.Slots.Value.Slots = nil }); !d.quit {
			t.Error("it still warns of a slot that was dropped")
		}
	})
}

func TestAClickOnATabShowsItsScreen(t *testing.T) {
	driveOpen(t, func(d *driver) {
		for _, width := range []int{80, 200} {
			d.send(tea.WindowSizeMsg{Width: width, Height: 24})
			for _, tab := range tabs {
				if d.send(tea.MouseMsg{Button: tea.MouseButtonLeft, X: strings.Index(d.screen(), string(tab.scope))}); d.model.active != tab.scope {
					t.Errorf("at %d columns a click on %s showed %s", width, tab.scope, d.model.active)
				}
			}
		}
	})
}

func TestTheFilterNarrowsPanesAndTeardownLinesButNeverWhatRuns(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("/", "disk", "enter", "tab", "enter")
		d.see(`┏ Disk `)
		d.press("esc", "/", "x")
		d.see(`No pane matches`)
		d.press("esc", "5", "/", "slot", "enter")
		d.see(`▸ 4 \[ \] The slot is gone`)
		d.press("n", "y", "j", "x", "debezium", "enter")
		d.called("step gbfs_pull", "drop debezium")
	})
}

func TestTeardownShowsWhatItWillExecuteAndNeedsTheGravestWordTyped(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("5", "n")
		d.see(`(?s)Run the next step\?.*SYSTEM STOP VIEW`)
		d.press("esc", "D", "s", "y", "a", "enter", "drop", "enter")
		d.see(`that is not "delete data"`)
		d.called()
		d.press("ctrl+u", "delete data", "enter", "n", "y", "x")
		d.see(`Select a slot that is not ours`)
		d.press("G", "x", "debezium", "enter")
		d.called("teardown {SkipDelivery:true DeleteData:true}", "step gbfs_pull", "drop debezium")
	})
}

func TestAWalkFollowsTheStatusAndClosingItEndsTheFailure(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press(":", "stalled", "enter", "F")
		d.see(`(?s)step 1 of 3.*nothing to fix`)
		d.amend(func(s *status.Status) {
			s.Feed.Value.Stalled, s.Warnings = true, []status.Warning{{Kind: status.WarnFeedAge}}
		})
		d.see(`Caught`)
		d.press("F")
		d.amend(nil)
		d.see(`FIXED`)
		d.press(":", "needless", "enter", "W")
		d.called("stall true", "stall false", "rewrite true", "rewrite false")

		d.amend(func(s *status.Status) { s.Store.MadeUp = false })
		d.press(":", "stranded", "enter")
		d.see(`only in the demo`)
		d.called()
	})
}

func TestStationsFilterSortAndKeepTheirListWhenPostgresGoes(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("3", "/", "w 60 st 10 ave")
		d.wait(1)
		d.see(`(?s)▸ W 60 St & 10 Ave.*1 of 1 .*next to 600`)
		d.press("esc", "s")
		d.see(`▸ W .* 22 +11 +0 `)
		d.press("S")
		d.see(`▸ \(unlisted x9\)`)
		d.engine.change(func() { d.engine.err = errors.New("Postgres does not answer") })
		d.wait(11)
		d.see(`(?s)STALE.*▸ \(unlisted x9\)`)
	})
}

func TestTheLogFiltersAndHoldsItsPlaceWhileBeingRead(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.send(someLog())
		d.press("6", "k")
		d.wait(1)
		d.send(someLog())
		d.see(`▸ 14:00:00 INFO`)
		d.press("/", "FEED", "enter")
		if strings.Contains(d.screen(), "installing") {
			t.Errorf("the filter let through:\n%s", d.screen())
		}
		d.see(`▸ 14:00:01 WARN`)
	})
}
