package pushdown_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// rig is routes 4 and 5 on real servers.
type rig struct {
	*testbed.Bed
	mirror  *mirror.Mirror
	link    *pushdown.Link
	control *control.Control
}

// start returns when the pipeline's tables and the named ones can be read through the transport.
func start(t *testing.T, bed *testbed.Bed, via pushdown.Transport, tables ...string) *rig {
	names, err := mirror.ParseTables(tables)
	testbed.Must(t, err)
	changed := make(chan struct{}, 1)
	r := &rig{Bed: bed, mirror: &mirror.Mirror{Servers: bed.Servers, Tables: names, Interval: 10 * time.Millisecond, Changed: func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}}}
	r.link = &pushdown.Link{Servers: bed.Servers, Copies: r.mirror.Copies, Changed: changed, Via: via}
	r.control, _ = bed.Lead(t, r.mirror.Route(), r.link.Route(t.Context()))
	r.set(t, true)
	r.settle(t)
	return r
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	t.Cleanup(cancel)
	return ctx
}

func (r *rig) set(t *testing.T, wanted bool) {
	t.Helper()
	testbed.Must(t, r.control.Set(patient(t), status.RoutePushdown, wanted))
}

func (r *rig) state(t *testing.T) status.Route {
	t.Helper()
	state, err := r.control.State(t.Context(), status.RoutePushdown)
	testbed.Must(t, err)
	return state
}

// settle waits until all that is committed can be read through the foreign tables.
func (r *rig) settle(t *testing.T) {
	t.Helper()
	testbed.Must(t, r.mirror.Wait(patient(t)))
	testbed.Eventually(t, "the foreign tables", func() error { return testbed.Equal(r.outOfStep(t), "") })
}

func (r *rig) outOfStep(t *testing.T) string {
	t.Helper()
	differences, err := r.link.OutOfStep(t.Context())
	testbed.Must(t, err)
	return strings.Join(differences, "; ")
}

// session is a connection with that search_path, as psql would have.
func (r *rig) session(t *testing.T, searchPath string) *pgx.Conn {
	config := r.PGConfig()
	config.RuntimeParams["search_path"] = searchPath
	conn, err := pgx.ConnectConfig(t.Context(), config)
	testbed.Must(t, err)
	t.Cleanup(func() { db.ClosePG(conn) })
	return conn
}

const (
	remotePath = "ny_citibike_ch, ny_citibike, public"
	localPath  = "ny_citibike, public"
)

// answer runs statements, and returns their rows a line each.
func answer(ctx context.Context, conn *pgx.Conn, sql string) (string, error) {
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	var lines []string
	for _, result := range results {
		for _, row := range result.Rows {
			values := make([]string, len(row))
			for i, value := range row {
				if values[i] = string(value); value == nil {
					values[i] = "NULL"
				}
			}
			lines = append(lines, strings.Join(values, "|"))
		}
	}
	return strings.Join(lines, "\n"), err
}

func mustAnswer(t *testing.T, conn *pgx.Conn, sql string) string {
	t.Helper()
	text, err := answer(t.Context(), conn, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return text
}

// sameAnswer requires rows, and the same ones from both connections.
func sameAnswer(t *testing.T, remote, local *pgx.Conn, sql string) {
	t.Helper()
	if got, want := mustAnswer(t, remote, sql), mustAnswer(t, local, sql); got != want || want == "" {
		t.Errorf("%s\nremote:\n%.500s\nlocal:\n%.500s", sql, got, want)
	}
}

// failure requires an error of Postgres with that SQLSTATE and those words.
func failure(t *testing.T, err error, code, words string) {
	t.Helper()
	if got, ok := errors.AsType[*pgconn.PgError](err); !ok || got.Code != code || !strings.Contains(fmt.Sprint(got.Message, got.Detail, got.Hint), words) {
		t.Errorf("got %v, want SQLSTATE %s with %q", err, code, words)
	}
}

// fill makes 50 stations, and 30,000 observations, which is exactly three fetches.
const fill = `
INSERT INTO ny_citibike.stations (station_id, name, capacity, geom)
SELECT 's' || i, CASE WHEN i % 10 > 0 THEN 'Café ' || i END, i, ST_SetSRID(ST_MakePoint(i, i), 4326) FROM generate_series(1, 50) i;
INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available, is_renting)
SELECT i % 50 + 1, timestamptz '2024-03-10 00:00Z' + i / 50 * interval '1 minute', nullif(i % 37, 36), i % 7 > 0 FROM generate_series(0, 29999) i;
ANALYZE`
