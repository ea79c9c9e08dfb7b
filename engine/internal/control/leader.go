package control

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

var (
	wishesSQL   = db.PG("control/routes.sql#wishes")
	tryLockSQL  = db.PG("control/routes.sql#try_lock")
	campaignSQL = db.PG("control/routes.sql#campaign")
	unlockSQL   = db.PG("control/routes.sql#unlock")
	listenSQL   = db.PG("control/routes.sql#listen")
)

const (
	campaignEvery  = 250 * time.Millisecond
	reconcileEvery = 2 * time.Second
	// sessionTimeout ends a term whose connection has stalled, as one does across a laptop's sleep.
	sessionTimeout = 10 * time.Second
)

// Lead takes the leader's lock whenever it is free and runs the enabled routes, until ctx ends. It
// rides out a lost connection, and returns only after every route's Work has. Each chore runs for as
// long as a term lasts.
func (c *Control) Lead(ctx context.Context, chores ...func(context.Context)) {
	if c.stateless {
		return
	}
	var logged string
	for {
		if err := c.campaign(ctx, chores); ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			c.log.Warn("no connection to Postgres; the routes wait for it", "error", c.servers.Explain(err).Error())
		}
		if pace.Sleep(ctx, campaignEvery) != nil {
			return
		}
	}
}

// session is the connection that holds the leader's lock and the routes' locks, so that they all go
// when it does.
type session struct {
	mu   sync.Mutex
	conn *pgx.Conn
}

// use outlives a cancelled ctx, because cancelling a statement would close the connection and give
// up the locks while routes are still winding down.
func (s *session) use(ctx context.Context, do func(context.Context, *pgx.Conn) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sessionTimeout)
	defer cancel()
	return do(ctx, s.conn)
}

func (s *session) lock(ctx context.Context, statement string, id int) (done bool, err error) {
	err = s.use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, statement, lockClass, id).Scan(&done)
	})
	return done, err
}

func (s *session) wishes(ctx context.Context) (map[string]wish, error) {
	byName := map[string]wish{}
	return byName, s.use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		var name string
		var w wish
		rows, _ := conn.Query(ctx, wishesSQL)
		_, err := pgx.ForEachRow(rows, []any{&name, &w.wanted, &w.generation, &w.applied, &w.epoch, &w.byHand, &w.tearingDown},
			func() error { byName[name] = w; return nil })
		return err
	})
}

// campaign waits for the lock, and serves one term. It always returns an error.
func (c *Control) campaign(ctx context.Context, chores []func(context.Context)) error {
	config := c.servers.PGConfig()
	// The server must drop the locks of a leader that has vanished without a word.
	config.RuntimeParams["idle_session_timeout"] = "30s"
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer db.ClosePG(conn)
	s := &session{conn: conn}
	for {
		won, err := s.lock(ctx, campaignSQL, leaderLock)
		if err != nil {
			return err
		}
		if won {
			return c.term(ctx, s, chores)
		}
		if err := pace.Sleep(ctx, campaignEvery); err != nil {
			return err
		}
	}
}

func (c *Control) term(ctx context.Context, s *session, chores []func(context.Context)) error {
	c.leading.Store(true)
	defer c.leading.Store(false)
	// A notification that comes before LISTEN is lost, so no route may run until then.
	listener, err := c.servers.ConnectPG(ctx)
	if err != nil {
		return err
	}
	defer db.ClosePG(listener)
	if _, err := listener.Exec(ctx, listenSQL); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	var supervisors []*supervisor
	for _, route := range c.routes {
		if route.Unavailable == "" && !route.Remote {
			sup := newSupervisor(c, s, route, slices.Index(Names, route.Name)+1)
			supervisors = append(supervisors, sup)
			group.Go(func() error { sup.supervise(ctx); return nil })
		}
	}
	for _, chore := range chores {
		group.Go(func() error { chore(ctx); return nil })
	}
	group.Go(func() error { return c.listen(ctx, listener) })
	group.Go(func() error { return c.dispatch(ctx, s, supervisors) })
	return group.Wait()
}

// dispatch hands each supervisor its row, at once after a notification and otherwise by the clock.
func (c *Control) dispatch(ctx context.Context, s *session, supervisors []*supervisor) error {
	for {
		wishes, err := s.wishes(ctx)
		if err != nil {
			return err
		}
		for _, sup := range supervisors {
			if _, enabled := c.enabled.Load(sup.route.Name); enabled {
				sup.offer(wishes[sup.route.Name])
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.nudge:
		case <-time.After(reconcileEvery):
		}
	}
}

// listen turns notifications into nudges. A payload names a route that is to run now.
func (c *Control) listen(ctx context.Context, conn *pgx.Conn) error {
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		c.wake(notification.Payload)
		signal(c.nudge)
	}
}
