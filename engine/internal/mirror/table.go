package mirror

import (
	"iter"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

const (
	// A copy that has failed this often in a row is reported as stopped. It is still tried again.
	stubbornFailures = 4
	longestRetry     = 30 * time.Second
)

// table is the session's view of one wanted table.
type table struct {
	// live is the copy that people read, and next the one that is being built. Either may be nil.
	live, next *target
	report     sink.Report
	// ordered is true from the start of a job that copies the table to the swap or the failure.
	ordered  bool
	failures int
	retryAt  time.Time
	// upkeep is true while the table is being sampled or given its replica identity.
	upkeep   bool
	upkeepAt time.Time
}

// target is a copy that takes the stream's changes.
type target struct {
	sink.Copy
	at     sink.Table
	fields []convert.Field
	// block collects the next batch's rows, while spare may be on its way to ClickHouse.
	block, spare *convert.Block
	// truncateBelow is the version of a TRUNCATE in the next batch.
	truncateBelow uint64
	sinceSample   int64
	// snapshot is set once the rows are copied. The swap waits for the stream to pass it.
	snapshot wal.LSN
	// request is the resync that this copy answers.
	request string
	// usurped is true when another product's rows were in the copy as the session began.
	inspected, usurped bool
}

func newTarget(c sink.Copy, at sink.Table) *target {
	return &target{Copy: c, at: at, fields: c.Fields()}
}

func (t *target) rows() *convert.Block {
	if t.block == nil {
		if t.block, t.spare = t.spare, nil; t.block == nil {
			t.block = convert.NewBlock(t.fields)
		}
	}
	return t.block
}

// release gives up idle buffers, so that memory does not grow with the number of tables.
func (t *target) release() { t.spare = nil }

// abandon stops applying changes to the copy. The next review orders a fresh one.
func (s *session) abandon(t *target, why string) {
	if t.Stale == "" {
		t.Stale, t.block = why, nil
		s.reviewed = time.Time{}
	}
}

func (s *session) table(name string) *table {
	if s.tables[name] == nil {
		s.tables[name] = new(table)
	}
	return s.tables[name]
}

func (s *session) targets() iter.Seq[*target] {
	return func(yield func(*target) bool) {
		for _, t := range s.tables {
			if t.live != nil && !yield(t.live) || t.next != nil && !yield(t.next) {
				return
			}
		}
	}
}

// stop reports a problem that needs a person. A live copy goes on following as far as it can.
func (s *session) stop(t *table, err error) {
	message := s.Servers.Explain(err).Error()
	if t.report.Error != message {
		s.run.Log.Error("a table is not mirrored", "error", message)
	}
	t.report = sink.Report{Error: message, Stopped: true}
}

// fail reports a copy that did not finish, and puts off the next attempt.
func (s *session) fail(t *table, err error) {
	t.ordered, t.failures = false, t.failures+1
	t.retryAt = time.Now().Add(min(time.Second<<min(t.failures-1, 10), longestRetry))
	t.report.Error, t.report.Copied = s.Servers.Explain(err).Error(), 0
	t.report.Stopped = t.failures >= stubbornFailures || db.Classify(err) == db.Denied
	s.run.Log.Warn("a copy failed, and will be tried again", "error", t.report.Error)
	s.saveSoon = true
}
