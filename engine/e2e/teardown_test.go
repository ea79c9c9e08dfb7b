package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const slotNames = "SELECT coalesce(string_agg(slot_name, ' ' ORDER BY slot_name), '') FROM pg_replication_slots WHERE NOT temporary"

func checklist(t *testing.T, p *testbed.Program) map[string]status.Step {
	t.Helper()
	var list status.Checklist
	testbed.Must(t, json.Unmarshal([]byte(p.OK(t, "teardown", "--json")), &list))
	steps := map[string]status.Step{}
	for _, step := range list.Steps {
		steps[step.ID] = step
	}
	return steps
}

func awaitStep(t *testing.T, p *testbed.Program, id string, state status.StepState) {
	t.Helper()
	testbed.Eventually(t, "step "+id, func() error { return testbed.Equal(checklist(t, p)[id].State, state) })
}

func TestTeardownFollowsTheServersAndStaysDoneUntilARouteIsStarted(t *testing.T) {
	bed := testbed.Fresh(t)
	p := onPublisher(t, append(bed.Env(), "CITIBIKE_SYNC_SCHEDULER=pg_cron")...)
	bed.Exec(t, "SELECT pg_create_physical_replication_slot('unrelated', true)")
	run := p.Start(t, "run")
	awaitRoutes(t, p, status.Running, "feed", "mirror", "pushdown")
	awaitStep(t, p, "trips", status.StepToDo)
	unconfigured := testbed.NewProgram(t)
	unconfigured.Env = append(append(unconfigured.Env, bed.Env()...), "CITIBIKE_FEED_SOURCE=")
	unconfigured.OK(t, "route", "start", "trips")
	wantExit(t, p, 0, "teardown", "[ ] 4", "retains", "pg_drop_replication_slot('ny_citibike_mirror')", "slot unrelated is not the mirror's", "Nothing was changed")

	bed.ExecCH(t, "SYSTEM STOP VIEW ny_citibike.gbfs_pull")
	bed.Exec(t, "SELECT cron.unschedule('ny_citibike-simtrips')")
	awaitStep(t, p, "gbfs_pull", status.StepDone)
	awaitStep(t, p, "trips", status.StepDone)
	bed.ExecCH(t, "SYSTEM START VIEW ny_citibike.gbfs_pull")
	awaitStep(t, p, "gbfs_pull", status.StepToDo)

	p.OK(t, "route", "stop", "mirror")
	bed.Exec(t, "INSERT INTO ny_citibike.stations (station_id) VALUES ('undelivered')")
	wantExit(t, p, 2, "teardown --yes --drop-slot ny_citibike_mirror", "in order")
	wantExit(t, p, 0, "teardown --yes", "[!] 5", "still answers")
	wantGone := func() {
		t.Helper()
		testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), "unrelated"))
		testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT (SELECT count(*) FROM cron.job) + (SELECT count(*) FROM pg_publication)"), 0))
		testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM system.view_refreshes"), 0))
	}
	wantGone()
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM ny_citibike.stations FINAL WHERE station_id = 'undelivered'"), 1))

	run.Terminate(t)
	p.Env = append(p.Env, "CITIBIKE_SYNC_SCHEDULER=engine")
	p.Start(t, "run")
	p.OK(t, "route", "stop", "sync") // returns once the new engine has acted
	if s := awaitRoutes(t, p, status.Stopped, control.Names...); !s.Store.TearingDown {
		t.Error("the restart forgot the teardown")
	}
	wantGone()

	testbed.Eventually(t, "the routes to start", func() error {
		return testbed.Equal(p.Run(t, append([]string{"route", "start"}, control.Names...)...).Code, 0)
	})
	awaitRoundTrip(t, p)
	p.OK(t, "verify")
	p.OK(t, "teardown", "--yes", "--drop-slot", "unrelated")
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), "ny_citibike_mirror"))
}

func TestSlotCanBeDroppedAfterClickHouseHasGone(t *testing.T) {
	bed := testbed.Fresh(t)
	p := onPublisher(t, bed.Env()...)
	run := p.Start(t, "run")
	awaitRoutes(t, p, status.Running, "feed", "mirror")
	checklist(t, p)
	run.Terminate(t)
	bed.Shards[0].Kill()

	if view := checklist(t, p)["gbfs_pull"]; view.State != status.StepUnknown || view.LastSeen.IsZero() {
		t.Errorf("a view on a server that has gone: %+v", view)
	}
	wantExit(t, p, 1, "teardown --yes", "--skip-delivery")
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), "ny_citibike_mirror"))
	wantExit(t, p, 0, "teardown --yes --skip-delivery", "[x] 4", "cannot be seen from here")
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), ""))
}

func TestEmbeddedServersStopAndKeepTheirDataUnlessAsked(t *testing.T) {
	p := onPublisher(t)
	run := p.Start(t, "run")
	awaitRoundTrip(t, p)
	if out := p.OK(t, "teardown", "--yes"); strings.Count(out, "[x]") != 8 || strings.Count(out, "last seen") != 7 {
		t.Errorf("the checklist at the end:\n%s", out)
	}
	testbed.Must(t, testbed.Equal(run.Wait(t).Code, 0))
	testbed.Must(t, testbed.Equal(len(p.ServerPIDs(t)), 0))
	wantExit(t, p, 0, "teardown --delete-data", "[x] 4", "[ ] 5 The embedded servers' data")

	p.OK(t, "teardown", "--yes", "--delete-data")
	if left, err := os.ReadDir(p.DataDir); err == nil {
		t.Errorf("left in the data folder: %v", left)
	}
}
