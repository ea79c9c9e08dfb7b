package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/query"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// QueryConfig is the [query] section.
type QueryConfig struct {
	// Timeout bounds each execution of a query.
	Timeout Duration `toml:"timeout"`
	// MaxRows is where an answer that is held in memory is cut off.
	MaxRows int `toml:"max_rows"`
	// User and Password name a login that can only read, for servers where none can be created.
	User     string `toml:"user"`
	Password string `toml:"password"`
}

func defaultQueryConfig() QueryConfig {
	return QueryConfig{Timeout: Duration(2 * time.Minute), MaxRows: 10_000}
}

func (c *QueryConfig) validate() error {
	if timeout := time.Duration(c.Timeout); timeout < time.Millisecond || timeout > 24*time.Hour {
		return invalidf("query.timeout is %s. Set it between 1ms and 24h", c.Timeout)
	}
	if c.MaxRows < 1 {
		return invalidf("query.max_rows is %d. Set it to 1 or more", c.MaxRows)
	}
	if c.Password != "" && c.User == "" {
		return invalidf("query.password is set without query.user. Name the login that it belongs to")
	}
	return nil
}

type queryState struct {
	once   sync.Once
	runner *query.Runner
}

func (e *Engine) runner() *query.Runner {
	e.queries.once.Do(func() {
		c := e.config.Query
		e.queries.runner = &query.Runner{
			Servers: e.db, Link: e.pushdown, Log: e.log, Timeout: time.Duration(c.Timeout),
			User: c.User, Password: c.Password, Ours: e.ours(), Private: e.config.Postgres.URL == "",
		}
		if e.life.Err() == nil {
			e.background.Go(func() {
				<-e.life.Done()
				e.queries.runner.Close()
			})
		}
	})
	return e.queries.runner
}

// whileOpen also ends ctx at Close, which would otherwise wait for a query to finish.
func (e *Engine) whileOpen(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(e.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// request settles a query's path. The note says why it is the local one against the caller's wish,
// or why ClickHouse may be behind.
func (e *Engine) request(ctx context.Context, q Query) (req query.Request, note string, err error) {
	req = query.Request{SQL: q.SQL, MaxRows: q.MaxRows}
	switch {
	case len(q.SQL) > query.MaxSQLBytes:
		return req, "", &QueryError{Message: "the statement is longer than 1 MiB", Hint: "Load long lists of values into a table, and join that."}
	case strings.ContainsRune(q.SQL, 0):
		return req, "", &QueryError{Message: "the statement holds a NUL character", Hint: "Save it as UTF-8 text."}
	case q.MaxRows < 0:
		return req, "", invalidf("the row limit is %d. Give 1 or more, or 0 for the default", q.MaxRows)
	case q.Local:
		return req, "", nil
	}
	if e.options.Role == Borrow {
		e.run(status.RouteMirror)
	}
	route, err := e.need(ctx, status.RoutePushdown)
	if err != nil {
		return req, "", err
	}
	if req.Remote = route.State == status.Running; !req.Remote {
		return req, whyLocal(route), nil
	}
	return req, e.freshness(ctx), nil
}

func whyLocal(route status.Route) string {
	const so = ", so queries take the local path"
	switch {
	case route.Unavailable != "":
		return "Route 5 is unavailable" + so + ". " + route.Unavailable
	case route.State == status.Failing:
		return "Route 5 is failing" + so + ": " + route.Error
	case route.Wanted:
		return "Route 5 does not run" + so + ": " + cmp.Or(route.Detail, "it has stopped") + "."
	}
	return "Route 5 is stopped" + so + ". `citibike-tui route start pushdown` starts it."
}

// freshness says why ClickHouse may be behind. A short command that runs the routes itself first
// lets the mirror deliver what has waited in its slot.
func (e *Engine) freshness(ctx context.Context) string {
	if e.mirror.builtin == nil {
		return ""
	}
	const behind = "ClickHouse may be behind: "
	route, err := e.control.State(ctx, status.RouteMirror)
	if err == nil && (route.State == status.Stopped || route.State == status.Failing) {
		return behind + "the mirror is " + string(route.State) + "."
	}
	if e.options.Role != Borrow || !e.control.Leading() {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(e.config.Query.Timeout))
	defer cancel()
	if err := errors.Join(e.awaitMirror(ctx), e.awaitPushdown(ctx)); err != nil {
		return behind + e.db.Explain(err).Error()
	}
	return ""
}

// catchUpLimit is how long a comparison waits for the mirror.
const catchUpLimit = 5 * time.Second

func (e *Engine) catchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	switch err := e.awaitMirror(ctx); {
	case err == nil:
		return nil
	case errors.Is(err, mirror.ErrStopped):
		return errors.New("the mirror is stopped")
	case ctx.Err() != nil:
		return errors.New("the mirror is behind")
	default:
		return fmt.Errorf("the mirror may be behind (%w)", e.db.Explain(err))
	}
}
