package translate_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/rewrite"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// paths runs a query on the local tables, and through postgres_fdw and the bridge on their copies.
type paths struct {
	*testbed.Bed
	link          *pushdown.Link
	local, remote *pgx.Conn
}

// mirrored has the sample tables on both sides. The copies still hold superseded and deleted rows.
func mirrored(t *testing.T, bed *testbed.Bed) *paths {
	samples, err := os.ReadFile("testdata/samples.sql")
	testbed.Must(t, err)
	bed.Exec(t, string(samples))
	names, err := mirror.ParseTables([]string{"public.samples", "public.places", "public.oddities"})
	testbed.Must(t, err)
	m := &mirror.Mirror{Servers: bed.Servers, Tables: names, Interval: 10 * time.Millisecond}
	_, stop := bed.Lead(t, m.Route())
	testbed.Must(t, m.Wait(t.Context()))
	onEachNode(t, bed, "SYSTEM STOP MERGES")
	bed.Exec(t, `UPDATE public.samples SET i = -i, t = v WHERE id % 7 = 0; DELETE FROM public.samples WHERE id % 9 = 0;
		UPDATE public.places SET size = 4 WHERE place = 3; DELETE FROM public.places WHERE place = 7`)
	testbed.Must(t, m.Wait(t.Context()))
	stop()
	// A merged part keeps its deleted rows, and FINAL reads it by another way.
	places := "ny_citibike.places"
	if bed.Cluster != "" {
		places += sink.LocalSuffix
	}
	onEachNode(t, bed, "SYSTEM START MERGES "+places)
	onEachNode(t, bed, "OPTIMIZE TABLE "+places+" FINAL")
	copies, err := m.Copies(t.Context())
	testbed.Must(t, err)
	return bridged(t, bed, copies)
}

func onEachNode(t *testing.T, bed *testbed.Bed, sql string) {
	nodes, err := bed.Nodes(t.Context())
	testbed.Must(t, err)
	for _, node := range nodes {
		testbed.Must(t, node.CH.Exec(t.Context(), sql))
	}
}

func bridged(t *testing.T, bed *testbed.Bed, copies []mirror.Table) *paths {
	link := &pushdown.Link{Servers: bed.Servers, Copies: func(context.Context) ([]mirror.Table, error) { return copies, nil }}
	c, _ := bed.Lead(t, link.Route(t.Context()))
	testbed.Must(t, c.Set(t.Context(), status.RoutePushdown, true))
	testbed.Eventually(t, "the foreign tables", func() error {
		behind, err := link.OutOfStep(t.Context())
		return errors.Join(err, testbed.Equal(len(behind), 0))
	})
	connect := func(searchPath string) *pgx.Conn {
		config := bed.PGConfig()
		config.RuntimeParams["search_path"], config.RuntimeParams["jit"] = searchPath, "off"
		conn, err := pgx.ConnectConfig(t.Context(), config)
		testbed.Must(t, err)
		t.Cleanup(func() { db.ClosePG(conn) })
		return conn
	}
	return &paths{Bed: bed, link: link, local: connect("public, ny_citibike"), remote: connect("ny_citibike_ch")}
}

// answer is a line of column names and types and then a line for each row, as Postgres prints them,
// or the SQLSTATE and the message of an error.
func answer(t *testing.T, conn *pgx.Conn, sql string) (lines []string, failed *pgconn.PgError) {
	t.Helper()
	result := conn.PgConn().ExecParams(t.Context(), sql, nil, nil, nil, nil).Read()
	if failed, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
		return nil, failed
	}
	testbed.Must(t, result.Err)
	var header string
	for _, field := range result.FieldDescriptions {
		header += fmt.Sprintf("%s:%d ", field.Name, field.DataTypeOID)
	}
	for _, row := range result.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = string(cell); cell == nil {
				cells[i] = "NULL"
			} else if cells[i] == "-0" { // Postgres itself keeps whichever zero it meets first
				cells[i] = "0"
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	if !strings.Contains(sql, "ORDER BY") {
		slices.Sort(lines)
	}
	return slices.Insert(lines, 0, header), nil
}

var (
	remoteSQL = regexp.MustCompile(`(?s)Remote SQL: (.*)`)
	localWork = regexp.MustCompile(`^\s*(->  )?(\w*Aggregate|Group |\w+( \w+)? Join|Nested Loop|Filter:|Limit)`)
)

// sent gives the ClickHouse text of a query, and whether Postgres was left to join, group, filter or limit.
func (p *paths) sent(t *testing.T, sql string) (text string, pushed bool) {
	t.Helper()
	sql, _ = rewrite.Query(sql)
	rows, _ := p.remote.Query(t.Context(), "EXPLAIN (VERBOSE) "+sql, pgx.QueryExecModeSimpleProtocol)
	plan, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err.Error(), false
	}
	for _, line := range plan {
		if remote := remoteSQL.FindStringSubmatch(line); remote != nil {
			translated, err := p.link.ClickHouseSQL(t.Context(), remote[1])
			text += fmt.Sprintln(cmp.Or(translated, fmt.Sprint(err)))
		}
	}
	return text, text != "" && !slices.ContainsFunc(plan, localWork.MatchString)
}

// differ says how the two paths disagree, and is empty if they do not. tidy is applied to each line.
func (p *paths) differ(t *testing.T, sql string, tidy func(string) string) string {
	t.Helper()
	rewritten, _ := rewrite.Query(sql)
	want, wantErr := answer(t, p.local, sql)
	got, gotErr := answer(t, p.remote, rewritten)
	if wantErr != nil || gotErr != nil {
		if wantErr != nil && gotErr != nil && wantErr.Code == gotErr.Code && strings.HasPrefix(wantErr.Code, "22") {
			return ""
		}
		return fmt.Sprintf("Postgres: %v\nbridge: %v", wantErr, gotErr)
	}
	if tidy != nil {
		for _, lines := range [][]string{want[1:], got[1:]} {
			for i := range lines {
				lines[i] = tidy(lines[i])
			}
			if !strings.Contains(sql, "ORDER BY") {
				slices.Sort(lines)
			}
		}
	}
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			return fmt.Sprintf("line %d\nPostgres: %s\nbridge:   %s", i, want[i], got[i])
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("Postgres has %d rows, and the bridge %d", len(want)-1, len(got)-1)
	}
	return ""
}

// agree requires the same answer on both paths, and that ClickHouse did all the work or did not.
func (p *paths) agree(t *testing.T, sql string, wantPushed bool) {
	t.Helper()
	text, pushed := p.sent(t, sql)
	if difference := p.differ(t, sql, nil); difference != "" {
		t.Errorf("%s\n%s\n%s", sql, difference, text)
	} else if pushed != wantPushed {
		t.Errorf("%s\npushed is %v, want %v\n%s", sql, pushed, wantPushed, text)
	}
}
