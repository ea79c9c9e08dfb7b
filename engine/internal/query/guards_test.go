package query_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// as gives the bed's addresses for another Postgres login, whose password is its name.
func as(t *testing.T, bed *testbed.Bed, user string) db.Endpoints {
	at := bed.Endpoints
	u, err := url.Parse(at.Postgres)
	testbed.Must(t, err)
	u.User = url.UserPassword(user, user)
	at.Postgres = u.String()
	return at
}

func TestQueriesDoNoHarmUnderAnyLogin(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, rowsSQL)
	bed.Exec(t, "SELECT pg_create_physical_replication_slot('spare')")
	login := func(user string) func(*engine.Config) {
		return func(c *engine.Config) { c.Query.User, c.Query.Password = user, user }
	}
	bed.Exec(t, `DROP ROLE IF EXISTS analyst, boss;
		CREATE ROLE analyst LOGIN PASSWORD 'analyst'; CREATE ROLE boss LOGIN SUPERUSER PASSWORD 'boss';
		GRANT USAGE ON SCHEMA ny_citibike TO analyst; GRANT ALL ON ALL TABLES IN SCHEMA ny_citibike TO analyst`)

	t.Run("the reader", func(t *testing.T) {
		e := open(t, bed.Endpoints)
		wantHarmless(t, bed, e, "ny_citibike_reader")
		testbed.Must(t, testbed.Equal(loginCheck(t, e).Outcome, status.Pass))
		fails(t, e, onLocal("SELECT set_config('role', '"+local.Admin+"', true)"), "permission denied")
		fails(t, e, onLocal("TABLE ny_citibike_ctl.reader"), "permission denied")
	})
	t.Run("a login of the user's that may write", func(t *testing.T) {
		wantHarmless(t, bed, open(t, bed.Endpoints, login("analyst")), "analyst")
	})
	t.Run("a login of the user's that is a superuser", func(t *testing.T) {
		wantHarmless(t, bed, open(t, bed.Endpoints, login("boss")), "boss")
	})
	t.Run("a login that is turned away is not replaced by the administrator", func(t *testing.T) {
		_, err := open(t, bed.Endpoints, login("nobody")).Query(t.Context(), onLocal("SELECT 1"))
		wantPhrase(t, fmt.Sprint(err), "query.user")
	})
	t.Run("an adopted deployment", func(t *testing.T) {
		bed.Exec(t, "DROP SCHEMA ny_citibike_ctl CASCADE")
		e := open(t, bed.Endpoints)
		wantHarmless(t, bed, e, local.Admin)
		fails(t, e, onLocal("SELECT pg_read_file('PG_VERSION')"), "Set query.user")
		testbed.Must(t, testbed.Equal(testbed.PG[bool](t, bed.Servers, "SELECT to_regnamespace('ny_citibike_ctl') IS NULL"), true))
	})
}

func TestQueriesDoNoHarmWhereNoRoleCanBeCreated(t *testing.T) {
	bed := testbed.Blank(t)
	bed.Exec(t, "DROP ROLE IF EXISTS ny_citibike_reader; CREATE ROLE ny_citibike_reader") // left by another user's deployment
	bed.Exec(t, `CREATE EXTENSION postgis; DROP ROLE IF EXISTS pipeline; CREATE ROLE pipeline LOGIN REPLICATION PASSWORD 'pipeline';
		GRANT CREATE ON DATABASE `+local.Admin+` TO pipeline`)
	bed.Exec(t, "SELECT pg_create_physical_replication_slot('spare')")
	e := open(t, as(t, bed, "pipeline"))
	bed.Exec(t, rowsSQL)
	wantHarmless(t, bed, e, "pipeline")
	fails(t, e, onLocal("TABLE ny_citibike_ctl.reader"), "is refused")

	_, grants, _ := strings.Cut(loginCheck(t, e).Remedy, "create one: ")
	wantPhrase(t, grants, "ALTER ROLE pipeline CREATEROLE")
	e.Close()
	bed.Exec(t, grants)
	testbed.Must(t, testbed.Equal(value(t, open(t, as(t, bed, "pipeline")), "SELECT session_user"), "ny_citibike_reader"))
}

func loginCheck(t *testing.T, e *engine.Engine) status.Check {
	checks := e.Checks(t.Context())
	return checks[slices.IndexFunc(checks, func(c status.Check) bool { return c.ID == "query_login" })]
}

// wantHarmless checks that queries run as the user, that ordinary ones work, and that none changes anything.
func wantHarmless(t *testing.T, bed *testbed.Bed, e *engine.Engine, user string) {
	t.Helper()
	testbed.Must(t, testbed.Equal(value(t, e, "SELECT session_user"), user))
	testbed.Must(t, testbed.Equal(value(t, e, "WITH trips AS (SELECT s.name FROM stations s WHERE now() > '2000-01-01' AND random() < 2) SELECT count(*) FROM trips"), "30"))
	for _, preset := range engine.Presets() {
		run(t, e, onLocal(preset.SQL))
	}

	witness := filepath.Join(os.TempDir(), fmt.Sprint("citibike-query-test-", os.Getpid())) // where the server's user can write
	defer os.Remove(witness)
	for _, sql := range []string{
		"DELETE FROM stations",
		"WITH gone AS (DELETE FROM stations RETURNING 1) SELECT count(*) FROM gone",
		"EXPLAIN ANALYZE DELETE FROM stations",
		"SELECT * INTO ny_citibike.copied FROM stations",
		"SELECT * FROM stations FOR UPDATE",
		"COMMIT; DELETE FROM ny_citibike.stations",
		"DO $$BEGIN DELETE FROM stations; END$$",
		"SET default_transaction_read_only = off",
		"SELECT set_config('transaction_read_only', 'off', true)",
		"SELECT nextval('stations_station_key_seq')",
		"SELECT pg_logical_emit_message(false, 'a', 'b')",
		"SELECT lo_from_bytea(0, 'a')",
		"SELECT pg_drop_replication_slot('spare')",
		"SELECT ('spare'::name).pg_drop_replication_slot",
		"SELECT query_to_xml('SELECT pg_drop_replication_slot(''spare'')', true, true, '')",
		"SELECT pg_create_physical_replication_slot('another')",
		"COPY (SELECT 1) TO PROGRAM 'touch " + witness + "'",
		"COPY (SELECT 1) TO '" + witness + "'",
		"SELECT pg_read_file('PG_VERSION')",
		"SELECT * FROM pg_ls_dir('.')",
		"SELECT lo_import('PG_VERSION')",
		"TABLE pg_hba_file_rules",
		"TABLE pg_catalog.pg_authid",
	} {
		fails(t, e, onLocal(sql), "")
		if _, err := e.RowsCrossed(t.Context(), status.Result{Ran: sql, SearchPath: engine.SearchPath(true)}); err == nil {
			t.Errorf("%s ran, to count its rows", sql)
		}
	}
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers,
		"SELECT format('%s %s', count(*), (SELECT string_agg(slot_name, ',') FROM pg_replication_slots WHERE slot_type = 'physical')) FROM ny_citibike.stations"), "30 spare"))
	if _, err := os.Stat(witness); err == nil {
		t.Error("a query made a file")
	}
}
