package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// feedTotals is what a recording must leave on each engine.
type feedTotals struct {
	Stations   int64 `json:"stations"`
	Facts      int64 `json:"station_status"`
	Bikes      int64 `json:"sum_num_bikes_available"`
	Departures int64 `json:"departures"`
}

// everyDeparture makes one trip of each bike that leaves.
const everyDeparture = `UPDATE ny_citibike.sim_params SET observed_scale = 1, max_departures_per_minute = NULL`

func wantFeedTotals(t *testing.T, s *db.Servers, folder string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	testbed.Must(t, err)
	var expected struct {
		Totals feedTotals `json:"after_a_run"`
	}
	testbed.Must(t, json.Unmarshal(text, &expected))
	var pg, ch feedTotals
	testbed.Must(t, s.PG.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM ny_citibike.stations), count(*), sum(num_bikes_available),
		(SELECT count(*) FROM ny_citibike.sim_trips) FROM ny_citibike.station_status`).Scan(&pg.Stations, &pg.Facts, &pg.Bikes, &pg.Departures))
	testbed.Must(t, s.CH.QueryRow(t.Context(), `SELECT toInt64((SELECT count() FROM ny_citibike.stations FINAL)), toInt64(count()), toInt64(sum(num_bikes_available)),
		toInt64((SELECT count() FROM ny_citibike.sim_trips FINAL)) FROM ny_citibike.station_status FINAL`).Scan(&ch.Stations, &ch.Facts, &ch.Bikes, &ch.Departures))
	if pg != expected.Totals || ch != expected.Totals {
		t.Errorf("want %+v\nPostgres %+v\nClickHouse %+v", expected.Totals, pg, ch)
	}
	if rewrites := testbed.PG[int](t, s, `SELECT count(*) FROM ny_citibike_ctl.station_versions`); rewrites != 0 {
		t.Errorf("%d stations were written twice", rewrites)
	}
}

// onSharedServers returns the program, pointed at servers that outlast it.
func onSharedServers(t *testing.T, feed string) (*testbed.Program, *testbed.Bed) {
	p, bed := testbed.NewProgram(t), testbed.Fresh(t)
	p.Env = append(append(p.Env, bed.Env()...), "CITIBIKE_FEED_SOURCE="+feed)
	bed.Exec(t, everyDeparture)
	return p, bed
}

func TestEveryRecordedFeedReachesItsExpectedTotals(t *testing.T) {
	folders, err := filepath.Glob(testbed.SharedData(t, "gbfs", "*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			p, bed := onSharedServers(t, folder)
			p.OK(t, "run")
			if filepath.Base(folder) == "citibike" {
				p.OK(t, "run")
				p.OK(t, "verify")
				testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, `SELECT count() FROM ny_citibike.stations`), 2211))
			}
			wantFeedTotals(t, bed.Servers, folder)
		})
	}
}

func TestKillsOfTheProgramAndOfEachServerChangeNoTotal(t *testing.T) {
	killWhilePlaying(t, "docomo-tokyo", 3, 1)
}

// killWhilePlaying shows the program a recording a few files at a time, so that every kill meets work
// in progress. The victims take turns, and the seed chooses the moments.
func killWhilePlaying(t *testing.T, recording string, kills int, seed uint64) {
	source, folder := testbed.SharedData(t, "gbfs", recording), t.TempDir()
	files, err := filepath.Glob(filepath.Join(source, "station_*"))
	testbed.Must(t, err)
	reveal := func(n int) {
		for _, file := range files[:n] {
			testbed.Must(t, os.Symlink(file, filepath.Join(folder, filepath.Base(file))))
		}
		files = files[n:]
	}
	p := testbed.NewProgram(t)
	p.Env = append(p.Env, "CITIBIKE_FEED_SOURCE="+folder)
	reveal(2)
	borrow(t, p, func(s *db.Servers) {
		_, err := s.PG.Exec(t.Context(), everyDeparture)
		testbed.Must(t, err)
	})
	random := rand.New(rand.NewPCG(seed, 0))
	for round := range kills {
		reveal(len(files) / (kills - round))
		run := p.Start(t, "run")
		var pids map[string]int
		testbed.Eventually(t, "the servers", func() error {
			pids = p.ServerPIDs(t)
			return testbed.Equal(len(pids), 2)
		})
		victim := []string{"clickhouse", "postgres", "program"}[round%3]
		pids["program"] = run.Pid
		select {
		case <-run.Exited():
		case <-time.After(time.Duration(300+random.IntN(1200)) * time.Millisecond):
			_ = syscall.Kill(pids[victim], syscall.SIGKILL) // it may have ended this instant
		}
		// A server that dies while it starts ends the program. After that, the program restarts it.
		t.Logf("after a kill of %s: exit %d", victim, run.Wait(t).Code)
		testbed.Eventually(t, "no stray process", func() error { return testbed.Equal(len(p.ServerPIDs(t)), 0) })
	}
	p.OK(t, "run")
	borrow(t, p, func(s *db.Servers) { wantFeedTotals(t, s, source) })
	p.OK(t, "verify")
}

// borrow keeps the program's embedded servers up, with no route running, for the length of do.
func borrow(t *testing.T, p *testbed.Program, do func(*db.Servers)) {
	defer openInProcess(t, p, engine.Borrow).Close()
	do(p.Connect(t))
}

func TestBackfillCommandFillsEachDayOnceOnBothEngines(t *testing.T) {
	p, bed := onSharedServers(t, testbed.SharedData(t, "gbfs", "dubai"))
	p.OK(t, "run")
	bed.Exec(t, `UPDATE ny_citibike.sim_params SET backfill_trips_per_day = 1000`)
	if first := p.Run(t, "backfill", "--days", "2"); first.Code != 0 || !strings.Contains(first.Stderr, "day 1 of 2, 1,000 trips") {
		t.Errorf("got %+v", first)
	}
	testbed.Must(t, testbed.Equal(p.OK(t, "backfill", "--days", "3"), "Added 1,000 simulated trips. Days filled: 1; filled before: 2.\n"))
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, `SELECT count() FROM ny_citibike.sim_trips FINAL WHERE source = 'modelled'`), 3000))
	testbed.Must(t, testbed.Equal(p.Run(t, "backfill", "--days", "0").Code, 2))
}

func TestRecordingWithNoUsableFileFailsWithTheCause(t *testing.T) {
	folder := t.TempDir()
	p, _ := onSharedServers(t, folder)
	for name, content := range map[string]string{"station_information.json": `{"data":{"stations":[{"station_id":"a"}]}}`, "station_status.json": "<html>"} {
		testbed.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	if result := p.Run(t, "run"); result.Code != 1 || !strings.Contains(result.Stderr, "can be used: the answer is an HTML") {
		t.Errorf("got %+v", result)
	}
}
