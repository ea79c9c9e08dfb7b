package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// discovery is the gbfs.json of a host that serves /stations and /status.
const discovery = `{"data": {"en": {"feeds": [{"name": "station_information", "url": "http://%[1]s/stations"},
	{"name": "station_status", "url": "http://%[1]s/status"}]}}}`

// publisher is a live feed of two stations, on loopback. Unlike the demo it costs nothing to start,
// and unlike a recording it never ends.
type publisher struct {
	*httptest.Server
	down atomic.Bool
}

func newPublisher(t *testing.T) *publisher {
	pub := &publisher{}
	pub.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now().Unix()
		data := map[string]string{
			"/stations": `{"stations": [{"station_id": "a", "name": "North \u001b[2J", "lat": 40.75, "lon": -73.99, "capacity": 20},
				{"station_id": "b", "name": "South", "lat": 40.74, "lon": -73.99, "capacity": 20}]}`,
			"/status": fmt.Sprintf(`{"stations": [{"station_id": "a", "num_bikes_available": %d, "last_reported": %d},
				{"station_id": "b", "num_bikes_available": 5, "last_reported": %[2]d}]}`, now%2*10, now),
		}[r.URL.Path]
		switch {
		case pub.down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/gbfs.json":
			fmt.Fprintf(w, discovery, r.Host)
		default:
			fmt.Fprintf(w, `{"last_updated": %d, "version": "2.3", "data": %s}`, now, data)
		}
	}))
	t.Cleanup(pub.Close)
	return pub
}

func (pub *publisher) env() []string {
	return []string{"CITIBIKE_FEED_SOURCE=" + pub.URL + "/gbfs.json", "CITIBIKE_FEED_STATUS_EVERY=1s"}
}

// onPublisher returns the program on a feed of its own, with further settings.
func onPublisher(t *testing.T, env ...string) *testbed.Program {
	p := testbed.NewProgram(t)
	p.Env = append(append(p.Env, env...), newPublisher(t).env()...)
	return p
}

// awaitRoundTrip waits until all five routes run, and a snapshot taken from now on is in the mirror.
func awaitRoundTrip(t *testing.T, p *testbed.Program) status.Status {
	t.Helper()
	since := time.Now().Truncate(time.Second)
	awaitRoutes(t, p, status.Running, control.Names...)
	return awaitStatus(t, p, "a new snapshot in the mirror", func(s status.Status) error {
		if s.Marks.Value.Mirror.Before(since) {
			return fmt.Errorf("%+v", s.Marks)
		}
		return nil
	})
}
