package feed

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/factsync"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// t0 is 2023-11-14 22:13:20 UTC.
const t0 = 1700000000

// rarely keeps the views' own timers out of a test.
const rarely = 1000 * 24 * time.Hour

func file(lastUpdated any, stations ...string) string {
	return fmt.Sprintf(`{"last_updated":%v,"version":"2.3","data":{"stations":[%s]}}`, lastUpdated, strings.Join(stations, ","))
}

// publisher is a GBFS feed whose answers a test changes.
type publisher struct {
	*httptest.Server
	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests map[string]int
}

func publish(t *testing.T) *publisher {
	p := &publisher{handlers: map[string]http.HandlerFunc{}, requests: map[string]int{}}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		handler := p.handlers[r.URL.Path]
		p.requests[r.URL.Path]++
		p.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(p.Close)
	p.serve("/gbfs.json", `{"data":{"en":{"feeds":[{"name":"station_information","url":"/stations?key=hunter2"},
		{"name":"station_status","url":"/status?key=hunter2&odd='{a,b}'"}]}}}`)
	p.serve("/stations", file(t0, `{"station_id":"a","name":"First"}`))
	p.serve("/status", file(t0, `{"station_id":"a","num_bikes_available":1}`))
	return p
}

func answer(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func (p *publisher) handle(path string, handler http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handlers[path] = handler
}

func (p *publisher) serve(path, body string) { p.handle(path, answer(http.StatusOK, body)) }

func (p *publisher) count(path string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests[path]
}

func (p *publisher) options() Options {
	return Options{URL: p.URL + "/gbfs.json", StatusEvery: rarely, StationsEvery: rarely}
}

// rig is routes 1 and 2 on real servers.
type rig struct {
	*testbed.Bed
	feed    *Feed
	control *control.Control
	quit    func()
}

func lead(t *testing.T, bed *testbed.Bed, options Options) *rig {
	r := &rig{Bed: bed}
	options.Settle, options.Hurry = r.sync, true
	r.feed = New(bed.Servers, options)
	r.control, r.quit = bed.Lead(t, r.feed.Route(), control.Route{
		Name: status.RouteSync,
		Work: func(ctx context.Context, run *control.Run) error { return factsync.Work(ctx, bed.Servers, run) },
	})
	return r
}

func (r *rig) sync(ctx context.Context) error {
	return factsync.Tick(ctx, r.Servers, func(int64, time.Duration) {})
}

func (r *rig) awaitState(t *testing.T, want status.State, text string) {
	t.Helper()
	testbed.Eventually(t, "the feed to be "+string(want)+" "+text, func() error {
		got, err := r.control.State(t.Context(), status.RouteFeed)
		if err == nil && (got.State != want || !strings.Contains(got.Detail+got.Error, text)) {
			err = fmt.Errorf("it is %+v", got)
		}
		return err
	})
}

// pull refreshes one view, syncs, and returns the pane's line for the view.
func (r *rig) pull(t *testing.T, name string) status.View {
	t.Helper()
	testbed.Must(t, command(t.Context(), r.Servers, refreshSQL, name))
	awaitRefresh(t.Context(), r.Servers, name)
	testbed.Must(t, r.sync(t.Context()))
	pane, err := r.feed.Probe(t.Context(), true)
	testbed.Must(t, err)
	if name == StatusView {
		return pane.Views[0]
	}
	return pane.Views[1]
}

// rows gives a Postgres query's rows as text, in order.
func (r *rig) rows(t *testing.T, query string) string {
	t.Helper()
	return testbed.PG[string](t, r.Servers, `SELECT coalesce(string_agg(r::text, ' ' ORDER BY r::text), '') FROM (`+query+`) r`)
}

func (r *rig) want(t *testing.T, query, want string) {
	t.Helper()
	if got := r.rows(t, query); got != want {
		t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func (r *rig) await(t *testing.T, query, want string) {
	t.Helper()
	testbed.Eventually(t, query, func() error { return testbed.Equal(r.rows(t, query), want) })
}
