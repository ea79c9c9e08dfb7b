package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// hostileFeed is a recording of two stations, one with a name that would clear the screen and leave it.
func hostileFeed(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"station_information.json": `{"last_updated": 1700000000, "data": {"stations": [
			{"station_id": "a", "name": "Wipe\u001b[2J\u001b[?1049l St", "lat": 40.70, "lon": -74.00, "capacity": 20},
			{"station_id": "b", "name": "東京駅", "lat": 40.71, "lon": -73.99, "capacity": 20}]}}`,
		"station_status.json": `{"last_updated": 1700000000, "data": {"stations": [
			{"station_id": "a", "num_bikes_available": 5, "num_docks_available": 15},
			{"station_id": "b", "num_bikes_available": 9, "num_docks_available": 11}]}}`,
	} {
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

// openConsole waits until the mirror streams and both stations have come round.
func openConsole(t *testing.T, p *testbed.Program) *testbed.Terminal {
	console := testbed.InTerminal(t, p.Command("--feed", hostileFeed(t)), 80, 24)
	console.See(`▸ 1 feed .* running`)
	console.See(`4 mirror .* running`)
	console.See(`2 versions of 2 `)
	console.See(`mirror .* caught up`)
	return console
}

// stepsOn returns a function that runs subtests on one console, each going on from where the last one left it.
func stepsOn(t *testing.T, console *testbed.Terminal) func(string, func(*testing.T, *testbed.Terminal)) {
	return func(name string, do func(*testing.T, *testbed.Terminal)) {
		if !t.Run(name, func(t *testing.T) { do(t, console.For(t)) }) {
			t.FailNow()
		}
	}
}

func TestConsoleOnEmbeddedServers(t *testing.T) {
	t.Parallel()
	p := testbed.NewProgram(t)
	console := openConsole(t, p)
	servers := p.Connect(t)
	step := stepsOn(t, console)

	step("SlotLagRisesWhileTheMirrorIsStoppedAndDrainsWhenItStarts", func(t *testing.T, console *testbed.Terminal) {
		console.Press("jjj ")
		console.See(`▸ 4 mirror .* stopped +slot retains`)
		console.See(`■ inactive`)
		_, err := servers.PG.Exec(t.Context(), `INSERT INTO ny_citibike.station_status (station_key, polled_at)
			SELECT 1, to_timestamp(n) FROM generate_series(1, 20000) n`)
		testbed.Must(t, err)
		console.See(`retained [\d.]+ MiB +unconf. [\d.]+ MiB`)

		console.Press(" ")
		console.See(`4 mirror .* running`)
		console.See(`unconf. [\d.]+ (B|KiB)`)
		testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, servers, "SELECT count() FROM ny_citibike.station_status FINAL"), 20002))
	})

	step("AFeedsTextDoesNotActOnTheTerminal", func(_ *testing.T, console *testbed.Terminal) {
		console.Press("3")
		console.See(`(?s)Wipe.\[2J.\[\?1049l St.*東京駅`)
		console.Press("1")
	})

	step("AServerThatHangsMarksItsPanesStaleAndOneThatDiesIsRestarted", func(t *testing.T, console *testbed.Terminal) {
		clickHouse := p.ServerPIDs(t)["clickhouse"]
		testbed.Must(t, testbed.Equal(clickHouse > 0, true))
		testbed.Must(t, syscall.Kill(clickHouse, syscall.SIGSTOP))
		console.See(`RMV refreshes .* STALE \d+s`)
		console.Press("?")
		console.See(`Start or stop the route`)
		console.Press("q")
		testbed.Must(t, syscall.Kill(clickHouse, syscall.SIGKILL))
		console.See(`Routes .* ● clickhouse`)
		console.Gone(`STALE`)
	})

	step("TheTerminalIsRestoredOnSuspendAndOnCtrlC", func(t *testing.T, console *testbed.Terminal) {
		console.Press(testbed.CtrlZ)
		testbed.Eventually(t, "the suspension", console.Restored)
		testbed.Eventually(t, "the console to take the terminal again", func() error {
			testbed.Must(t, console.Process.Signal(syscall.SIGCONT))
			return testbed.Equal(console.Restored() != nil, true)
		})
		console.Resize(200, 60)
		console.See(`Flow (?s:.*) Disk `)
		console.Press(testbed.CtrlC)
		testbed.Must(t, console.Wait())
		testbed.Eventually(t, "the terminal", console.Restored)
		testbed.Must(t, testbed.Equal(len(p.ServerPIDs(t)), 0))
	})
}

func TestTeardownByKeyboardLeavesNoSlotJobOrViewAndSparesAnUnrelatedSlot(t *testing.T) {
	bed := testbed.Fresh(t)
	p := onPublisher(t, append(bed.Env(), "CITIBIKE_SYNC_SCHEDULER=pg_cron")...)
	bed.Exec(t, "SELECT pg_create_physical_replication_slot('unrelated', true)")
	t.Cleanup(func() { _, _ = bed.PG.Exec(context.Background(), "SELECT pg_drop_replication_slot('unrelated')") })
	const (
		position = "SELECT restart_lsn::text FROM pg_replication_slots WHERE slot_name = 'unrelated'"
		jobs     = "SELECT count(*) FROM cron.job"
		views    = "SELECT count() FROM system.view_refreshes WHERE status != 'Disabled'"
	)
	before := testbed.PG[string](t, bed.Servers, position)
	console := testbed.InTerminal(t, p.Command(), 80, 24)
	console.See(`(?s)(● running.*){5}`)
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, jobs), 2))
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, views), 2))

	console.Press("q")
	console.See(`A slot stays behind`)
	console.Press("t")
	console.See(`(?s)\[→\] Route sync.*slot unrelated is not ours`)
	console.Press("n")
	console.See(`(?s)Run the next step\?.*cron\.`)
	console.Press("y")
	console.See(`(?s)\d of 8 done.*\[✓\] Route sync`)
	console.Press("a", "yes", testbed.Enter)
	console.See(`so nothing was done`)
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), "ny_citibike_mirror unrelated"))
	console.Press(keyBytes("ctrl+u"), "ny_citibike_mirror", testbed.Enter)
	console.See(`(?s)\[✓\] The mirror's slot is gone.*\[!\] The services.*Every step that can run from here is done`)
	console.Press("1")
	console.See(`unrelated \(not ours\)`)
	console.Press("q")
	testbed.Must(t, console.Wait())

	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), "unrelated"))
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, position), before))
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, jobs), 0))
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, views), 0))
}

func TestACrashOfTheConsoleRestoresTheTerminal(t *testing.T) {
	p := onPublisher(t, testbed.Fresh(t).Env()...)
	console := testbed.InTerminal(t, p.Command(), 80, 24)
	console.See(`▸ 1 feed`)
	testbed.Must(t, testbed.Equal(console.Restored() != nil, true))
	// The runtime dies of this signal as it does of a panic that nothing recovers: a trace, and no deferred call.
	testbed.Must(t, console.Process.Signal(syscall.SIGABRT))
	testbed.Eventually(t, "the terminal", console.Restored)
	testbed.Must(t, testbed.Equal(console.Wait() != nil, true))
}

func TestConsoleRefusesABadKeyBindingAndAPipe(t *testing.T) {
	p := testbed.NewProgram(t)
	if result := p.Run(t); result.Code != 2 || !strings.Contains(result.Stderr, "citibike-tui run") {
		t.Errorf("without a terminal: %+v", result)
	}
	config := filepath.Join(t.TempDir(), "config.toml")
	testbed.Must(t, os.WriteFile(config, []byte("[keys]\nmerge = [\"r\"]\n"), 0o600))
	console := testbed.InTerminal(t, p.Command("--config", config), 200, 24)
	console.See(`"r" is bound to both run_route and merge`)
	if err := console.Wait(); err == nil || err.Error() != "exit status 2" {
		t.Errorf("it ended with %v", err)
	}
}
