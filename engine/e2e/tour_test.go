package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// tourStop is a row of the README's tour: what to press, and what the screen then shows.
type tourStop struct{ keys, sights []string }

func readTour(t *testing.T) (stops []tourStop) {
	readme, err := os.ReadFile(filepath.Join(testbed.ProjectRoot(), "README.md"))
	testbed.Must(t, err)
	_, section, _ := strings.Cut(string(readme), "\n## A five-minute tour\n")
	section, _, _ = strings.Cut(section, "\n## ")
	quoted := func(cell string) []string { return strings.Split(strings.Trim(cell, "`"), "` `") }
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\| (.*?) \\|").FindAllStringSubmatch(section, -1) {
		stops = append(stops, tourStop{quoted(row[1]), quoted(row[2])})
	}
	if len(stops) == 0 {
		t.Fatal("README.md has no tour")
	}
	return stops
}

// keyBytes is what a terminal sends for a key's name. Any other text is typed as it stands.
func keyBytes(name string) string {
	if letter, ok := strings.CutPrefix(name, "ctrl+"); ok {
		return string(letter[0] & 0x1f)
	}
	if sent, ok := map[string]string{"space": " ", "tab": testbed.Tab, "enter": testbed.Enter}[name]; ok {
		return sent
	}
	return name
}

func (s tourStop) shownBy(screen string) bool {
	return !slices.ContainsFunc(s.sights, func(sight string) bool { return !strings.Contains(screen, sight) })
}

// TestDemo starts the binary with no flags on an empty folder, as the README does.
func TestDemo(t *testing.T) {
	t.Parallel()
	p := testbed.NewProgram(t)
	// At the demo's own pace, a stall would take half a minute to show.
	p.Env = append(p.Env, "CITIBIKE_FEED_STATUS_EVERY=2s", "CITIBIKE_THRESHOLDS_FEED_AGE=6s")
	console := testbed.InTerminal(t, p.Command(), 80, 24)
	// The history takes as long as the machine needs, so wait on each of its steps.
	for console.See(`1 feed .* running +(loading|\d)`)[1] == "loading" {
		console.Gone(`landing +` + console.See(`landing +(\S+)`)[1])
	}
	console.See(`(?s)MADE-UP DATA.*(● running.*){5}feed age \ds .*mirror .* caught up`)
	servers := p.Connect(t)
	step := stepsOn(t, console)
	cause := func(console *testbed.Terminal, failure string) {
		console.Press(":cause ", failure, testbed.Enter)
		console.See(`(?s)Walkthrough: [a-z ]*` + failure + `.*Caught`)
	}

	step("AStalledFeedIsCaughtByItsAgeWhileRefreshesSucceed", func(t *testing.T, console *testbed.Terminal) {
		const age = "SELECT toInt64(now() - toDateTime(max(polled_at))) FROM ny_citibike.gbfs_status"
		cause(console, "stalled")
		console.See(`(?s)1 feed .* running.*RMV refreshes .* warning`)
		testbed.Must(t, testbed.Equal(testbed.CH[int64](t, servers, age) > 6, true))
		console.Press("F")
		console.See(`FIXED`)
		testbed.Eventually(t, "a new snapshot", func() error { return testbed.Equal(testbed.CH[int64](t, servers, age) < 6, true) })
	})

	step("NeedlessRewritesReachClickHouseAndAreMergedAway", func(t *testing.T, console *testbed.Terminal) {
		const writers = "SELECT count(DISTINCT station_key) FROM ny_citibike.stations WHERE xmin::text::bigint > $1"
		before := testbed.PG[int64](t, servers, "SELECT pg_current_xact_id()::text::bigint")
		cause(console, "rewrites")
		console.See(`(?s)Churn in stations .* warning.*needless`)
		testbed.Must(t, testbed.Equal(testbed.PG[int](t, servers, writers, before), testbed.PG[int](t, servers, writers, 0)))
		console.Press("F")
		console.Gone(`Caught`)
		// The last rewrites can reach ClickHouse after a merge, and then need another.
		for console.See(`press m to merge|FIXED`)[0] != "FIXED" {
			console.Press("m")
			console.See(`Merged the row versions`)
			console.Press("g") // any action clears the answer to the one before
			console.Gone(`Merged the row versions`)
		}
	})

	step("AStrandedSlotRetainsWALUntilTheMirrorIsStarted", func(t *testing.T, console *testbed.Terminal) {
		const stranded = "SELECT pg_current_wal_lsn() - confirmed_flush_lsn > 64e6 FROM pg_replication_slots WHERE slot_name = 'ny_citibike_mirror'"
		cause(console, "stranded")
		console.See(`Replication slots .* warning`)
		testbed.Must(t, testbed.Equal(testbed.PG[bool](t, servers, stranded), true))
		console.Press(" ")
		console.See(`FIXED`)
		testbed.Must(t, testbed.Equal(testbed.PG[bool](t, servers, stranded), false))
		console.Press("Wg")
		console.Gone(`Walkthrough`)
	})

	// The fourth failure, the dragged query, is a stop of the tour.
	step("TheReadmesTourWorksAsWritten", func(t *testing.T, console *testbed.Terminal) {
		for _, stop := range readTour(t) {
			console.Until("a screen without "+strings.Join(stop.sights, ", "), func(screen string) bool { return !stop.shownBy(screen) })
			for _, key := range stop.keys {
				console.Press(keyBytes(key))
			}
			console.Until(strings.Join(stop.sights, ", "), stop.shownBy)
		}
		console.See(`(?s)(● running.*){5}`)
		console.Press("q")
		testbed.Must(t, console.Wait())
	})
}
