package query_test

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

//go:embed testdata/rows.sql
var rowsSQL string

// open is the engine of a short command, which pulls no feed.
func open(t *testing.T, at db.Endpoints, changes ...func(*engine.Config)) *engine.Engine {
	t.Helper()
	config := engine.DefaultConfig()
	config.DataDir, config.Feed.Source = t.TempDir(), "demo"
	config.Postgres.URL, config.ClickHouse.URL, config.ClickHouse.HTTPURL, config.ClickHouse.Cluster = at.Postgres, at.ClickHouse, at.ClickHouseHTTP, at.Cluster
	for _, change := range changes {
		change(&config)
	}
	e, err := engine.Open(t.Context(), config, engine.Options{Role: engine.Borrow, Logger: testbed.Logger(t)})
	testbed.Must(t, err)
	t.Cleanup(e.Close)
	return e
}

func onLocal(sql string) engine.Query { return engine.Query{SQL: sql, Local: true} }

func run(t *testing.T, e *engine.Engine, q engine.Query) status.Result {
	t.Helper()
	result, err := e.Query(t.Context(), q)
	if err != nil {
		t.Fatalf("%.200s: %v", q.SQL, err)
	}
	return result
}

// value is the first cell of a query on the local path.
func value(t *testing.T, e *engine.Engine, sql string) string {
	t.Helper()
	return *run(t, e, onLocal(sql)).Rows[0][0]
}

// fails wants a fault of the query that says the phrase, and returns its position.
func fails(t *testing.T, e *engine.Engine, q engine.Query, phrase string) int {
	t.Helper()
	_, err := e.Query(t.Context(), q)
	bad, ok := errors.AsType[*engine.QueryError](err)
	if !ok || !strings.Contains(bad.Error(), phrase) {
		t.Errorf("%.200s: got %.300v, want a query's error with %q", q.SQL, err, phrase)
		return -1
	}
	return bad.Position
}

func wantPhrase(t *testing.T, text, phrase string) {
	t.Helper()
	if !strings.Contains(text, phrase) {
		t.Errorf("%q does not say %q", text, phrase)
	}
}

// begin starts a query. ended waits for its error.
func begin(ctx context.Context, e *engine.Engine, q engine.Query) (ended func() error) {
	errs := make(chan error, 1)
	go func() {
		_, err := e.Query(ctx, q)
		errs <- err
	}()
	return func() error { return <-errs }
}

// awaitBackends waits until so many typed queries that hold the phrase are at work in Postgres.
func awaitBackends(t *testing.T, s *db.Servers, phrase string, want int) {
	t.Helper()
	testbed.Eventually(t, fmt.Sprint(want, " queries in Postgres"), func() error {
		return testbed.Equal(testbed.PG[int](t, s, `SELECT count(*) FROM pg_stat_activity
			WHERE application_name = 'citibike-tui query' AND state = 'active' AND query LIKE 'SELECT%' AND strpos(query, $1) > 0`, phrase), want)
	})
}
