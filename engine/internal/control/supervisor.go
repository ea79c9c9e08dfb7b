package control

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	byHandSQL   = db.PG("control/routes.sql#by_hand")
	activitySQL = db.PG("control/routes.sql#activity")
)

const (
	publishEvery  = 500 * time.Millisecond
	switchTimeout = time.Minute
	longestPause  = 5 * time.Second
)

// supervisor brings one route to its wanted state, for one term.
type supervisor struct {
	control *Control
	session *session
	route   Route
	lockID  int
	run     *Run
	wishes  chan wish

	wish     wish
	stopWork func() // nil while Work is not running
	// startOwed is true until Switch.Start has followed the latest start of Work.
	startOwed bool
	// stuck is true while the route's error comes from reconciling, and not from Work.
	stuck bool
}

func newSupervisor(c *Control, s *session, route Route, lockID int) *supervisor {
	run := &Run{Log: c.log.With("route", route.Name), control: c, wakes: c.wakes[route.Name], changed: make(chan struct{}, 1), touched: make(chan struct{}, 1)}
	return &supervisor{control: c, session: s, route: route, lockID: lockID, run: run, wishes: make(chan wish, 1), startOwed: true}
}

// offer replaces a wish that the supervisor has not got to yet. Only one goroutine calls it.
func (s *supervisor) offer(w wish) {
	select {
	case <-s.wishes:
	default:
	}
	s.wishes <- w
}

func (s *supervisor) supervise(ctx context.Context) {
	defer s.halt(ctx)
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case w := <-s.wishes:
			if w.generation == s.wish.generation && !s.wish.pending() {
				// The row may have been read before this supervisor's own last write.
				w.applied, w.epoch, w.byHand = s.wish.applied, s.wish.epoch, s.wish.byHand
			}
			s.wish = w
			s.step(ctx)
		case <-s.run.changed:
			if !s.stuck {
				s.step(ctx)
			}
		case <-s.run.touched:
			if due == nil {
				due = time.After(publishEvery)
			}
			continue
		case <-due:
			due = nil
		}
		s.publish(ctx)
	}
}

func (s *supervisor) step(ctx context.Context) {
	switch err := s.reconcile(ctx); {
	case err != nil && ctx.Err() == nil:
		s.stuck = true
		s.run.Fail(err)
	case s.stuck:
		s.stuck = false
		s.run.update(func(a *activity) { a.err = "" })
	}
}

func (s *supervisor) reconcile(ctx context.Context) error {
	if _, retired := s.control.retired.Load(s.route.Name); retired {
		s.halt(ctx)
		return nil
	}
	w := s.wish
	// During a teardown only an explicit request starts anything.
	held := w.tearingDown && !w.pending()
	switch {
	case !w.wanted:
		s.halt(ctx)
	case s.route.Work != nil && s.stopWork == nil && !held:
		if err := s.launch(ctx); err != nil {
			return err
		}
	}
	var epoch string
	if s.route.Switch != nil {
		if w.wanted && s.stopWork != nil && !s.run.ready() {
			s.startOwed = true
			return nil
		}
		var err error
		if epoch, err = s.reconcileSwitch(ctx, held); err != nil {
			return err
		}
	}
	if !w.pending() && epoch == w.epoch {
		return nil
	}
	s.publish(ctx)
	if _, err := s.control.servers.PG.Exec(ctx, appliedSQL, s.route.Name, w.generation, epoch); err != nil {
		return err
	}
	if w.pending() {
		s.run.Log.Info(map[bool]string{true: "route started", false: "route stopped"}[w.wanted])
	}
	s.wish.applied, s.wish.epoch = w.generation, epoch
	return nil
}

// reconcileSwitch applies the wish where it is new or the server has forgotten it, and otherwise
// only takes note of what was done by hand. It returns the server's epoch.
func (s *supervisor) reconcileSwitch(ctx context.Context, held bool) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, switchTimeout)
	defer cancel()
	w := s.wish
	seen, err := s.route.Switch.Observe(ctx)
	if err != nil {
		return "", err
	}
	forgotten := seen.Epoch != w.epoch
	byHand := w.byHand
	if w.wanted && !w.pending() && !held && (!forgotten || seen.Dropped) {
		byHand = seen.State == status.Stopped
	}
	if byHand != w.byHand {
		if _, err := s.control.servers.PG.Exec(ctx, byHandSQL, s.route.Name, w.generation, byHand); err != nil {
			return "", err
		}
		if s.wish.byHand = byHand; byHand {
			s.run.Log.Warn("route was stopped outside the console; start it to resume", "detail", seen.Detail)
		}
	}
	on := w.wanted && !byHand && !held
	if w.pending() || forgotten || (on && s.startOwed) {
		if err := flip(ctx, s.route.Switch, on); err != nil {
			return "", err
		}
		s.startOwed = false
	}
	return seen.Epoch, nil
}

// launch takes the route's lock, and keeps Work running.
func (s *supervisor) launch(ctx context.Context) error {
	s.run.update(func(a *activity) { a.ready, a.err, a.detail = false, "", "" })
	s.publish(ctx)
	if locked, err := s.session.lock(ctx, tryLockSQL, s.lockID); err != nil {
		return err
	} else if !locked {
		return errors.New("another session holds this route's advisory lock. End that session")
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	s.stopWork = func() { cancel(); <-done }
	s.startOwed = true
	go func() {
		defer close(done)
		s.keepWorking(ctx)
	}()
	return nil
}

func (s *supervisor) keepWorking(ctx context.Context) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 100*time.Millisecond, longestPause
	for {
		began := time.Now()
		err := s.route.Work(ctx, s.run)
		if ctx.Err() != nil {
			return
		}
		s.run.update(func(a *activity) { a.ready = false })
		if err != nil {
			s.run.Fail(err)
		}
		if time.Since(began) > longestPause {
			pause.Reset()
		}
		select {
		case <-ctx.Done():
			return
		case <-s.run.wakes:
		case <-time.After(pause.NextBackOff()):
		}
	}
}

// halt ends Work, and only then gives up the route's lock.
func (s *supervisor) halt(ctx context.Context) {
	if s.stopWork == nil {
		return
	}
	s.stopWork()
	s.stopWork = nil
	s.run.update(func(a *activity) { a.ready, a.err, a.detail = false, "", "" })
	_, _ = s.session.lock(ctx, unlockSQL, s.lockID) // a failure here has ended the session, and the lock with it
}

// publish shows the route's activity to other processes. A failed write is tried again next time.
func (s *supervisor) publish(ctx context.Context) {
	a, dirty := s.run.take()
	if !dirty {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, sessionTimeout)
	defer cancel()
	if _, err := s.control.servers.PG.Exec(ctx, activitySQL, s.route.Name, a.ready, a.detail, db.Storable(a.err), a.lastRun, a.seconds, a.recent); err != nil {
		s.run.update(func(*activity) {})
	}
}
