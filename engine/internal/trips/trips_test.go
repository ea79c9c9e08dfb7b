package trips

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// city has a 10 by 10 grid of stations in New York, whose capacity is 10 or 30, and station 101 with no place.
func city(t *testing.T, params string) *testbed.Bed {
	bed := testbed.Fresh(t)
	bed.Exec(t, `INSERT INTO ny_citibike.stations (station_id, lon, lat, capacity)
		SELECT n, -74 + n % 10 * 0.0041, 40.7 + n / 10 * 0.0037, 10 + n % 2 * 20 FROM generate_series(0, 99) n;
		UPDATE ny_citibike.stations SET geom = ST_SetSRID(ST_MakePoint(lon, lat), 4326);
		INSERT INTO ny_citibike.stations (station_id) VALUES ('nowhere');
		UPDATE ny_citibike.sim_params SET `+params)
	return bed
}

// observe adds rows of (station_key, seconds, bikes), from Tuesday 11 March 2025 on.
func observe(t *testing.T, bed *testbed.Bed, rows string) {
	bed.Exec(t, `INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available)
		SELECT k, '2025-03-11 12:00Z'::timestamptz + s * interval '1 second', b FROM (`+rows+`) v (k, s, b) ORDER BY s`)
}

func tick(t *testing.T, bed *testbed.Bed) (total int64) {
	t.Helper()
	ran, err := Tick(t.Context(), bed.Servers, func(made int64, _ time.Duration) { total += made })
	if err != nil || !ran {
		t.Fatalf("ran: %v, %v", ran, err)
	}
	return total
}

func want(t *testing.T, bed *testbed.Bed, query, want string) {
	t.Helper()
	if got := testbed.PG[string](t, bed.Servers, `SELECT coalesce(string_agg(r::text, ' '), '') FROM (`+query+`) r`); got != want {
		t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func TestFallsBecomeTripsWithinTheCapAndTheLongestGap(t *testing.T) {
	bed := city(t, `observed_scale = 1`)
	observe(t, bed, `VALUES
		(1, 0, 5), (1, 60, 2), (1, 120, 9), (1, 180, 8), -- falls of 3 and 1
		(2, 0, 50), (2, 90, 0),                          -- capped at 8 a minute
		(3, 0, 5), (3, 1801, 0), (3, 3601, 0),           -- too long a gap
		(4, 0, 5), (4, 1800, 4),                         -- just short enough
		(5, 0, 5), (5, 60, NULL), (5, 120, 1),           -- unknown is not 0
		(6, 0, 5), (6, 5, 0),                            -- a gap of seconds
		(101, 0, 2), (101, 60, 0)`)
	tick(t, bed)
	want(t, bed, `SELECT start_station_key, count(*) FROM ny_citibike.sim_trips GROUP BY 1 ORDER BY 1`, `(1,4) (2,12) (4,1) (6,1) (101,2)`)
	want(t, bed, `SELECT DISTINCT source, started_at > '2025-03-11 12:00Z' AND started_at <= '2025-03-11 12:30Z',
		ended_at = started_at + duration_s * interval '1 second', (start_station_key = end_station_key) = (start_station_key = 101)
		FROM ny_citibike.sim_trips`, `(observed,t,t,t)`)
	testbed.Must(t, testbed.Equal(tick(t, bed), 0))

	observe(t, bed, `VALUES (4, 3601 - 1700, 1)`)
	if got := tick(t, bed); got != 3 {
		t.Errorf("a row added behind the newest snapshot gave %d trips", got)
	}
}

func TestTripsFollowTheParametersAndRepeatForASeedHoweverTheyAreBatched(t *testing.T) {
	bed := city(t, `max_departures_per_minute = NULL`)
	const digest = `SELECT md5(string_agg(r, '' ORDER BY r)) FROM (SELECT (to_jsonb(t) - 'trip_id')::text AS r FROM ny_citibike.sim_trips t) x`
	again := func(params string) string {
		bed.Exec(t, `TRUNCATE ny_citibike.sim_trips; UPDATE ny_citibike_ctl.trips SET status_id = 0; UPDATE ny_citibike.sim_params SET `+params)
		tick(t, bed)
		return testbed.PG[string](t, bed.Servers, digest)
	}
	observe(t, bed, `SELECT k, s * 60, 200 - s * 50 FROM generate_series(1, 100) k, generate_series(0, 1) s`)
	tick(t, bed)
	observe(t, bed, `SELECT k, s * 60, 200 - s * 50 FROM generate_series(1, 100) k, generate_series(2, 4) s`)
	tick(t, bed)
	want(t, bed, `SELECT abs(count(*) / 20000.0 - 0.55) < 0.02, abs(avg((rideable_type = 'electric_bike')::int) - 0.55) < 0.02,
		abs(avg((member_casual = 'member')::int) - 0.78) < 0.02,
		bool_and(abs(duration_s - 90 - meters / CASE rideable_type WHEN 'classic_bike' THEN 3.2 ELSE 4.6 END) <= 0.5),
		abs(avg(meters) / (SELECT sum(meters * weight) / 100 FROM ny_citibike.sim_pool) - 1) < 0.02
		FROM ny_citibike.sim_trips`, `(t,t,t,t,t)`)
	first := testbed.PG[string](t, bed.Servers, digest)
	if again(`seed = 1`) != first || again(`seed = 2`) == first {
		t.Error("the trips depend on the batches, or not on the seed")
	}
}

func TestPoolHoldsTheNearestByPostGISAndFollowsChanges(t *testing.T) {
	bed := city(t, `neighbours = 2`)
	tick(t, bed)
	// A step east is more degrees than a step north, and fewer metres.
	want(t, bed, `SELECT end_station_key FROM ny_citibike.sim_pool WHERE start_station_key = 55 ORDER BY 1`, `(54) (56)`)
	bed.Exec(t, `UPDATE ny_citibike.sim_params SET neighbours = 20, decay_m = 500`)
	tick(t, bed)
	want(t, bed, `SELECT count(*), bool_and(abs(meters - exact) < 1), bool_and(abs(weight / share - 1) < 1e-4) FROM (
		SELECT meters, weight, exact, exp(-exact / 500) / sum(exp(-exact / 500)) OVER (PARTITION BY start_station_key) AS share
		FROM ny_citibike.sim_pool JOIN ny_citibike.stations a ON a.station_key = start_station_key
		JOIN ny_citibike.stations b ON b.station_key = end_station_key, ST_DistanceSphere(a.geom, b.geom) exact) x`, `(2000,t,t)`)
	bed.Exec(t, `UPDATE ny_citibike.stations SET geom = ST_SetSRID(ST_MakePoint(139.7, 35.7), 4326) WHERE station_key = 101`)
	tick(t, bed)
	want(t, bed, `SELECT count(*), round(sum(weight)) FROM ny_citibike.sim_pool WHERE start_station_key = 101`, `(20,1)`)
}

const local = `(started_at AT TIME ZONE 'America/New_York')`

func TestBackfillHasCommuterPeaksInLocalTimeAndFlatterWeekends(t *testing.T) {
	bed := city(t, `backfill_trips_per_day = 10000`)
	observe(t, bed, `VALUES (1, 0, 1)`)
	done, err := Backfill(t.Context(), bed.Servers, 4, func(status.Backfill) {})
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(done, status.Backfill{Days: 4, Done: 4, Trips: 40000}))
	// The clocks went forward on Sunday the 9th.
	want(t, bed, `SELECT day, sum(n), (array_agg(hour ORDER BY n DESC))[1:3] = '{17,18,8}', max(n) < 800 FROM (
		SELECT extract(day FROM `+local+`) AS day, extract(hour FROM `+local+`)::int AS hour, count(*) AS n
		FROM ny_citibike.sim_trips WHERE source = 'modelled' GROUP BY 1, 2) x GROUP BY 1 ORDER BY 1`,
		`(7,10000,t,f) (8,10000,f,t) (9,10000,f,t) (10,10000,t,f)`)
	want(t, bed, `SELECT abs(avg((capacity = 30)::int) - 0.75) < 0.01, count(DISTINCT station_key)
		FROM ny_citibike.sim_trips JOIN ny_citibike.stations ON station_key = start_station_key`, `(t,100)`)
}

func TestZoneComesFromTheFeedOrElseFromTheStations(t *testing.T) {
	bed := city(t, `seed = 1`)
	const offset = `SELECT to_char('2025-07-01 00:00Z'::timestamptz AT TIME ZONE ny_citibike_ctl.sim_zone(), 'HH24')`
	want(t, bed, offset, `(20)`)
	for _, c := range [][2]string{
		{`UPDATE ny_citibike.stations SET lon = 139.7`, `(09)`},
		{`UPDATE ny_citibike.stations SET lon = -122.4`, `(16)`},
		{`UPDATE ny_citibike.stations SET lon = 2.3; UPDATE ny_citibike_ctl.feed SET time_zone = 'Nowhere/At_All'`, `(00)`},
		{`UPDATE ny_citibike_ctl.feed SET time_zone = 'Europe/Paris'`, `(02)`},
	} {
		bed.Exec(t, c[0])
		want(t, bed, offset, c[1])
	}
}

func TestCancelledBackfillResumesAndNeverFillsADayTwice(t *testing.T) {
	bed := city(t, `backfill_trips_per_day = 500`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Backfill(ctx, bed.Servers, 5, func(p status.Backfill) {
		if p.Done == 2 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	observe(t, bed, `VALUES (1, 0, 1)`)
	for _, expected := range []status.Backfill{{Days: 3, Done: 3, Skipped: 2, Trips: 1500}, {Skipped: 5}} {
		done, err := Backfill(t.Context(), bed.Servers, 5, func(status.Backfill) {})
		testbed.Must(t, err)
		testbed.Must(t, testbed.Equal(done, expected))
	}
	testbed.Must(t, Prime(t.Context(), bed.Servers))
	want(t, bed, `SELECT count(*) FROM ny_citibike.sim_trips GROUP BY `+local+`::date`, `(500) (500) (500) (500) (500)`)
}

func TestTicksStandAsideForABackfillAndThenCloseTheGap(t *testing.T) {
	bed := city(t, `observed_scale = 1, backfill_trips_per_day = 10`)
	c, _ := bed.Lead(t, control.Route{Name: status.RouteTrips, Work: func(ctx context.Context, run *control.Run) error { return Work(ctx, bed.Servers, run) }})
	testbed.Must(t, c.Set(t.Context(), status.RouteTrips, true))
	_, err := Backfill(t.Context(), bed.Servers, 2, func(p status.Backfill) {
		if p.Done != 1 {
			return
		}
		observe(t, bed, `VALUES (1, 0, 5), (1, 60, 2)`)
		testbed.Must(t, c.RunNow(t.Context(), status.RouteTrips))
		testbed.Eventually(t, "the remark", func() error {
			state, err := c.State(t.Context(), status.RouteTrips)
			return errors.Join(err, testbed.Equal(state.Detail, StandingAside))
		})
		if pane, err := Probe(t.Context(), bed.Servers); err != nil || pane.Backfill == nil || pane.Backfill.Days != 2 || !pane.Mark.IsZero() {
			t.Errorf("pane: %+v, %v", pane, err)
		}
	})
	testbed.Must(t, err)
	testbed.Eventually(t, "the trips", func() error {
		return testbed.Equal(testbed.PG[int](t, bed.Servers, `SELECT count(*) FROM ny_citibike.sim_trips WHERE source = 'observed'`), 3)
	})
	if pane, err := Probe(t.Context(), bed.Servers); err != nil || pane.Backfill != nil || pane.Mark.IsZero() {
		t.Errorf("pane: %+v, %v", pane, err)
	}
}

func TestBackfillWithoutStationsSaysWhatToDo(t *testing.T) {
	_, err := Backfill(t.Context(), testbed.Fresh(t).Servers, 1, func(status.Backfill) {})
	if err == nil || !strings.Contains(err.Error(), "Let the feed and the sync run first") {
		t.Errorf("got %v", err)
	}
}
