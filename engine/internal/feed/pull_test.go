package feed

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/factsync"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const facts = `ny_citibike.station_status JOIN ny_citibike.stations USING (station_key)`

func running(t *testing.T) (*rig, *publisher) {
	p := publish(t)
	r := lead(t, testbed.Fresh(t), p.options())
	r.awaitState(t, status.Running, "")
	return r, p
}

func TestStationListIsReadAsPublishersWriteIt(t *testing.T) {
	r, p := running(t)
	for _, c := range []struct {
		name, stations, columns, want string
		leftOut                       int64
	}{
		{"an id twice gives the later row", `{"station_id":"0","name":"old"},{"station_id":"0","name":"new"}`, "name", `(new)`, 0},
		{"a null or empty id is left out and counted",
			`{"station_id":null},{"station_id":""},{"name":"x"},null,{"station_id":"` + strings.Repeat("9", 501) + `"},{"station_id":"1"}`, "station_id", `(1)`, 5},
		{"coordinates that are null, missing, 0/0 or off the globe are NULL",
			`{"station_id":"2a","lat":null,"lon":null},{"station_id":"2b"},{"station_id":"2c","lat":0,"lon":0},{"station_id":"2d","lat":91,"lon":"NaN"},
			 {"station_id":"2e","lat":"40.71221958009051","lon":0}`,
			"lat, lon, ST_Y(geom)", `(,,) (,,) (,,) (,,) (40.71221958009051,0,40.71221958009051)`, 0},
		{"a name that is null, empty or [] is NULL",
			`{"station_id":"3a","name":null},{"station_id":"3b","name":""},{"station_id":"3c","name":[]},{"station_id":"3d","name":"[Closed]"}`,
			"name", `() () () ([Closed])`, 0},
		{"3.0 names in a file that says 2.x",
			`{"station_id":"4","name":[{"language":"fr","text":"Opéra"}],"short_name":[{"language":"fr","text":"07"}]}`, "name, short_name", `(Opéra,07)`, 0},
		{"numbers as ids and strings as numbers",
			`{"station_id":5955905507044284968,"capacity":"12","region_id":3}`, "station_id, capacity, region_id", `(5955905507044284968,12,3)`, 0},
		{"text that Postgres cannot store", `{"station_id":"6","name":"a\u0000b` + "\xe9" + `'); --"}`, "name", `("a�b�'); --")`, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := r.rows(t, `SELECT max(station_key) FROM ny_citibike.stations`)
			p.serve("/stations", "\ufeff"+file(t0, c.stations))
			if view := r.pull(t, StationsView); view.State != status.ViewOK || view.LeftOut != c.leftOut {
				t.Errorf("view: %+v", view)
			}
			r.want(t, `SELECT `+c.columns+` FROM ny_citibike.stations WHERE station_key > coalesce(`+strings.Replace(before, "()", "NULL", 1)+`, 0) AND station_id <> 'a'`, c.want)
		})
	}
}

func TestStatusFileIsReadAsPublishersWriteIt(t *testing.T) {
	r, p := running(t)
	const reported = `extract(epoch FROM last_reported)::bigint`
	for i, c := range []struct {
		name, stations, columns, want string
		leftOut                       int64
	}{
		{"an id twice gives the later row", `{"station_id":"a","num_bikes_available":1},{"station_id":"a","num_bikes_available":2}`, "num_bikes_available", `(2)`, 0},
		{"a null or empty id is left out and counted", `{"station_id":null},{"station_id":" "},{"station_id":"a"}`, "station_id", `(a)`, 2},
		{"a station that is not listed keeps its observations", `{"station_id":"new","num_bikes_available":4}`, "station_id, name, num_bikes_available", `(new,,4)`, 0},
		{"never is NULL",
			`{"station_id":1,"last_reported":0},{"station_id":2,"last_reported":86400},{"station_id":3,"last_reported":-5},{"station_id":4},
			 {"station_id":5,"last_reported":"0001-01-01T00:00:00Z"},{"station_id":6,"last_reported":"soon"},{"station_id":7,"last_reported":9e10}`,
			reported, `() () () () () () ()`, 0},
		{"every spelling of a time is the same instant",
			`{"station_id":1,"last_reported":1700000000},{"station_id":2,"last_reported":1700000000123},{"station_id":3,"last_reported":1700000000.25},
			 {"station_id":4,"last_reported":"1700000000"},{"station_id":5,"last_reported":"2023-11-14T17:13:20.9-05:00"},{"station_id":6,"last_reported":1.7e9}`,
			"DISTINCT " + reported, `(1700000000)`, 0},
		{"numbers as strings, and a missing count is NULL",
			`{"station_id":"a","num_bikes_available":"7","num_docks_available":3.0,"num_bikes_disabled":null,"num_docks_disabled":1e30}`,
			"num_bikes_available, num_ebikes_available, num_docks_available, num_bikes_disabled, num_docks_disabled", `(7,,3,,)`, 0},
		{"flags in every spelling",
			`{"station_id":1,"is_installed":1,"is_renting":0},{"station_id":2,"is_installed":true,"is_renting":false},{"station_id":3,"is_installed":"True","is_renting":"0"}`,
			"DISTINCT is_installed, is_renting, is_returning", `(t,f,)`, 0},
		{"3.0 names in a file that says 2.x", `{"station_id":"a","num_vehicles_available":5,"num_vehicles_disabled":6}`, "num_bikes_available, num_bikes_disabled", `(5,6)`, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			p.serve("/status", file(t0+1+i, c.stations))
			if view := r.pull(t, StatusView); view.State != status.ViewOK || view.LeftOut != c.leftOut {
				t.Errorf("view: %+v", view)
			}
			r.want(t, fmt.Sprintf(`SELECT %s FROM %s WHERE polled_at = to_timestamp(%d)`, c.columns, facts, t0+1+i), c.want)
		})
	}
	t.Run("polled_at is last_updated in any spelling, or else the newest credible last_reported", func(t *testing.T) {
		const station = `{"station_id":"a","last_reported":1700000500},{"station_id":"b","last_reported":4000000000},{"station_id":"c"}`
		for _, lastUpdated := range []string{`1700000100999`, `1700000200.5`, `"1700000300"`, `"2023-11-14T23:20:00+01:00"`, `null`} {
			p.serve("/status", file(lastUpdated, station))
			r.pull(t, StatusView)
		}
		r.want(t, `SELECT DISTINCT extract(epoch FROM polled_at)::int - 1700000000 FROM ny_citibike.station_status WHERE polled_at >= to_timestamp(1700000100)`,
			`(100) (200) (300) (400) (500)`)
	})
}

func TestBadAnswerIsAFailedRefreshWithItsCauseAndLosesNothing(t *testing.T) {
	r, p := running(t)
	whole := file(t0+60, `{"station_id":"b"}`)
	for cause, handler := range map[string]http.HandlerFunc{
		"has no stations":       answer(http.StatusOK, file(t0+60)),
		"has a station_id":      answer(http.StatusOK, file(t0+60, `{"id":"b"}`)),
		"HTML":                  answer(http.StatusOK, "\n<!doctype html><p>Back soon"),
		"cut off":               answer(http.StatusOK, whole[:len(whole)-3]),
		"look for NaN":          answer(http.StatusOK, file(t0+60, `{"station_id":"b","lat":NaN}`)),
		"is empty":              answer(http.StatusOK, ""),
		"429 Too Many Requests": answer(http.StatusTooManyRequests, whole),
		"503 Service":           answer(http.StatusServiceUnavailable, whole),
		"can reach the feed":    func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		for path, name := range map[string]string{"/stations": StationsView, "/status": StatusView} {
			p.handle(path, handler)
			view := r.pull(t, name)
			if view.State != status.ViewFailed || !strings.Contains(view.Error, cause) || strings.Contains(view.Error, "hunter2") || len(view.Error) > 300 {
				t.Errorf("want a short failure with %q, got %+v", cause, view)
			}
		}
	}
	r.awaitState(t, status.Failing, StatusView)
	if got := testbed.CH[string](t, r.Servers, `SELECT toString(groupArray(name)) FROM ny_citibike.gbfs_stations`); got != "['First']" {
		t.Errorf("the last good list became %s", got)
	}
	r.want(t, `SELECT station_id, name FROM `+facts, `(a,First)`)

	p.serve("/stations", whole)
	p.handle("/status", func(w http.ResponseWriter, req *http.Request) {
		http.Redirect(w, req, p.URL+"/stations", http.StatusFound)
	})
	testbed.Must(t, r.control.RunNow(t.Context(), status.RouteFeed))
	r.awaitState(t, status.Running, "")
	r.await(t, `SELECT station_id FROM `+facts, `(a) (b)`)
}

func TestFileFromTheFutureFailsNamingBothClocks(t *testing.T) {
	r, p := running(t)
	p.serve("/status", file(`"2099-01-02T03:04:05Z"`, `{"station_id":"a"}`))
	view := r.pull(t, StatusView)
	if !strings.Contains(view.Error, "dated 2099-01-02 03:04:05 UTC") || !strings.Contains(view.Error, "clock says 20") {
		t.Errorf("view: %+v", view)
	}
	p.serve("/status", file(time.Now().Add(20*time.Minute).Unix(), `{"station_id":"a"}`))
	if view := r.pull(t, StatusView); view.State != status.ViewFailed {
		t.Errorf("20 minutes ahead: %+v", view)
	}
	r.want(t, `SELECT extract(epoch FROM max(polled_at))::int FROM ny_citibike.station_status`, `(1700000000)`)
	p.serve("/status", file(time.Now().Add(5*time.Minute).Unix(), `{"station_id":"a"}`))
	if view := r.pull(t, StatusView); view.State != status.ViewOK || view.Rows != 1 {
		t.Errorf("5 minutes ahead: %+v", view)
	}
}

func TestRepeatedAndOlderFilesAddNoFactsAndAreShown(t *testing.T) {
	r, p := running(t)
	if view := r.pull(t, StatusView); view.State != status.ViewOK || view.Rows != 0 {
		t.Errorf("the same file again: %+v", view)
	}
	p.serve("/status", file(t0-60, `{"station_id":"a"}`))
	r.pull(t, StatusView)
	r.pull(t, StatusView)
	r.want(t, `SELECT count(*) FROM ny_citibike.station_status`, `(1)`)
	marks, err := factsync.Marks(t.Context(), r.Servers, factsync.Usual, true)
	testbed.Must(t, err)
	pane, err := r.feed.Probe(t.Context(), true)
	testbed.Must(t, err)
	if marks.LateSnapshots != 1 || pane.Newest.Unix() != t0 || pane.AgeSeconds < 1e7 {
		t.Errorf("marks %+v, pane %+v", marks, pane)
	}
}
