package mirror_test

import (
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestPipelineTablesAreCopiedAndThenStreamed(t *testing.T) {
	const stations = `INSERT INTO ny_citibike.stations (station_id, name, lat, lon, geom)
		SELECT 's' || i, 'Station ' || i, 40.5, -73.25, ST_SetSRID(ST_MakePoint(-73.25, 40 + i / 1000.0), 4326) FROM generate_series($1::int, $2) i`
	const observations = `INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available, is_renting)
		SELECT station_key, now(), nullif(station_key % 7, 0), true FROM ny_citibike.stations`
	r := rigOn(t, testbed.Fresh(t), "")
	r.Exec(t, stations, 1, 200)
	r.exec(observations)
	r.start()
	r.wait()

	r.Exec(t, stations, 201, 300)
	r.exec(observations,
		"UPDATE ny_citibike.stations SET name = 'Renamed' WHERE station_key % 10 = 0",
		"DELETE FROM ny_citibike.station_status WHERE station_key < 50",
		"ALTER DATABASE "+r.PGConfig().Database+" SET search_path = ny_citibike, public")
	r.PG.Reset()
	r.same("stations", "station_key", "station_id", "name", "lat", "capacity", "geom")
	r.same("station_status", "status_id", "station_key", "num_bikes_available", "is_renting")
	r.verifies()
}
