package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/apitest"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// byHand runs scripts of testdata/adopted, each on the server that it is for.
func byHand(t *testing.T, bed *testbed.Bed, scripts ...string) {
	t.Helper()
	for _, name := range scripts {
		script, err := os.ReadFile(filepath.Join("testdata", "adopted", name+".sql"))
		testbed.Must(t, err)
		if strings.HasPrefix(name, "postgres") {
			bed.Exec(t, string(script))
			continue
		}
		for _, statement := range db.Statements(string(script)) {
			bed.ExecCH(t, statement)
		}
	}
}

// catalogs lists every object of both servers but the slots, with the version of its row in Postgres.
func catalogs(t *testing.T, bed *testbed.Bed) []string {
	t.Helper()
	parts := []string{
		"SELECT format('role %s', r) FROM pg_roles r",
		"SELECT format('job %s %s %s %s', jobid, jobname, schedule, command) FROM cron.job",
		"SELECT format('setting %s', s) FROM pg_db_role_setting s",
	}
	for catalog, name := range map[string]string{
		"pg_namespace": "nspname", "pg_class": "relname", "pg_attribute": "attname", "pg_proc": "proname", "pg_type": "typname",
		"pg_trigger": "tgname", "pg_constraint": "conname", "pg_extension": "extname", "pg_publication": "pubname", "pg_publication_rel": "prrelid",
		"pg_foreign_server": "srvname", "pg_user_mapping": "umuser", "pg_description": "objoid", "pg_default_acl": "defaclacl",
	} {
		parts = append(parts, fmt.Sprintf("SELECT format('%s %%s %%s', %s, xmin) FROM %[1]s", catalog, name))
	}
	return append(
		testbed.PG[[]string](t, bed.Servers, "SELECT array_agg(line ORDER BY line) FROM ("+strings.Join(parts, " UNION ALL ")+") lines (line)"),
		testbed.CH[[]string](t, bed.Servers, `SELECT arraySort(groupArray(line)) FROM (
			SELECT name AS line FROM system.databases UNION ALL SELECT name FROM system.users UNION ALL
			SELECT create_table_query FROM system.tables WHERE database != 'system' AND name NOT LIKE '.tmp%')`)...)
}

func wantSameCatalogs(t *testing.T, bed *testbed.Bed, before []string) {
	t.Helper()
	if diff := cmp.Diff(before, catalogs(t, bed)); diff != "" {
		t.Errorf("the catalogs changed (-before +after):\n%s", diff)
	}
}

func makeSlots(t *testing.T, bed *testbed.Bed, names ...string) {
	bed.Exec(t, "SELECT pg_create_logical_replication_slot(name, 'pgoutput') FROM unnest($1::text[]) name", names)
}

// readSlot stands in for another product's mirror: it reads a slot and confirms it, until stop is called.
func readSlot(t *testing.T, bed *testbed.Bed, slot string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	reader := exec.CommandContext(ctx, filepath.Join(bed.PostgresBin, "pg_recvlogical"), "--start", "--slot", slot, "--dbname", bed.Endpoints.Postgres,
		"--file", filepath.Join(t.TempDir(), "stream"), "--status-interval", "1", "--fsync-interval", "1", "-o", "proto_version=1", "-o", "publication_names="+db.Publication)
	testbed.Must(t, reader.Start())
	t.Cleanup(cancel)
	awaitActive := func(want int) {
		testbed.Eventually(t, "the slot's reader", func() error {
			return testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT count(*) FROM pg_replication_slots WHERE slot_name = $1 AND active", slot), want)
		})
	}
	awaitActive(1)
	return func() {
		cancel()
		_ = reader.Wait() // it was killed
		awaitActive(0)
	}
}

func wantSlots(t *testing.T, bed *testbed.Bed, names string) {
	t.Helper()
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), names))
}

// wantPanes checks that every pane could be read, and returns the mirror's tables with their states.
func wantPanes(t *testing.T, s status.Status) (tables string) {
	t.Helper()
	if failures := s.Feed.Error + s.Marks.Error + s.Slots.Error + s.Churn.Error + s.Trips.Error + s.Mirror.Error + s.Disk.Error + s.Loads.Error; failures != "" {
		t.Errorf("a pane failed: %s", failures)
	}
	for _, table := range s.Mirror.Value.Tables {
		tables += table.Name + " " + table.State + ", "
	}
	return strings.TrimSuffix(tables, ", ")
}

func wantNoFailedCheck(t *testing.T, p *testbed.Program) {
	t.Helper()
	for _, check := range doctor(t, p) {
		if check.Outcome == status.Fail || strings.HasPrefix(check.Detail, "could not be checked") {
			t.Errorf("doctor: %+v", check)
		}
	}
}

const runningJobsAndViews = "%d jobs and %d views"

func wantRunning(t *testing.T, bed *testbed.Bed, jobs, views int) {
	t.Helper()
	testbed.Must(t, testbed.Equal(fmt.Sprintf(runningJobsAndViews, testbed.PG[int](t, bed.Servers, "SELECT count(*) FROM cron.job WHERE active"),
		testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM system.view_refreshes WHERE status != 'Disabled'")), fmt.Sprintf(runningJobsAndViews, jobs, views)))
}

func TestAdoptedDeploymentIsShownControlledAndTornDownAsItStands(t *testing.T) {
	p, bed := testbed.NewProgram(t), testbed.Blank(t)
	p.Env = append(p.Env, bed.Env()...)
	byHand(t, bed, "postgres", "postgres_trips", "landing", "peerdb")
	makeSlots(t, bed, "of_any_name")
	stopMirror := readSlot(t, bed, "of_any_name")
	before := catalogs(t, bed)
	run := p.Start(t, "run")

	s := awaitRoutes(t, p, status.Running, "feed", "sync", "trips", "mirror")
	testbed.Must(t, testbed.Equal(wantPanes(t, s), "stations streaming, station_status streaming, sim_trips streaming"))
	if churn := s.Churn.Value; !s.Store.Adopted || s.Store.MadeUp || s.Store.Driver != "external" || s.Store.Scheduler != "pg_cron" || s.Slots.Value.Slots[0].Ours ||
		churn.Versions != 5 || churn.Stations != 2 || !s.Marks.Value.Mirror.Equal(s.Marks.Value.Postgres) {
		t.Errorf("%+v\n%+v\n%+v\n%+v", s.Store, s.Slots, s.Churn, s.Marks)
	}
	wantNoFailedCheck(t, p)
	testbed.Must(t, testbed.Equal(p.OK(t, "query", "--format", "csv", "SELECT name FROM stations ORDER BY 1"), "name\nNorth\nSouth\n"))
	wantExit(t, p, 0, "verify", "stations: 2 rows")
	wantExit(t, p, 1, "resync stations", "only watched")
	wantExit(t, p, 2, "backfill --days 1", "adopted")

	p.OK(t, "route", "stop", "feed", "sync", "trips")
	wantRunning(t, bed, 0, 0)
	wantExit(t, p, 1, "route stop mirror", "only watched")
	p.OK(t, "route", "start", "feed", "sync", "trips", "mirror")
	wantRunning(t, bed, 2, 2)

	// Until the user names it, the slot is not certainly the mirror's.
	wantExit(t, p, 0, "teardown --yes", "[!] 2", "[!] 3", "[!] 4", "slot of_any_name")
	wantRunning(t, bed, 0, 0)
	p.Env = append(p.Env, "CITIBIKE_MIRROR_SLOT=of_any_name")
	makeSlots(t, bed, "unrelated")
	wantExit(t, p, 1, "teardown --yes", "delete the mirror where it runs")
	wantSlots(t, bed, "of_any_name unrelated")

	stopMirror()
	bed.Exec(t, "UPDATE ny_citibike.stations SET capacity = 21 WHERE station_id = 'a'")
	wantExit(t, p, 1, "verify", "cannot be held")
	wantExit(t, p, 1, "teardown --yes", "--skip-delivery")
	wantExit(t, p, 0, "teardown --yes --skip-delivery", "[x] 3", "[x] 4")
	wantSlots(t, bed, "unrelated")
	testbed.Must(t, testbed.Equal(run.Terminate(t).Code, 0))
	wantRunning(t, bed, 0, 0)
	wantSameCatalogs(t, bed, before)
}

func TestAdoptedHostedDeploymentWithNoTripsIsControlledThroughPeerDB(t *testing.T) {
	p, bed := testbed.NewProgram(t), testbed.Blank(t)
	p.Env = append(p.Env, bed.Hosted(t)...)
	bed.GrantCH(t, "GRANT SELECT, SYSTEM VIEWS ON ny_citibike.*", "GRANT SELECT ON system.view_refreshes", "GRANT SELECT ON system.parts")
	byHand(t, bed, "postgres", "landing", "peerdb")
	bed.Exec(t, "ALTER ROLE tenant REPLICATION; UPDATE cron.job SET username = 'tenant'")
	bed.ExecCH(t, "DROP TABLE ny_citibike.sim_trips")
	makeSlots(t, bed, "given_to_peerdb", "peerflow_slot_other")
	peerDB := apitest.PeerDB(t)
	peerDB.UseSlot("given_to_peerdb")
	peerDB.OnDelete = readSlot(t, bed, "given_to_peerdb")
	p.Env = append(p.Env, "CITIBIKE_MIRROR_DRIVER=peerdb", "CITIBIKE_MIRROR_PEERDB_URL="+peerDB.URL+"/api/v1/",
		"CITIBIKE_MIRROR_PEERDB_NAME="+apitest.Mirror, "CITIBIKE_MIRROR_PEERDB_PASSWORD="+apitest.Secret)
	_, grants, _ := strings.Cut(doctor(t, p)["postgres_privileges"].Remedy, "run: ")
	bed.Exec(t, grants)
	before := catalogs(t, bed)

	s := awaitRoutes(t, p, status.Running, "feed", "sync", "mirror")
	testbed.Must(t, testbed.Equal(wantPanes(t, s), "stations streaming, station_status streaming"))
	if slots := s.Slots.Value.Slots; routeOf(s, "trips").State != status.Stopped || !slots[0].Ours || slots[1].Ours {
		t.Errorf("%+v\n%+v", s.Routes, slots)
	}
	wantNoFailedCheck(t, p)
	wantExit(t, p, 1, "route start trips", "nothing is created")
	wantExit(t, p, 1, "--read-only route stop mirror", "--read-only")

	peerDB.Fail(apitest.Fault{Status: 500, Body: `{"code": 13, "message": "no peer with password ` + apitest.Secret + `"}`})
	if result := wantExit(t, p, 0, "status", "PeerDB answered 500", "given_to_peerdb"); strings.Contains(result.Stdout+result.Stderr, apitest.Secret) {
		t.Errorf("the secret is shown: %+v", result)
	}

	p.OK(t, "route", "stop", "mirror")
	wantExit(t, p, 0, "teardown", "[ ] 3", "is paused", "STATUS_TERMINATING")
	wantExit(t, p, 0, "teardown --yes", "[x] 3", "[x] 4")
	if state, _, _ := peerDB.Seen(); state != "" {
		t.Errorf("the mirror is still %s", state)
	}
	wantSlots(t, bed, "peerflow_slot_other")
	wantRunning(t, bed, 0, 0)
	wantSameCatalogs(t, bed, before)
}
