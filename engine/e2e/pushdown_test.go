package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestBridgeTakesItsConfiguredPortAndIsBorrowedByAShortCommand(t *testing.T) {
	bed := testbed.Fresh(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer taken.Close()
	p := onPublisher(t, append(bed.Env(), "CITIBIKE_PUSHDOWN_VIA=bridge",
		"CITIBIKE_PUSHDOWN_LISTEN="+taken.Addr().String(), "CITIBIKE_PUSHDOWN_ADVERTISE=localhost")...)
	run := p.Start(t, "run")
	awaitRoutes(t, p, status.Failing, "pushdown")
	wantExit(t, p, 0, "status", "pushdown.listen")

	testbed.Must(t, taken.Close())
	awaitRoutes(t, p, status.Running, "pushdown")
	testbed.Must(t, testbed.Equal(testbed.PG[bool](t, bed.Servers, "SELECT srvoptions @> ARRAY['host=localhost', $1] FROM pg_foreign_server",
		fmt.Sprint("port=", taken.Addr().(*net.TCPAddr).Port)), true))
	awaitRoundTrip(t, p)
	run.Terminate(t)

	// What was committed with nothing running is delivered, and read through a bridge of the command's own.
	bed.Exec(t, "INSERT INTO ny_citibike.stations (station_id, capacity) VALUES ('late', 1000)")
	const sql = "SELECT sum(capacity) FROM stations"
	if got := p.Run(t, "query", "--format", "json", sql); !strings.Contains(got.Stdout, `"1040"`) || !strings.Contains(got.Stdout, `"pushed"`) {
		t.Errorf("a short command: %+v", got)
	}
	if got := p.Run(t, "query", "--read-only", "--format", "json", sql); !strings.Contains(got.Stdout, `"local"`) || !strings.Contains(got.Stdout+got.Stderr, "no engine is running") {
		t.Errorf("under --read-only: %+v", got)
	}
}
