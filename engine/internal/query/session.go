package query

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	settingsSQL = db.PG("query/session.sql#settings")
	releaseSQL  = db.PG("query/session.sql#release")
)

// session is one query's hold on a connection.
type session struct {
	runner *Runner
	conn   *pgxpool.Conn
	// screened says that the login could do harm, so that statements must be checked first.
	screened bool
	tx       pgx.Tx
	// cancelled says that a cancel was sent, which could still hit the connection's next query.
	cancelled bool
}

// begin starts a fresh transaction, in place of one that may have failed.
func (s *session) begin(ctx context.Context, path string, remote bool) (err error) {
	if s.tx != nil {
		if err := s.tx.Rollback(ctx); err != nil {
			return err
		}
	}
	if s.tx, err = s.conn.BeginTx(ctx, pgx.TxOptions{AccessMode: pgx.ReadOnly}); err != nil {
		return err
	}
	_, err = s.tx.Exec(ctx, settingsSQL, path, strconv.FormatInt(s.runner.Timeout.Milliseconds(), 10), remote)
	if err != nil || !remote {
		return err
	}
	return s.runner.Link.HideDeleted(ctx, s.tx)
}

// close leaves nothing of the query behind on the connection, or else closes that.
func (s *session) close() {
	defer s.conn.Release()
	ctx, cancel := context.WithTimeout(context.Background(), cancelGrace)
	defer cancel()
	if !s.cancelled && (s.tx == nil || s.tx.Rollback(ctx) == nil) {
		if _, err := s.conn.Exec(ctx, releaseSQL); err == nil {
			return
		}
	}
	db.ClosePG(s.conn.Conn())
}

// guard ends ctx a little after the server's own timeout, in case a query has lifted that.
func (s *session) guard(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.runner.Timeout+cancelGrace, errTimeout)
	return ctx, func() {
		s.cancelled = s.cancelled || ctx.Err() != nil
		cancel()
	}
}

func (s *session) run(ctx context.Context, req Request) (status.Result, error) {
	result := status.Result{Ran: req.SQL, Verdict: status.Local}
	planning, done := s.guard(ctx)
	root, err := s.plan(planning, req, &result)
	done()
	if err != nil {
		return result, err
	}
	if err := s.execute(ctx, req, &result); err != nil {
		return result, err
	}
	switch {
	case result.Verdict == status.Local:
		result.RowsCrossed = new(int64(0))
	case !result.Truncated && root.CrossesOnlyTheAnswer():
		result.RowsCrossed = new(result.RowCount)
	}
	return result, nil
}

// crossed checks the statement again, since a result can come from anywhere.
func (s *session) crossed(ctx context.Context, result status.Result) (int64, error) {
	ctx, done := s.guard(ctx)
	defer done()
	if err := s.prepare(ctx, Request{SQL: result.Ran, Remote: true}, result.SearchPath); err != nil {
		return 0, err
	}
	if _, err := s.admit(ctx, result.Ran); err != nil {
		return 0, err
	}
	root, err := s.explain(ctx, analyzePrefix, result.Ran)
	if err != nil {
		return 0, err
	}
	return root.Crossed(), nil
}

// execute reads the rows. It stops a long answer by a cancel and not by the protocol's row limit,
// which would forbid Postgres a parallel plan and so flatter the other path.
func (s *session) execute(ctx context.Context, req Request, result *status.Result) error {
	ctx, done := s.guard(ctx)
	defer done()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	conn := s.conn.Conn().PgConn()
	conn.Frontend().SetMaxBodyLen(maxRowBytes)
	began := time.Now()
	rows := conn.ExecParams(ctx, result.Ran, nil, nil, nil, nil)
	result.Columns = columns(s.conn.Conn().TypeMap(), rows.FieldDescriptions())
	out := collector{Request: req, result: result}
	var sinkErr error
	for sinkErr == nil && !result.Truncated && rows.NextRow() {
		sinkErr = out.add(rows.Values())
	}
	result.Elapsed = time.Since(began)
	if sinkErr != nil || result.Truncated {
		s.cancelled = true
		stop()
		_, _ = rows.Close() // it reports the cancel
		return sinkErr
	}
	if _, err := rows.Close(); err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	return out.begin()
}
