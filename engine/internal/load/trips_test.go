package load_test

import (
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

const (
	newHeader = "ride_id,started_at,ended_at,start_station_id,end_station_id\n"
	oldHeader = "tripduration,starttime,stoptime,start station id,start station name,start station latitude,end station id,bikeid,usertype,birth year\n"
	oldTrips  = oldHeader +
		"1547,2015-10-13 08:54:02,2015-10-13 09:19:49,3002,\"Pier 40, Hudson\",40.7277,164,24302,Subscriber,1973\n" +
		"60,2015-10-02 23:59:30,2015-10-03 00:00:30,164,E 47 St,40.75,NULL,16950,Customer,\\N\n"
	allTrips = "SELECT * FROM ny_citibike.trip_history ORDER BY started_at"
)

func trips(columns string) string {
	return "SELECT " + columns + " FROM ny_citibike.trip_history ORDER BY ride_id, started_at"
}

func TestTripsAreReadOnNewYorksClock(t *testing.T) {
	r := newRig(t)
	r.trips("", newHeader+`a,2024-01-31 23:59:59.250,2024-02-01 00:10:00,,
b,2024-07-01 00:00:00,2024-06-30 23:59:00,,
c,2024-03-10 01:55:00,2024-03-10 03:05:00,,
d,2024-03-10 02:30:00,,,
e,2024-11-03 01:55:00,2024-11-03 01:05:00,,
f,2024-11-03 01:50:00,2024-11-03 02:05:00,,
g,2024-11-03T06:30:00Z,2024-11-03T06:40:00Z,,
`).ok("end before they start: 1", "lack a station: 7", "skips, read as standard time: 1", "repeats, placed by their duration: 2")
	r.want(trips("ride_id, started_at, duration_s, tableoid::regclass"),
		"a|2024-02-01 04:59:59.25+00|601|ny_citibike.trip_history_2024_01",
		"b|2024-07-01 04:00:00+00|-60|ny_citibike.trip_history_2024_07",
		"c|2024-03-10 06:55:00+00|600|ny_citibike.trip_history_2024_03",
		"d|2024-03-10 07:30:00+00|∅|ny_citibike.trip_history_2024_03",
		"e|2024-11-03 05:55:00+00|600|ny_citibike.trip_history_2024_11",
		"f|2024-11-03 06:50:00+00|900|ny_citibike.trip_history_2024_11",
		"g|2024-11-03 06:30:00+00|600|ny_citibike.trip_history_2024_11")
}

func TestStationIdsFindTheirKeysThroughShortNames(t *testing.T) {
	r := newRig(t)
	r.Exec(t, "INSERT INTO ny_citibike.stations (station_id, short_name) VALUES ('p', '7932.10'), ('q', '5000.2'), ('r', 'JC013'), ('s', '164')")
	const when = ",2024-09-01 08:00:00,2024-09-01 08:10:00,"
	r.trips("", newHeader+"a"+when+"7932.1,7932.10\nb"+when+"5000.20,JC013\nc"+when+"7932.01,p\nd"+when+"164,\n").ok("5 of 7 station ids matched")
	r.want(trips("start_station_id, start_station_key, end_station_key"), "7932.1|1|1", "5000.20|2|3", "7932.01|∅|∅", "164|4|∅")
	r.trips("", oldTrips).ok("0 of 3 station ids matched")
}

func TestOldTripsKeepTheirIdsHoweverTheFileWasSaved(t *testing.T) {
	r := newRig(t)
	r.trips("", oldTrips).ok().counts(2, 0, 0, 0)
	// Stores hold these ids, so no release may compute others.
	r.want(trips("ride_id, member_casual, birth_year, end_station_id"), "7798a368bdc6ce5c|casual|∅|∅", "e8e7ec60f342d32f|member|1973|164")
	clean := r.rows(allTrips)
	respell := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(oldTrips) }
	for name, text := range map[string]string{
		"a byte order mark and CRLF": "\uFEFF" + respell("\n", "\r\n"),
		"CR":                         respell("\n", "\r"),
		"semicolons":                 respell(", ", ", ", ",", ";", "40.7", "40,7", "24302", "24.302", "16950", "16 950", "2015-10-13", "13.10.2015", "2015-10-02", "02.10.2015", "2015-10-03", "03.10.2015"),
		"another header":             respell("starttime", "Start Time", "bikeid", " BIKE_ID "),
		"a title and blank rows":     "Trips, October\n\n" + respell("1973\n", "1973\n\n,,,,,,,,,\n"),
		"whole numbers with a point": respell("1973", "1973.0", "3002", "3002.0", "1547", `"1,547"`),
		"the same file twice":        oldTrips + oldTrips,
	} {
		r.each(name, func(r rig) {
			r.trips("", text).ok()
			r.want(allTrips, clean...)
		})
	}
	r.each("a spreadsheet has cut the seconds", func(r rig) {
		cut := respell("2015-10-13 08:54:02", "10/13/15 8:54", "2015-10-13 09:19:49", "10/13/15 9:19")
		r.trips("", oldTrips, cut).ok("trips skipped").counts(0, 0, 2, 0)
	})
}

func TestBadTripFileIsNamedAndTheOthersLoad(t *testing.T) {
	r := newRig(t)
	const good = "a,2024-09-01 08:00:00,2024-09-01 08:10:00,1,2\n"
	for cause, text := range map[string]string{
		`line 3, column "started_at": "30:38.5"`:  newHeader + good + "b,30:38.5,,1,2\n",
		`line 3, column "ended_at": "0024-09-01`:  newHeader + good + "b,2024-09-01 08:00,0024-09-01 08:10,1,2\n",
		`line 3, column "ride_id"`:                newHeader + good + good[1:],
		`line 3, column "ended_at": the row has`:  newHeader + good + "b,2024-09-01 08:0",
		`column "start station latitude": "4075"`: strings.Replace(oldTrips, "40.75", "4075", 1),
		"--dates mdy or --dates dmy":              newHeader + "b,01/02/2024 08:00,,1,2\n",
		"no started_at or starttime":              "id,name\n1,x\n",
		"trip files are CSV":                      `{"ride_id":"a"}`,
	} {
		r.each(cause, func(r rig) {
			r.trips("", text, newHeader+"z"+good[1:]).fails("1.csv: ", cause)
			r.want(trips("ride_id"), "z")
		})
	}
	r.each("the flag settles the order", func(r rig) {
		r.trips(spelling.DayFirst, newHeader+"b,01/02/2024 08:00,,1,2\n").ok()
		r.want(trips("started_at"), "2024-02-01 13:00:00+00")
	})
}
