package pushdown_test

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestAdoptedDeploymentIsReadThroughItsOwnServerWithDeletedRowsHidden(t *testing.T) {
	ctx, bed := t.Context(), testbed.Blank(t)
	link := &pushdown.Link{Servers: bed.Servers, Adopted: true, Copies: func(context.Context) ([]mirror.Table, error) {
		return []mirror.Table{{Table: &source.Table{Name: "stations"}, Database: "ny_citibike", Live: "_peerdb_is_deleted = 0", Foreign: true}}, nil
	}}
	if why := link.Route(ctx).Unavailable; !strings.Contains(why, "nothing is created") {
		t.Errorf("with no server, the route says %q", why)
	}
	if !testbed.PG[bool](t, bed.Servers, "SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_clickhouse')") {
		t.Log("this Postgres has no pg_clickhouse, so only that was tested")
		return
	}
	bed.ExecCH(t, "CREATE DATABASE ny_citibike")
	bed.ExecCH(t, "CREATE TABLE ny_citibike.stations (id Int64, _peerdb_version Int64, _peerdb_is_deleted Int8) ENGINE = ReplacingMergeTree(_peerdb_version) ORDER BY id")
	bed.ExecCH(t, "SYSTEM STOP MERGES ny_citibike.stations")
	bed.ExecCH(t, "INSERT INTO ny_citibike.stations VALUES (1, 1, 0), (2, 1, 0), (4, 1, 0)")
	bed.ExecCH(t, "INSERT INTO ny_citibike.stations VALUES (1, 2, 0), (2, 2, 1)")
	host, port, _ := net.SplitHostPort(bed.CHAddress())
	bed.Exec(t, fmt.Sprintf(`CREATE EXTENSION pg_clickhouse;
		CREATE SERVER ny_citibike_ch_svr FOREIGN DATA WRAPPER clickhouse_fdw OPTIONS (driver 'binary', host '%s', port '%s', dbname 'ny_citibike');
		CREATE USER MAPPING FOR PUBLIC SERVER ny_citibike_ch_svr OPTIONS (user '%s', password '%s');
		CREATE FOREIGN TABLE stations (id bigint) SERVER ny_citibike_ch_svr`, host, port, bed.CHOptions().Auth.Username, bed.CHOptions().Auth.Password))

	routes := control.NewStateless(bed.Servers, testbed.Logger(t), link.Route(ctx))
	state, err := routes.State(ctx, status.RoutePushdown)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(state.State, status.Running))
	if routes.Set(ctx, status.RoutePushdown, false) == nil {
		t.Error("a stop that cannot be stored succeeded")
	}
	conn := (&rig{Bed: bed}).session(t, "public")
	const sums = "SELECT sum(id) FROM stations; SELECT sum(b.id), count(b.id) FROM stations a LEFT JOIN stations b ON b.id = a.id + 1 OR b.id = a.id + 3"
	for range 2 { // before and after the extension is loaded
		testbed.Must(t, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			testbed.Must(t, link.HideDeleted(ctx, tx))
			return testbed.Equal(mustAnswer(t, conn, sums), "5\n4|1")
		}))
	}
	testbed.Must(t, testbed.Equal(mustAnswer(t, conn, "SELECT sum(id) FROM stations"), "7"))
}
