package cron

import (
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestPeriodOfASchedule(t *testing.T) {
	for schedule, want := range map[string]time.Duration{
		"* * * * *": time.Minute, "*/5  * * * *": 5 * time.Minute, "30 Seconds": 30 * time.Second, "0 3 * * 1": 0,
	} {
		testbed.Must(t, testbed.Equal(period(schedule), want))
	}
}

// withCron returns servers that can run pg_cron. On a Postgres that cannot, as conda-forge's, it
// checks what the user is told instead, and returns nil.
func withCron(t *testing.T) *testbed.Bed {
	bed := testbed.Fresh(t)
	reason := Unavailable(t.Context(), bed.Servers, false)
	installed := testbed.PG[bool](t, bed.Servers, `SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_cron')`)
	if installed != (reason == "") || !strings.Contains(Unavailable(t.Context(), bed.Servers, true), "has no pg_cron") {
		t.Fatalf("installed: %v, reason: %q", installed, reason)
	}
	testbed.Must(t, Job{Servers: bed.Servers, Name: Sync}.Stop(t.Context()))
	testbed.Must(t, Prune(t.Context(), bed.Servers))
	if !installed {
		t.Log("this Postgres has no pg_cron, so only that was tested: " + reason)
		return nil
	}
	return bed
}

func jobs(t *testing.T, bed *testbed.Bed) string {
	return testbed.PG[string](t, bed.Servers, `SELECT coalesce(string_agg(concat_ws(' ', jobname, schedule, command, active), '; ' ORDER BY jobname), '') FROM cron.job`)
}

func TestJobsFollowTheRoutesAndOneStoppedByHandStaysSo(t *testing.T) {
	bed := withCron(t)
	if bed == nil {
		return
	}
	ctx := t.Context()
	c, _ := bed.Lead(t, control.Route{Name: status.RouteTrips, Switch: Job{Servers: bed.Servers, Name: Trips}})
	const scheduled = "ny_citibike-simtrips * * * * * CALL ny_citibike.sim_trips_from_status() t"
	testbed.Must(t, c.Set(ctx, status.RouteTrips, true))
	testbed.Must(t, testbed.Equal(jobs(t, bed), scheduled))

	bed.Exec(t, `UPDATE ny_citibike.sim_params SET observed_scale = 1; INSERT INTO ny_citibike.stations (station_id) VALUES ('a');
		INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available) VALUES (1, '2025-01-01 00:00Z', 5), (1, '2025-01-01 00:01Z', 2)`)
	testbed.Eventually(t, "the trips", func() error {
		testbed.Must(t, c.RunNow(ctx, status.RouteTrips))
		return testbed.Equal(testbed.PG[int](t, bed.Servers, `SELECT sum(n)::int FROM ny_citibike_ctl.activity, unnest(recent || 0::bigint) n`), 3)
	})

	bed.Exec(t, `SELECT cron.alter_job(jobid, active => false) FROM cron.job`)
	testbed.Eventually(t, "the report", func() error {
		state, err := c.State(ctx, status.RouteTrips)
		testbed.Must(t, err)
		return testbed.Equal(state.Detail, "stopped outside the console: job ny_citibike-simtrips is inactive")
	})
	testbed.Must(t, c.Set(ctx, status.RouteTrips, true))
	testbed.Must(t, testbed.Equal(jobs(t, bed), scheduled))
	testbed.Must(t, c.Set(ctx, status.RouteTrips, false))
	testbed.Must(t, testbed.Equal(jobs(t, bed), ""))
}

func TestAdoptedJobKeepsItsDefinitionAndShowsRunsFailuresAndOverruns(t *testing.T) {
	bed := withCron(t)
	if bed == nil {
		return
	}
	ctx := t.Context()
	bed.Exec(t, `CREATE EXTENSION pg_cron`)
	job := Job{Servers: bed.Servers, Name: Sync, Adopted: true}
	if err := job.Start(ctx); err == nil || !strings.Contains(err.Error(), "nothing is created") {
		t.Errorf("starting a job that does not exist: %v", err)
	}
	// The ids put these runs after any that pg_cron makes during the test.
	bed.Exec(t, `SELECT cron.schedule('ny_citibike-sync', '*/2 * * * *', 'SELECT 1');
		INSERT INTO cron.job_run_details (jobid, runid, status, return_message, start_time, end_time)
		SELECT 1, 100000 + n, status, message, now(), now() + seconds * interval '1 second'
		FROM (VALUES (1, 'succeeded', '', 1), (2, 'succeeded', '', 121), (3, 'failed', E'ERROR:  no route to host\nCONTEXT: ...', 2), (4, 'running', '', NULL))
		AS runs (n, status, message, seconds)`)
	got, err := job.Probe(ctx)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(got, status.Job{
		Name: Sync, Schedule: "*/2 * * * *", Active: true, LastRun: got.LastRun, Seconds: 2, Error: "ERROR:  no route to host", Runs: 3, Failures: 1, Overruns: 1,
	}))
	seen, err := job.Observe(ctx)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(seen.State, status.Failing))

	testbed.Must(t, job.Stop(ctx))
	testbed.Must(t, testbed.Equal(jobs(t, bed), "ny_citibike-sync */2 * * * * SELECT 1 f"))
	testbed.Must(t, job.Start(ctx))
	testbed.Must(t, testbed.Equal(jobs(t, bed), "ny_citibike-sync */2 * * * * SELECT 1 t"))
}
