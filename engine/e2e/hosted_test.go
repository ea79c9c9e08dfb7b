package e2e

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// doctor returns the checks by id.
func doctor(t *testing.T, p *testbed.Program) map[string]status.Check {
	t.Helper()
	var list []status.Check
	result := p.Run(t, "doctor", "--json")
	if err := json.Unmarshal([]byte(result.Stdout), &list); err != nil {
		t.Fatalf("doctor: %+v", result)
	}
	checks := map[string]status.Check{}
	for _, check := range list {
		checks[check.ID] = check
	}
	return checks
}

// grantAsDocumented runs the two blocks of SQL in the manual, which are Postgres's and ClickHouse's.
// It returns ClickHouse's grants.
func grantAsDocumented(t *testing.T, bed *testbed.Bed) []string {
	page, err := os.ReadFile(testbed.ProjectRoot() + "/docs/own-servers.md")
	testbed.Must(t, err)
	names := strings.NewReplacer("pipeline", testbed.Tenant, "bikes", bed.PGConfig().Database)
	blocks := regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(names.Replace(string(page)), 2)
	bed.Exec(t, blocks[0][1])
	grants := strings.Split(strings.ReplaceAll(blocks[1][1], " TO "+testbed.Tenant, ""), ";\n")
	bed.GrantCH(t, grants...)
	return grants
}

func TestHostedServersWorkWithTheDocumentedPrivileges(t *testing.T) {
	bed := testbed.Blank(t)
	p := onPublisher(t, bed.Hosted(t)...)
	before := doctor(t, p)
	for id, remedy := range map[string]string{"postgres_privileges": "ALTER ROLE tenant REPLICATION", "clickhouse_privileges": "GRANT ", "postgis": "CREATE EXTENSION"} {
		if check := before[id]; check.Outcome == status.Pass || !strings.Contains(check.Remedy, remedy) {
			t.Errorf("before any grant: %+v", check)
		}
	}
	wantExit(t, p, 1, "run", "doctor")

	grants := grantAsDocumented(t, bed)
	p.OK(t, "run", "--for", "1ms")
	run := p.Start(t, "run")
	awaitRoutes(t, p, status.Running, "sync")
	p.OK(t, "route", "start", "feed", "trips", "mirror", "pushdown")
	s := awaitRoundTrip(t, p)
	if len(s.Warnings) > 0 {
		t.Errorf("warnings: %+v", s.Warnings)
	}
	for _, check := range doctor(t, p) {
		if check.Outcome == status.Fail || check.Outcome == status.Warn {
			t.Errorf("%+v", check)
		}
	}
	p.OK(t, "verify")
	wantExit(t, p, 0, "status", "running")
	compared := p.Run(t, "query", "--compare", "SELECT min(polled_at), count(DISTINCT station_key) FROM station_status")
	if compared.Code != 0 || !strings.Contains(compared.Stdout+compared.Stderr, "pushed") {
		t.Errorf("query: %+v", compared)
	}

	bed.GrantCH(t, append(grants, "REVOKE SELECT ON system.parts")...)
	awaitStatus(t, p, "the disk pane to name the privilege", func(s status.Status) error {
		return testbed.Equal(strings.Contains(s.Disk.Error, "system.parts") && !s.Feed.Stale() && !s.Slots.Stale() && !s.Marks.Stale(), true)
	})
	bed.GrantCH(t, grants...)

	wantExit(t, p, 0, "teardown --yes", "[x] 4")
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, slotNames), ""))
	if log := run.Terminate(t).Stderr; strings.Contains(log, testbed.TenantPassword) {
		t.Errorf("the password was logged:\n%s", log)
	}
}

func TestWrongPasswordOrCertificateIsNamedAndNothingIsMade(t *testing.T) {
	bed := testbed.Blank(t)
	env := bed.Hosted(t)
	const wrong = "not-the-password"
	for setting, want := range map[string]string{
		strings.Replace(env[0], testbed.TenantPassword, wrong, 1): "Check the user and password",
		strings.Replace(env[1], testbed.TenantPassword, wrong, 1): "Check the user and password",
		"SSL_CERT_FILE=" + os.DevNull:                             "certificate authority",
	} {
		p := onPublisher(t, env...)
		p.Env = append(p.Env, setting)
		if result := wantExit(t, p, 1, "run", want); strings.Contains(result.Stderr, wrong) {
			t.Errorf("the password was shown: %s", result.Stderr)
		}
	}
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'ny_citibike%'"), 0))
}

func TestReadOnlyCreatesAndChangesNothing(t *testing.T) {
	bed := testbed.Fresh(t)
	builder := onPublisher(t, bed.Env()...)
	run := builder.Start(t, "run")
	awaitRoundTrip(t, builder)
	builder.OK(t, "route", "stop", "feed")
	run.Terminate(t)

	// Any write in Postgres takes a transaction id. Autovacuum's would blur that.
	bed.Exec(t, "ALTER SYSTEM SET autovacuum = off")
	defer bed.Exec(t, "SELECT pg_reload_conf()")
	defer bed.Exec(t, "ALTER SYSTEM RESET autovacuum")
	bed.Exec(t, "SELECT pg_reload_conf()")
	testbed.Eventually(t, "autovacuum to end", func() error {
		return testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT count(*) FROM pg_stat_activity WHERE backend_type LIKE 'autovacuum%'"), 0)
	})
	state := func() string {
		return testbed.PG[string](t, bed.Servers, `SELECT concat_ws(' ', pg_snapshot_xmax(pg_current_snapshot()),
			(SELECT array_agg((slot_name, active, catalog_xmin, restart_lsn, confirmed_flush_lsn)) FROM pg_replication_slots))`) +
			testbed.CH[string](t, bed.Servers, `SELECT toString(((SELECT arraySort(groupArray(create_table_query)) FROM system.tables WHERE database = 'ny_citibike'),
				(SELECT arraySort(groupArray(status)) FROM system.view_refreshes), (SELECT sum(value) FROM system.events WHERE event = 'InsertedRows')))`)
	}
	before := state()

	p := testbed.NewProgram(t)
	p.Env = append(append(p.Env, bed.Env()...), "CITIBIKE_FEED_SOURCE=", "CITIBIKE_READ_ONLY=true")
	for _, command := range []string{"status", "teardown", "run --for 1s"} {
		wantExit(t, p, 0, command)
	}
	doctor(t, p)
	p.OK(t, "query", "--local", "SELECT count(*) FROM stations")
	for _, command := range []string{"route start feed", "route stop mirror", "teardown --yes", "resync --all", "backfill --days 1", "load --table t " + os.DevNull, "install"} {
		wantExit(t, p, 1, command, "--read-only")
	}
	testbed.Must(t, testbed.Equal(state(), before))
	if made, _ := os.ReadDir(p.DataDir + "/.."); len(made) > 0 {
		t.Errorf("made in the home folder: %v", made)
	}
}
