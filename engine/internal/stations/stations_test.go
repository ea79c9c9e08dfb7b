package stations_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// At 60° north a degree of longitude is half as long as one of latitude, so east is nearer than north.
const townSQL = `
INSERT INTO ny_citibike.stations (station_key, station_id, name, capacity, geom)
SELECT key, 'id' || key, name, capacity, ST_SetSRID(ST_MakePoint(lon, lat), 4326) FROM (VALUES
    (1, 'here', 10, 60, 10), (2, 'north', 10, 60.001, 10), (3, 'east', 10, 60, 10.0015), (4, 'empty', 10, 60, 10.0001),
    (5, 'closed', 10, 60, 10.0002), (6, 'silent', 10, 60, 10.0003), (7, NULL, NULL, NULL, NULL)) AS s (key, name, capacity, lat, lon);
INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available, num_ebikes_available, num_docks_available, is_renting) VALUES
    (1, '2024-03-09 12:00Z', 9, 9, 1, true), (1, '2024-03-09 12:01Z', 8, 2, 2, true), (1, '2024-03-10 06:00Z', NULL, NULL, NULL, true),
    (6, '2024-03-10 11:00Z', 5, 0, 5, true),
    (1, '2024-03-10 12:00Z', 3, NULL, 7, true), (2, '2024-03-10 12:00Z', 1, 0, 9, NULL), (3, '2024-03-10 12:00Z', 4, 1, 6, true),
    (4, '2024-03-10 12:00Z', 0, 0, 10, true), (5, '2024-03-10 12:00Z', 5, 0, 5, false), (7, '2024-03-10 12:00Z', 2, 0, 0, true);
UPDATE ny_citibike.stations SET capacity = 12 WHERE station_key = 1`

func TestStationsScreenHasItsData(t *testing.T) {
	bed, ctx := testbed.Fresh(t), t.Context()
	config := engine.DefaultConfig()
	config.DataDir, config.Feed.Source = t.TempDir(), "demo"
	config.Postgres.URL, config.ClickHouse.URL, config.ClickHouse.Cluster = bed.Endpoints.Postgres, bed.ClickHouse, bed.Cluster
	e, err := engine.Open(ctx, config, engine.Options{Role: engine.Borrow})
	testbed.Must(t, err)
	defer e.Close()
	same := func(what, diff string) {
		t.Helper()
		if diff != "" {
			t.Errorf("%s:\n%s", what, diff)
		}
	}
	detail := func(key int64) status.StationDetail {
		t.Helper()
		d := e.Station(ctx, key)
		testbed.Must(t, testbed.Equal(d.Day.Error+d.Neighbours.Error+d.Versions.Error, ""))
		return d
	}

	unknown := detail(1)
	testbed.Must(t, testbed.Equal(len(unknown.Day.Value.Samples)+len(unknown.Neighbours.Value)+len(unknown.Versions.Value), 0))
	bed.Exec(t, townSQL)

	all, err := e.Stations(ctx)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(len(all), 7))
	same("the list", cmp.Diff([]status.Station{
		{Key: 1, ID: "id1", Name: "here", Located: true, Lat: 60, Lon: 10, Capacity: new(12), Bikes: new(3), Docks: new(7)},
		{Key: 5, ID: "id5", Name: "closed", Located: true, Lat: 60, Lon: 10.0002, Capacity: new(10), Bikes: new(5), EBikes: new(0), Docks: new(5), Closed: true},
		{Key: 6, ID: "id6", Name: "silent", Located: true, Lat: 60, Lon: 10.0003, Capacity: new(10)},
		{Key: 7, ID: "id7", Bikes: new(2), EBikes: new(0), Docks: new(0)},
	}, append(all[:1], all[4:]...)))

	here := detail(1)
	same("the neighbours", cmp.Diff([]status.Neighbour{{Key: 3, Name: "east", Meters: 83.4, Bikes: 4}, {Key: 2, Name: "north", Meters: 111.2, Bikes: 1}},
		here.Neighbours.Value, cmpopts.EquateApprox(0, 0.1)))
	testbed.Must(t, testbed.Equal(len(detail(7).Neighbours.Value), 0))
	same("the versions", cmp.Diff([]status.StationVersion{{Changes: []status.Change{{Column: "capacity", Old: new("10"), New: new("12")}}}},
		here.Versions.Value, cmpopts.IgnoreTypes(time.Time{})))
	day := []status.Availability{
		{At: time.Date(2024, 3, 9, 12, 1, 0, 0, time.UTC), Bikes: 8, EBikes: 2, Docks: 2},
		{At: time.Date(2024, 3, 10, 12, 0, 0, 0, time.UTC), Bikes: 3, Docks: 7},
	}
	same("the day", cmp.Diff(day, here.Day.Value.Samples))
	testbed.Must(t, testbed.Equal(here.Day.Value.Verdict, status.Pushed))

	testbed.Must(t, e.Stop(ctx, status.RoutePushdown))
	stopped := detail(1).Day.Value
	same("the day without route 5", cmp.Diff(day, stopped.Samples))
	if stopped.Verdict != status.Local || stopped.Note == "" {
		t.Errorf("without route 5: %+v", stopped)
	}
}
