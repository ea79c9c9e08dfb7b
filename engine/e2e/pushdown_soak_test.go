//go:build soak

package e2e

import (
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// pg_cron starts a job only on the minute, which is too long a wait for the other tests. Its
// launcher does not survive a reset of the shared servers, so these are embedded.
func TestSoakPgCronSyncsThroughTheForeignTables(t *testing.T) {
	p := onPublisher(t, "CITIBIKE_SYNC_SCHEDULER=pg_cron")
	p.Start(t, "run")
	awaitRoundTrip(t, p)
	servers := p.Connect(t)
	testbed.Eventually(t, "the job's own run to succeed", func() error {
		return testbed.Equal(testbed.PG[bool](t, servers, `SELECT EXISTS (SELECT FROM cron.job_run_details
			WHERE command = 'CALL ny_citibike.sync_from_clickhouse()' AND status = 'succeeded')`), true)
	})
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, servers, "SELECT count(name) FROM ny_citibike.stations"), 2))
}
