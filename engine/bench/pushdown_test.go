package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// BenchmarkPushdown runs the presets as the console does, on both paths in turn.
func BenchmarkPushdown(b *testing.B) {
	const localRuns, pushedRuns = 3, 5
	bed := withMirroredTrips(b)
	e := openWithPushdown(b, bed)
	for _, target := range []struct {
		preset string
		times  float64
	}{{"trips-by-hour", 30}, {"busiest-routes", 9}, {"member-against-casual", 6}} {
		presets := engine.Presets()
		preset := presets[slices.IndexFunc(presets, func(p status.Preset) bool { return p.Name == target.preset })]
		run := func(local bool, runs int) (result status.Result, took time.Duration) {
			took = median(runs, func() {
				var err error
				result, err = e.Query(b.Context(), engine.Query{SQL: preset.SQL, Local: local})
				testbed.Must(b, err)
			})
			return result, took
		}
		want, slow := run(true, localRuns)
		got, fast := run(false, pushedRuns)
		testbed.Must(b, testbed.Equal(got.Verdict, status.Pushed))
		testbed.Must(b, testbed.Equal(cmp.Diff(want.Rows, got.Rows), ""))
		note("%s over %d trips: Postgres %.0f ms, through the bridge %.0f ms", preset.Title, manyTrips, millis(slow), millis(fast))
		atLeast(b, preset.Title+", against local Postgres", slow.Seconds()/fast.Seconds(), target.times, "times as fast")
	}
}

// openWithPushdown opens an engine in this process that runs route 5 and no other.
func openWithPushdown(b *testing.B, bed *testbed.Bed) *engine.Engine {
	bed.Exec(b, "UPDATE ny_citibike_ctl.routes SET wanted = name = 'pushdown'")
	config := engine.DefaultConfig()
	config.DataDir, config.Feed.Source, config.Pushdown.Via = b.TempDir(), "demo", "bridge"
	config.Postgres.URL, config.ClickHouse.URL, config.ClickHouse.Cluster = bed.Endpoints.Postgres, bed.ClickHouse, bed.Cluster
	e, err := engine.Open(b.Context(), config, engine.Options{Role: engine.Serve})
	testbed.Must(b, err)
	b.Cleanup(e.Close)
	testbed.Must(b, e.Start(b.Context(), status.RoutePushdown))
	return e
}
