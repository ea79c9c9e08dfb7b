// Package bench is `make bench`. Each benchmark runs once, on real servers, and prints its figures
// beside their targets. A comparison is a ratio of two measurements from the same run.
package bench

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// atMost prints a figure against its ceiling. A miss fails the benchmark, and the others still run.
func atMost(b *testing.B, what string, got, target float64, unit string) {
	b.Helper()
	judge(b, got <= target, what, got, "at most", target, unit)
}

// atLeast prints a figure against its floor.
func atLeast(b *testing.B, what string, got, target float64, unit string) {
	b.Helper()
	judge(b, got >= target, what, got, "at least", target, unit)
}

func judge(b *testing.B, met bool, what string, got float64, bound string, target float64, unit string) {
	b.Helper()
	verdict := "met   "
	if !met {
		verdict = "MISSED"
		b.Fail()
	}
	fmt.Printf("%s  %s: %.2f %s (%s %g)\n", verdict, what, got, unit, bound, target)
}

// note prints a measurement that has no target of its own.
func note(format string, args ...any) { fmt.Printf("        "+format+"\n", args...) }

// timed returns how long do takes.
func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

// quantile returns the sample at q, from 0 to 1.
func quantile(samples []time.Duration, q float64) time.Duration {
	return slices.Sorted(slices.Values(samples))[int(q*float64(len(samples)-1)+0.5)]
}

// median times do n times.
func median(n int, do func()) time.Duration {
	samples := make([]time.Duration, n)
	for i := range samples {
		samples[i] = timed(do)
	}
	return quantile(samples, 0.5)
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// memoryMB reads a line of a process's /proc status: VmRSS for now, VmHWM for its peak.
func memoryMB(b *testing.B, pid int, line string) float64 {
	b.Helper()
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	testbed.Must(b, err)
	_, rest, _ := strings.Cut(string(text), line+":")
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	testbed.Must(b, err)
	return kilobytes * 1024 / 1e6
}
