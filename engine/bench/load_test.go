package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

var monthOfTrips = scaled(2_000_000)

func loadBed(b *testing.B) (*testbed.Bed, *testbed.Program) {
	bed, p := testbed.Fresh(b), testbed.NewProgram(b)
	bed.Exec(b, fillStations)
	p.Env = append(p.Env, bed.Env()...)
	return bed, p
}

// peakOfLoad runs `load` to its end, and returns the most memory that its process held, in MB.
func peakOfLoad(b *testing.B, p *testbed.Program, paths ...string) (peak float64) {
	load := p.Start(b, append([]string{"load"}, paths...)...)
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-load.Exited():
			if result := load.Wait(b); result.Code != 0 || peak == 0 {
				b.Fatalf("load: exit %d, peak %g MB\n%s", result.Code, peak, result.Stderr)
			}
			return peak
		case <-tick:
		}
		// The process may end between two looks, and then has no such line.
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", load.Pid))
		_, rest, _ := strings.Cut(string(text), "VmHWM:")
		var kilobytes float64
		_, _ = fmt.Sscan(rest, &kilobytes)
		peak = max(peak, kilobytes*1024/1e6)
	}
}

// The mirror is stopped for both sides, since psql does not wait for it either.
func BenchmarkLoadTrips(b *testing.B) {
	const rounds = 3
	const checksum = "SELECT count(*) || ' trips, sum ' || sum(hashtext(t::text)) FROM ny_citibike.trip_history t"
	bed, p := loadBed(b)
	p.OK(b, "route", "stop", "mirror")
	published, clean := filepath.Join(b.TempDir(), "202404-citibike-tripdata.csv"), filepath.Join(b.TempDir(), "clean.csv")
	writeMonth(b, published, 0, monthOfTrips, false)
	writeMonth(b, clean, 0, monthOfTrips, true)
	afresh := func(do func()) (time.Duration, string) {
		bed.Exec(b, "TRUNCATE ny_citibike.trip_history")
		bed.Exec(b, "CHECKPOINT")
		return timed(do), testbed.PG[string](b, bed.Servers, checksum)
	}
	var ours, theirs []time.Duration
	var peak float64
	for range rounds {
		took, loaded := afresh(func() { peak = max(peak, peakOfLoad(b, p, published)) })
		ours = append(ours, took)
		took, copied := afresh(func() {
			command := fmt.Sprintf(`\copy ny_citibike.trip_history (%s) FROM %s (FORMAT csv, HEADER)`, cleanColumns, db.PGLiteral(clean))
			if out, err := exec.Command(filepath.Join(bed.PostgresBin, "psql"), "-X", "-c", command, bed.Endpoints.Postgres).CombinedOutput(); err != nil {
				b.Fatalf("psql: %v\n%s", err, out)
			}
		})
		theirs = append(theirs, took)
		testbed.Must(b, testbed.Equal(loaded, copied))
	}
	again := timed(func() { peak = max(peak, peakOfLoad(b, p, published)) })
	load, psql := quantile(ours, 0.5).Seconds(), quantile(theirs, 0.5).Seconds()
	note(`%d trips in one file, median of %d: load %.1f s, psql's \copy of clean rows %.1f s; the same file again %.1f s`, monthOfTrips, rounds, load, psql, again.Seconds())
	atMost(b, `load, time against \copy`, load/psql, 1.5, "times")
	atMost(b, "load, memory", peak, 200, "MB")
}

// Here the process runs the mirror too, as it does when nothing else is running.
func BenchmarkLoadMemory(b *testing.B) {
	const months = 10
	bed, p := loadBed(b)
	dir, paths := b.TempDir(), make([]string, months)
	for month := range paths {
		paths[month] = filepath.Join(dir, fmt.Sprintf("month-%d.csv", month))
		writeMonth(b, paths[month], month, monthOfTrips, false)
	}
	var peak float64
	took := timed(func() { peak = peakOfLoad(b, p, paths...) })
	mirrored := testbed.CH[uint64](b, bed.Servers, "SELECT count() FROM ny_citibike.trip_history FINAL")
	testbed.Must(b, testbed.Equal(int(mirrored), months*monthOfTrips))
	note("%d trips in %d files, into Postgres and on to ClickHouse: %.0f s", mirrored, months, took.Seconds())
	atMost(b, "load at ten times the size, memory", peak, 200, "MB")
}
