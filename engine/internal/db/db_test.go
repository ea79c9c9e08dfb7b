package db_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestQuotedTextStaysText(t *testing.T) {
	bed := testbed.Blank(t)
	for _, text := range []string{`it's`, `back\`, `\'; SELECT 1 --`, "tick`s", `"double"`, "駅\n{a:b}"} {
		pg := fmt.Sprintf("SELECT %[1]s FROM (SELECT %[2]s::text AS %[1]s) t", db.PGIdent(text), db.PGLiteral(text))
		testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, pg), text))
		ch := fmt.Sprintf("SELECT %[1]s FROM (SELECT %[2]s AS %[1]s)", db.CHIdent(text), db.CHLiteral(text))
		testbed.Must(t, testbed.Equal(testbed.CH[string](t, bed.Servers, ch), text))
	}
}

func TestWrongPasswordIsExplainedAndNotShown(t *testing.T) {
	bed := testbed.Blank(t)
	const wrong = "not-the-password"
	at, right := bed.Endpoints, bed.PGConfig().Password
	at.Postgres, at.ClickHouse = strings.Replace(at.Postgres, right, wrong, 1), strings.Replace(at.ClickHouse, right, wrong, 1)
	s, err := db.Open(at)
	testbed.Must(t, err)
	defer s.Close()
	for _, err := range []error{s.PG.Ping(t.Context()), s.CH.Ping(t.Context())} {
		explained := s.Explain(s.Explain(fmt.Errorf("using %s: %w", wrong, err)))
		testbed.Must(t, testbed.Equal(db.Classify(explained), db.BadPassword))
		if text := explained.Error(); strings.Contains(text, wrong) || strings.Count(text, "Check the user and password") != 1 || !errors.Is(explained, err) {
			t.Errorf("got %q", text)
		}
	}
}

func TestUnreadableURLIsRefusedWithoutItsPassword(t *testing.T) {
	const goodPG, goodCH = "postgres://u@localhost/d", "clickhouse://localhost:9000"
	for _, at := range []db.Endpoints{
		{Postgres: "postgres://u:hunter2%zz@localhost/d", ClickHouse: goodCH},
		{Postgres: goodPG, ClickHouse: "clickhouse://u:hunter2%zz@localhost:9000"},
		{Postgres: goodPG, ClickHouse: "http://u:hunter2@localhost:8123"},
	} {
		if _, err := db.Open(at); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), ".url") {
			t.Errorf("%+v: got %v", at, err)
		}
	}
}

func TestReadOnlyConnectionsCannotWrite(t *testing.T) {
	at := testbed.Fresh(t).Endpoints
	at.ReadOnly = true
	s, err := db.Open(at)
	testbed.Must(t, err)
	defer s.Close()
	if _, err := s.PG.Exec(t.Context(), "CREATE TABLE t ()"); err == nil {
		t.Error("Postgres took a write")
	}
	if err := s.CH.Exec(t.Context(), "CREATE DATABASE d"); err == nil {
		t.Error("ClickHouse took a write")
	}
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, s, "SELECT count() FROM ny_citibike.gbfs_status SETTINGS max_threads = 1"), 0))
}
