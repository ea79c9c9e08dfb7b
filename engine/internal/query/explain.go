package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/plan"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var otherSchemasSQL = db.PG("query/session.sql#other_schemas")

const (
	explainPrefix = "EXPLAIN (VERBOSE, FORMAT JSON) "
	analyzePrefix = "EXPLAIN (ANALYZE, TIMING OFF, VERBOSE, FORMAT JSON) "
)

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
	transport, err := s.runner.Link.Transport(ctx)
	if err != nil {
		return nil, err
	}
	var root *plan.Node
	if req.Remote && transport == pushdown.Bridge {
		root, err = s.explainRewritten(ctx, req.SQL, result)
	} else {
		root, err = s.explain(ctx, explainPrefix, req.SQL)
	}
	if err != nil {
		return nil, err
	}
	result.Plan, result.Simulated = root.Tree(), root.Reads("sim_trips")
	return root, s.judge(ctx, root, transport, result)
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
func (s *session) explainRewritten(ctx context.Context, sql string, result *status.Result) (*plan.Node, error) {
	rewritten, err := s.runner.Link.Rewrite(ctx, sql)
	if err != nil {
		return nil, err
	}
	root, err := s.explain(ctx, explainPrefix, rewritten.SQL)
	switch {
	case err == nil && len(root.RemoteStatements()) > 0:
		result.Ran, result.Notes = rewritten.SQL, rewritten.Notes
		return root, nil
	case rewritten.SQL == sql:
		return root, err
	}
	if err := s.begin(ctx, result.SearchPath, true); err != nil {
		return nil, err
	}
	return s.explain(ctx, explainPrefix, sql)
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

func (s *session) judge(ctx context.Context, root *plan.Node, transport pushdown.Transport, result *status.Result) error {
	judgement, link := plan.Judge(root, nil), s.runner.Link
	if judgement.Verdict == status.Local {
		return nil
	}
	result.Transport, result.RemoteSQL = string(transport), root.RemoteStatements()
	if transport == pushdown.Bridge {
		for i, statement := range result.RemoteSQL {
			// If the bridge cannot translate it either, the execution says so.
			if text, err := link.ClickHouseSQL(ctx, statement); err == nil {
				result.RemoteSQL[i] = text
			} else {
				result.Notes = append(result.Notes, "This shows what the bridge was sent, and not its translation: "+s.runner.Servers.Redact(err.Error()))
			}
		}
		if judgement.Verdict != status.Pushed {
			declined, err := link.Refusals(ctx, s.tx)
			if err != nil {
				return err
			}
			judgement = plan.Judge(root, declined)
		}
	}
	result.Verdict, result.Cause, result.Fix = judgement.Verdict, judgement.Cause, judgement.Fix
	return nil
}
