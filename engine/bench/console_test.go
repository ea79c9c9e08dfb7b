package bench

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const (
	allRunning = `(?s)(● running.*){5}`
	// caughtUp matches once the demo's history has been played and has come round.
	caughtUp = `(?s)feed age \d+s .*mirror +[\d:]+ +✓ caught up`
)

// BenchmarkConsole runs the real binary on the demo, in a 200x60 terminal.
func BenchmarkConsole(b *testing.B) {
	const starts = 5
	p := testbed.NewProgram(b)
	console := testbed.InTerminal(b, p.Command(), 200, 60)
	console.See(allRunning)
	console.See(caughtUp)
	note("peak memory through the first start, with two hours of history and a day of trips: %.0f MB", memoryMB(b, console.Process.Pid, "VmHWM"))

	var frames, routes []time.Duration
	for range starts {
		console.Press("q")
		testbed.Must(b, console.Wait())
		began := time.Now()
		console = testbed.InTerminal(b, p.Command(), 200, 60)
		console.See(`1 Pipeline`)
		frames = append(frames, time.Since(began))
		console.See(allRunning)
		routes = append(routes, time.Since(began))
	}
	atMost(b, fmt.Sprintf("first frame, median of %d", starts), millis(quantile(frames, 0.5)), 200, "ms")
	atMost(b, fmt.Sprintf("five routes shown running after a warm start, median of %d", starts), quantile(routes, 0.5).Seconds(), 3, "s")

	// The console slows its polling once nobody has touched it for half a minute.
	const settle, window = 35 * time.Second, 30 * time.Second
	time.Sleep(settle)
	before := cpuSeconds(b, console.Process.Pid)
	time.Sleep(window)
	atMost(b, "idle console, with the engine running the demo in its process", 100*(cpuSeconds(b, console.Process.Pid)-before)/window.Seconds(), 2, "% of a core")
	atMost(b, "peak memory of the console's process, engine included", memoryMB(b, console.Process.Pid, "VmHWM"), 100, "MB")
}

// cpuSeconds is the user and system time of a process, without its children.
func cpuSeconds(b *testing.B, pid int) (total float64) {
	const ticksPerSecond, userField, systemField = 100, 11, 12
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	testbed.Must(b, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(afterName)[userField : systemField+1] {
		ticks, err := strconv.ParseFloat(field, 64)
		testbed.Must(b, err)
		total += ticks / ticksPerSecond
	}
	return total
}
