package load

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// stagingShare is the part of a file's time that staging usually takes.
const stagingShare = 0.3

// gauge is one file's progress, written by the goroutine that loads it.
type gauge struct {
	bytes, rows  atomic.Int64
	mergingSince atomic.Pointer[time.Time]
}

// meter estimates a load's progress. Staging is measured in bytes. Postgres says nothing of a merge
// until it ends, so that is taken to go at the pace of earlier merges, or else of the staging.
type meter struct {
	table  string
	files  []input.File
	gauges []gauge
	began  time.Time

	mu          sync.Mutex
	done        int
	mergedBytes int64
	mergeTime   time.Duration
	fraction    float64
}

func newMeter(table string, files []input.File, now time.Time) *meter {
	return &meter{table: table, files: files, gauges: make([]gauge, len(files)), began: now}
}

// finish is called for each file in turn, whether it was merged or not.
func (m *meter) finish(file int, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done = file + 1
	if since := m.gauges[file].mergingSince.Load(); since != nil {
		m.mergedBytes += m.files[file].Size
		m.mergeTime += now.Sub(*since)
	}
}

func (m *meter) read(now time.Time) status.Load {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := status.Load{Table: m.table, StartedAt: m.began.Round(0), Phase: status.LoadMirroring, Files: len(m.files), FilesDone: m.done}
	var work, total float64
	for i, file := range m.files {
		l.Rows += m.gauges[i].rows.Load()
		work, total = work+m.share(i, now)*float64(file.Size), total+float64(file.Size)
	}
	if m.done < len(m.files) {
		l.Phase, l.File = status.LoadStaging, m.files[m.done].Name
		if m.gauges[m.done].mergingSince.Load() != nil {
			l.Phase = status.LoadMerging
		}
	}
	if total > 0 {
		m.fraction = max(m.fraction, work/total)
	}
	l.Fraction = m.fraction
	if elapsed := now.Sub(m.began).Seconds(); elapsed > 0 {
		l.RowsPerSecond = float64(l.Rows) / elapsed
		if l.Fraction > 0 {
			l.SecondsLeft = elapsed * (1 - l.Fraction) / l.Fraction
		}
	}
	return l
}

// share is how much of one file's work is done.
func (m *meter) share(file int, now time.Time) float64 {
	size, since := float64(m.files[file].Size), m.gauges[file].mergingSince.Load()
	switch {
	case file < m.done:
		return 1
	case size == 0:
		return 0
	case since == nil:
		return stagingShare * min(1, float64(m.gauges[file].bytes.Load())/size)
	}
	expected := since.Sub(m.began).Seconds() * (1 - stagingShare) / stagingShare
	if m.mergedBytes > 0 {
		expected = m.mergeTime.Seconds() * size / float64(m.mergedBytes)
	}
	// Past four fifths the estimate slows, so that a merge that overruns never looks finished.
	merged := now.Sub(*since).Seconds() / max(expected, 1e-3)
	if merged > 0.8 {
		merged = 1 - 0.04/(merged-0.6)
	}
	return stagingShare + (1-stagingShare)*merged
}
