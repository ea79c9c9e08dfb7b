package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/plan"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	settingsSQL     = db.PG("query/session.sql#settings")
	releaseSQL      = db.PG("query/session.sql#release")
	otherSchemasSQL = db.PG("query/session.sql#other_schemas")
)

const (
	explainPrefix = "EXPLAIN (VERBOSE, FORMAT JSON) "
	analyzePrefix = "EXPLAIN (ANALYZE, TIMING OFF, VERBOSE, FORMAT JSON) "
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
	return err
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

// plan fills in all that is known before the execution. It returns no plan for SHOW and EXPLAIN.
func (s *session) plan(ctx context.Context, req Request, result *status.Result) (*plan.Node, error) {
	if err := s.resolve(ctx, req, result); err != nil {
		return nil, err
	}
	kind, err := s.admit(ctx, req.SQL)
	if err != nil {
		return nil, err
	}
	if kind == aboutAQuery {
		return nil, nil
	}
	root, err := s.explainRewritten(ctx, req, result)
	if err != nil {
		return nil, err
	}
	result.Plan, result.Simulated = root.Tree(), root.Reads("sim_trips")
	return root, s.judge(ctx, root, result)
}

// resolve has the server check the text as it was typed, so that an error's position is right. It
// lengthens the path only for a query that needs it: PostGIS is in neither schema.
func (s *session) resolve(ctx context.Context, req Request, result *status.Result) error {
	result.SearchPath = LocalPath
	if req.Remote {
		result.SearchPath = RemotePath
	}
	err := s.prepare(ctx, req, result.SearchPath)
	notFound := []string{"42P01", "42883", "42704", "42725"} // table, function, type, and no best function
	if pg, ok := errors.AsType[*pgconn.PgError](err); !ok || !slices.Contains(notFound, pg.Code) {
		return err
	}
	var others string
	if s.runner.Servers.PG.QueryRow(ctx, otherSchemasSQL).Scan(&others) != nil || others == "" {
		return err
	}
	result.SearchPath += ", " + others
	return s.prepare(ctx, req, result.SearchPath)
}

func (s *session) prepare(ctx context.Context, req Request, path string) error {
	if err := s.begin(ctx, path, req.Remote); err != nil {
		return err
	}
	described, err := s.conn.Conn().PgConn().Prepare(ctx, "", req.SQL, nil)
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		return positioned{pg}
	}
	if err == nil && len(described.ParamOIDs) > 0 {
		return &Error{Message: "the query has a parameter such as $1, and nothing gives it a value", Hint: "Write the value in its place."}
	}
	return err
}

// explainRewritten falls back on the text as typed, which is slower at worst.
func (s *session) explainRewritten(ctx context.Context, req Request, result *status.Result) (*plan.Node, error) {
	if !req.Remote {
		return s.explain(ctx, explainPrefix, req.SQL)
	}
	rewritten, err := s.runner.Link.Rewrite(ctx, req.SQL)
	if err != nil {
		return nil, err
	}
	if rewritten.SQL != req.SQL {
		root, err := s.explain(ctx, explainPrefix, rewritten.SQL)
		if err == nil && len(root.RemoteStatements()) > 0 {
			result.Ran, result.Notes = rewritten.SQL, rewritten.Notes
			return root, nil
		}
		if err := s.begin(ctx, result.SearchPath, true); err != nil {
			return nil, err
		}
	}
	return s.explain(ctx, explainPrefix, req.SQL)
}

func (s *session) explain(ctx context.Context, prefix, sql string) (*plan.Node, error) {
	answer := s.conn.Conn().PgConn().ExecParams(ctx, prefix+sql, nil, nil, nil, nil).Read()
	if answer.Err != nil {
		return nil, answer.Err
	}
	if len(answer.Rows) != 1 {
		return nil, fmt.Errorf("EXPLAIN gave %d rows", len(answer.Rows))
	}
	return plan.Parse(answer.Rows[0][0])
}

func (s *session) judge(ctx context.Context, root *plan.Node, result *status.Result) error {
	statements, link := root.RemoteStatements(), s.runner.Link
	if len(statements) == 0 {
		return nil
	}
	transport, err := link.Transport(ctx)
	if err != nil {
		return err
	}
	judgement := plan.Judge(root, nil)
	if judgement.Verdict != status.Pushed {
		declined, err := link.Refusals(ctx, s.tx)
		if err != nil {
			return err
		}
		judgement = plan.Judge(root, declined)
	}
	result.Transport, result.Verdict, result.Cause, result.Fix = string(transport), judgement.Verdict, judgement.Cause, judgement.Fix
	for _, statement := range statements {
		text, err := link.ClickHouseSQL(ctx, statement)
		if err != nil {
			return err
		}
		result.RemoteSQL = append(result.RemoteSQL, text)
	}
	return nil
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
