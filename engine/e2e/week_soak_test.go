//go:build soak

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const (
	weekStations = 2500
	dayMinutes   = 24 * 60
	// gaugedMinutes end the first day and the last. They go one at a time, as a live feed's do.
	gaugedMinutes = 60
)

// fastFeed is a publisher whose clock the test turns, a minute at a time.
type fastFeed struct {
	mu     sync.Mutex
	now    time.Time
	bikes  [weekStations]int
	random *rand.Rand
}

func (f *fastFeed) turn() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.now = f.now.Add(time.Minute)
	for range weekStations / 20 {
		if from := f.random.IntN(weekStations); f.bikes[from] > 0 {
			f.bikes[from]--
			f.bikes[f.random.IntN(weekStations)]++
		}
	}
}

func (f *fastFeed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.URL.Path == "/gbfs.json" {
		fmt.Fprintf(w, discovery, r.Host)
		return
	}
	rows := make([]string, weekStations)
	for i, bikes := range f.bikes {
		if r.URL.Path == "/stations" {
			rows[i] = fmt.Sprintf(`{"station_id":"s%d","name":"Station %[1]d","lat":%f,"lon":%f,"capacity":40}`, i, 40.65+float64(i/50)/250, -74.02+float64(i%50)/300)
		} else {
			rows[i] = fmt.Sprintf(`{"station_id":"s%d","num_bikes_available":%d,"num_ebikes_available":%d,"num_docks_available":%d,"num_bikes_disabled":0,`+
				`"num_docks_disabled":0,"is_installed":1,"is_renting":1,"is_returning":1,"last_reported":%d}`, i, bikes, bikes/3, max(40-bikes, 0), f.now.Unix()-int64(i*7%90))
		}
	}
	fmt.Fprintf(w, `{"last_updated":%d,"data":{"stations":[%s]}}`, f.now.Unix(), strings.Join(rows, ","))
}

// week is the program on its embedded servers and default settings, pulling a fastFeed.
type week struct {
	*testing.T
	feed    *fastFeed
	servers *db.Servers
	metrics string
}

func (w week) pull() {
	w.feed.turn()
	for _, verb := range []string{"REFRESH", "WAIT"} {
		testbed.Must(w, w.servers.CH.Exec(w.Context(), "SYSTEM "+verb+" VIEW ny_citibike.gbfs_pull"))
	}
}

// wake tells the engine of a refresh that was not on the schedule.
func (w week) wake() {
	_, err := w.servers.PG.Exec(w.Context(), db.PG("control/routes.sql#notify"), status.RouteFeed)
	testbed.Must(w, err)
}

// awaitAnswer waits until route 5 finds the snapshot of so long ago, whole, in the mirror.
func (w week) awaitAnswer(ago time.Duration) {
	at := w.feed.now.Add(-ago)
	testbed.Eventually(w, "the snapshot of "+at.String(), func() error {
		var rows int
		if err := w.servers.PG.QueryRow(w.Context(), "SELECT count(*) FROM ny_citibike_ch.station_status WHERE polled_at = $1", at).Scan(&rows); err != nil {
			return err
		}
		return testbed.Equal(rows, weekStations)
	})
}

var gauges = map[string]string{
	"engine memory, bytes": `process_resident_memory_bytes`, "goroutines": `go_goroutines`,
	"sync tick, seconds": `citibike_route_seconds\{name="sync"\}`, "trips tick, seconds": `citibike_route_seconds\{name="trips"\}`,
}

// gauge plays a day's last minutes, and returns the median of each figure over them.
func (w week) gauge() map[string]float64 {
	samples := map[string][]float64{}
	for range gaugedMinutes {
		w.pull()
		w.wake()
		w.awaitAnswer(0)
		_, page := fetch(w.T, w.metrics)
		for name, series := range gauges {
			value, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + series + ` (\S+)$`).FindStringSubmatch(page)[1], 64)
			testbed.Must(w, err)
			samples[name] = append(samples[name], value)
		}
		parts := testbed.CH[uint64](w, w.servers, "SELECT count() FROM system.parts WHERE active AND database = 'ny_citibike'")
		samples["active parts"] = append(samples["active parts"], float64(parts))
	}
	medians := map[string]float64{}
	for name, values := range samples {
		medians[name] = slices.Sorted(slices.Values(values))[len(values)/2]
	}
	return medians
}

// hurry pulls as fast as the pipeline goes, and never more than two hours ahead of the mirror.
func (w week) hurry(minutes int) {
	for minute := 1; minute <= minutes; minute++ {
		if w.pull(); minute%60 == 0 {
			w.wake()
			w.awaitAnswer(time.Hour)
		}
	}
	w.awaitAnswer(0)
}

func TestSoakAWeekOfFeedLeavesThePipelineAsItsFirstDayDid(t *testing.T) {
	feed := &fastFeed{now: time.Now().Add(-8 * 24 * time.Hour).Truncate(time.Minute), random: rand.New(rand.NewPCG(7, 7))}
	for i := range feed.bikes {
		feed.bikes[i] = 15
	}
	publisher := httptest.NewServer(feed)
	defer publisher.Close()
	p := testbed.NewProgram(t)
	p.Env = append(p.Env, "CITIBIKE_FEED_SOURCE="+publisher.URL+"/gbfs.json")
	run := p.Start(t, "run", "--metrics", "127.0.0.1:0")
	awaitRoutes(t, p, status.Running, control.Names...)
	w := week{t, feed, p.Connect(t), "http://" + regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(run.Stderr())[1] + "/metrics"}
	w.awaitAnswer(0)

	w.hurry(dayMinutes - gaugedMinutes)
	first, began := w.gauge(), time.Now()
	w.hurry(6*dayMinutes - gaugedMinutes)
	t.Logf("days 2 to 7 went through all five routes at %.0f rows a second", (6*dayMinutes-gaugedMinutes)*weekStations/time.Since(began).Seconds())
	for name, last := range w.gauge() {
		t.Logf("%s: %.4g after a day, %.4g after a week (%.2f times)", name, first[name], last, last/first[name])
		if last > 1.5*first[name] {
			t.Errorf("%s grew by more than half", name)
		}
	}

	p.OK(t, "route", "stop", "feed")
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, w.servers, "SELECT count(*) FROM ny_citibike.station_status"), (7*dayMinutes+1)*weekStations))
	if trips := testbed.PG[int](t, w.servers, "SELECT count(*) FROM ny_citibike_ch.sim_trips"); trips < 7*dayMinutes {
		t.Errorf("only %d trips", trips)
	}
	began = time.Now()
	t.Logf("verify:\n%sin %s", p.OK(t, "verify"), time.Since(began).Round(time.Second))
	t.Logf("status:\n%s", p.OK(t, "status"))
	testbed.Must(t, testbed.Equal(run.Terminate(t).Code, 0))
}
