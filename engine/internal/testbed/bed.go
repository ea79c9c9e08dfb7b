package testbed

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/internal/schema"
)

// Bed is the shared servers, reset for one test.
type Bed struct {
	*db.Servers
	// Postgres and Shards can be killed and started again. The next reset starts what is down.
	Postgres *local.Server
	Shards   []*local.Server
	// PostgresBin is the folder of psql and the other Postgres programs.
	PostgresBin string
}

// Fresh returns migrated servers with no rows. With CITIBIKE_TEST_CLUSTER set, it is [Cluster].
func Fresh(t testing.TB) *Bed {
	t.Helper()
	return reset(t, os.Getenv("CITIBIKE_TEST_CLUSTER") != "", true)
}

// Cluster is [Fresh] with two ClickHouse shards.
func Cluster(t testing.TB) *Bed {
	t.Helper()
	return reset(t, true, true)
}

// Blank returns an empty database and a ClickHouse with none.
func Blank(t testing.TB) *Bed {
	t.Helper()
	return reset(t, false, false)
}

func reset(t testing.TB, cluster, migrated bool) *Bed {
	t.Helper()
	ctx := t.Context()
	m, err := shared()
	Must(t, err)
	at := db.Endpoints{Postgres: m.postgres.URL(), PostgresSocket: m.postgres.Socket(), ClickHouse: m.shards[0].URL(), ClickHouseHTTP: m.shards[0].HTTPURL()}
	bed := &Bed{Postgres: m.pg, Shards: m.ch[:1], PostgresBin: m.postgres.Bin}
	if cluster {
		at.Cluster, bed.Shards = ClusterName, m.ch[:]
	}
	var starting errgroup.Group
	for _, server := range append([]*local.Server{m.pg}, bed.Shards...) {
		starting.Go(func() error { return server.Start(ctx) })
	}
	Must(t, starting.Wait())
	bed.Servers, err = db.Open(at)
	Must(t, err)
	t.Cleanup(bed.Close)
	resetClickHouse(t, bed.Servers)
	resetPostgres(t, bed.Servers, migrated)
	if migrated {
		Must(t, schema.Migrate(ctx, bed.Servers))
	}
	return bed
}

func resetClickHouse(t testing.TB, s *db.Servers) {
	nodes, err := s.Nodes(t.Context())
	Must(t, err)
	for _, node := range nodes {
		var names []string
		Must(t, node.CH.QueryRow(t.Context(), `SELECT groupArray(name) FROM system.databases
			WHERE lower(name) NOT IN ('system', 'information_schema', 'default', '_local')`).Scan(&names))
		for _, name := range names {
			Must(t, node.CH.Exec(t.Context(), "DROP DATABASE "+db.CHIdent(name)+" SYNC"))
		}
	}
}

// gisTemplate spares each test the second that creating PostGIS takes.
var gisTemplate sync.Once

func resetPostgres(t testing.TB, s *db.Servers, withPostGIS bool) {
	exec := func(database string, statements ...string) {
		config := s.PGConfig()
		config.Database = database
		conn, err := pgx.ConnectConfig(t.Context(), config)
		Must(t, err)
		defer db.ClosePG(conn)
		for _, statement := range statements {
			Eventually(t, statement, func() error {
				_, err := conn.Exec(t.Context(), statement)
				return err
			})
		}
	}
	template := "template0"
	if withPostGIS {
		template = "with_postgis"
		gisTemplate.Do(func() {
			exec("postgres", "CREATE DATABASE with_postgis")
			exec(template, "CREATE EXTENSION postgis")
		})
	}
	exec("postgres",
		"SELECT CASE WHEN active THEN pg_terminate_backend(active_pid, 5000) END, pg_drop_replication_slot(slot_name) FROM pg_replication_slots",
		"DROP DATABASE IF EXISTS "+local.Admin+" WITH (FORCE)",
		"CREATE DATABASE "+local.Admin+" TEMPLATE "+template)
}

// Lead runs the routes under a real leader until the test ends, or until stop is called. Routes are
// wanted from the start.
func (b *Bed) Lead(t testing.TB, routes ...control.Route) (c *control.Control, stop func()) {
	c = control.New(b.Servers, Logger(t), routes...)
	c.Enable(control.Names...)
	ctx, cancel := context.WithCancel(context.Background())
	var leading sync.WaitGroup
	leading.Go(func() { c.Lead(ctx) })
	stop = func() { cancel(); leading.Wait() }
	t.Cleanup(stop)
	return c, stop
}

// Env points the real binary at these servers, as at a user's own. The feed is the demo unless a flag
// names another, since it would otherwise be the live one.
func (b *Bed) Env() []string {
	return []string{
		"CITIBIKE_POSTGRES_URL=" + b.Endpoints.Postgres, "CITIBIKE_CLICKHOUSE_URL=" + b.ClickHouse,
		"CITIBIKE_CLICKHOUSE_CLUSTER=" + b.Cluster, "CITIBIKE_FEED_SOURCE=demo",
	}
}

// Exec runs Postgres statements. Without arguments, several can share the text.
func (b *Bed) Exec(t testing.TB, sql string, args ...any) {
	t.Helper()
	if _, err := b.PG.Exec(t.Context(), sql, args...); err != nil {
		t.Fatalf("%s: %v", strings.TrimSpace(sql), err)
	}
}

// ExecCH runs one ClickHouse statement.
func (b *Bed) ExecCH(t testing.TB, sql string, args ...any) {
	t.Helper()
	if err := b.CH.Exec(t.Context(), sql, args...); err != nil {
		t.Fatalf("%s: %v", strings.TrimSpace(sql), err)
	}
}

// PG returns the one value of a Postgres query.
func PG[T any](t testing.TB, s *db.Servers, sql string, args ...any) (value T) {
	t.Helper()
	if err := s.PG.QueryRow(t.Context(), sql, args...).Scan(&value); err != nil {
		t.Fatalf("%s: %v", strings.TrimSpace(sql), err)
	}
	return value
}

// CH returns the one value of a ClickHouse query. T must match its type: count() is a uint64.
func CH[T any](t testing.TB, s *db.Servers, sql string, args ...any) (value T) {
	t.Helper()
	if err := s.CH.QueryRow(t.Context(), sql, args...).Scan(&value); err != nil {
		t.Fatalf("%s: %v", strings.TrimSpace(sql), err)
	}
	return value
}
