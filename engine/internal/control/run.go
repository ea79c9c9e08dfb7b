package control

import (
	"log/slog"
	"slices"
	"sync"
	"time"
)

const recentTicks = 30

// Run is how a route's Work reports, and hears of reasons to tick. It is safe for concurrent use.
type Run struct {
	Log *slog.Logger

	control *Control
	wakes   chan struct{}
	// changed tells the supervisor of a change of state, and touched of any news, which it gathers to spare Postgres.
	changed, touched chan struct{}

	mu       sync.Mutex
	activity activity
	dirty    bool
	logged   string
	loggedAt time.Time
}

// activity is what a route last did.
type activity struct {
	ready   bool
	detail  string
	err     string
	lastRun *time.Time
	seconds float64
	recent  []int64
}

// Ready says that the route is working, and clears its error.
func (r *Run) Ready() {
	r.update(func(a *activity) { a.ready, a.err = true, "" })
}

// Tick records one finished piece of work, and implies Ready. It is cheap enough for every batch.
func (r *Run) Tick(rows int64, took time.Duration) {
	now := time.Now()
	r.update(func(a *activity) {
		a.ready, a.err = true, ""
		a.lastRun, a.seconds = &now, took.Seconds()
		a.recent = append(slices.Clone(a.recent[max(0, len(a.recent)-recentTicks+1):]), rows)
	})
}

// Note sets the remark beside the route's state, until the next Note. Empty text clears it.
func (r *Run) Note(detail string) {
	r.update(func(a *activity) { a.detail = detail })
}

// Fail shows the route as failing, until the next Ready or Tick, while Work goes on. An error
// that keeps coming back is logged once a minute.
func (r *Run) Fail(err error) {
	message := r.control.servers.Explain(err).Error()
	r.update(func(a *activity) {
		if r.logged != message || time.Since(r.loggedAt) > time.Minute {
			r.logged, r.loggedAt = message, time.Now()
			r.Log.Error("route is failing", "error", message)
		}
		a.err = message
	})
}

// Wakes delivers a value when the user asks for a run now, or another route calls [Run.Wake].
func (r *Run) Wakes() <-chan struct{} { return r.wakes }

// Wake asks another route of this process to tick at once. It never blocks.
func (r *Run) Wake(route string) { r.control.wake(route) }

func (r *Run) update(change func(*activity)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.activity
	change(&r.activity)
	r.dirty = true
	signal(r.touched)
	if before.ready != r.activity.ready || before.err != r.activity.err {
		signal(r.changed)
	}
}

// take returns the activity, and whether it has changed since the last take.
func (r *Run) take() (activity, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	dirty := r.dirty
	r.dirty = false
	return r.activity, dirty
}

func (r *Run) ready() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.activity.ready
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
