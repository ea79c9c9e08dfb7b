package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const (
	manyStations = 25_000
	manyRows     = 10_000
	// eachMove is how often each of a list's four kinds of key is timed.
	eachMove = 150
)

// largeSystem records one snapshot of a made-up system ten times the size of New York's.
func largeSystem(b *testing.B) (dir string) {
	random := rand.New(rand.NewPCG(1, 2))
	var information, status []string
	for i := range manyStations {
		bikes := random.IntN(31)
		information = append(information, fmt.Sprintf(`{"station_id": "s%d", "name": "W %d St & %d Ave", "lat": %f, "lon": %f, "capacity": 30}`,
			i, i/100, i%100, 40.5+0.4*random.Float64(), -74.2+0.4*random.Float64()))
		status = append(status, fmt.Sprintf(`{"station_id": "s%d", "num_bikes_available": %d, "num_docks_available": %d}`, i, bikes, 30-bikes))
	}
	dir = b.TempDir()
	for name, stations := range map[string][]string{"station_information.json": information, "station_status.json": status} {
		file := `{"last_updated": 1700000000, "data": {"stations": [` + strings.Join(stations, ",") + `]}}`
		testbed.Must(b, os.WriteFile(filepath.Join(dir, name), []byte(file), 0o600))
	}
	return dir
}

// keyTimer times keys from their write to the terminal until the frame with their effect has been read from it.
type keyTimer struct {
	b       *testing.B
	console *testbed.Terminal
	samples []time.Duration
}

// press waits for the list's place to be shown, or to be gone. That is on the last line that a key changes.
func (k *keyTimer) press(key, place string, shown bool) {
	// Without a pause of uneven length, every key would arrive just after a frame.
	time.Sleep(20*time.Millisecond + rand.N(20*time.Millisecond))
	pressed := time.Now()
	k.console.Press(key)
	drawn := k.console.Until(place, func(screen string) bool { return strings.Contains(screen, place) == shown })
	testbed.Must(k.b, testbed.Equal(drawn.After(pressed), true))
	k.samples = append(k.samples, drawn.Sub(pressed))
}

// work steps through a list of n, jumps between its ends, and types and deletes a filter.
func (k *keyTimer) work(n int64) {
	place := func(at int64) string { return " " + humanize.Comma(at) + " of " + humanize.Comma(n) + " " }
	for at := range int64(eachMove) {
		k.press("j", place(at+2), true)
	}
	for range eachMove / 2 {
		k.press("G", place(n), true)
		k.press("g", place(1), true)
	}
	k.console.Press("/")
	for range eachMove {
		k.press("9", place(1), false)
		k.press("\x7f", place(1), true)
	}
	k.console.Press(testbed.Enter)
}

func (k *keyTimer) report(what string) {
	atMost(k.b, fmt.Sprintf("key to frame with %s, p99 of %d", what, len(k.samples)), millis(quantile(k.samples, 0.99)), 16, "ms")
	note("median %.1f ms", millis(quantile(k.samples, 0.5)))
}

// BenchmarkConsoleKeys runs the real binary in a 200x60 terminal.
func BenchmarkConsoleKeys(b *testing.B) {
	p := testbed.NewProgram(b)
	console := testbed.InTerminal(b, p.Command("--feed", largeSystem(b)), 200, 60)
	console.See(allRunning)
	console.See(`25,000 versions of 25,000`)

	console.Press("3")
	console.See(` 1 of 25,000 `)
	early := keyTimer{b: b, console: console}
	early.work(manyStations)
	note("while Postgres builds route 3's first pool for them: median %.1f ms, p99 %.1f ms", millis(quantile(early.samples, 0.5)), millis(quantile(early.samples, 0.99)))
	servers := p.Connect(b)
	testbed.Eventually(b, "the pool", func() error {
		return testbed.Equal(testbed.PG[int](b, servers, "SELECT count(*) FROM ny_citibike.sim_origin"), manyStations)
	})
	stations := keyTimer{b: b, console: console}
	stations.work(manyStations)
	stations.report("25,000 stations")

	console.Press("2", fmt.Sprintf("select * from stations order by station_key limit %d;", manyRows), testbed.Enter)
	console.See(` 1 of 10,000 `)
	rows := keyTimer{b: b, console: console}
	rows.work(manyRows)
	rows.report("10,000 result rows")
	atMost(b, "peak memory of the console's process with both loaded", memoryMB(b, console.Process.Pid, "VmHWM"), 100, "MB")
}
