package query

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
)

var screenSQL = db.PG("query/screen.sql")

type statementKind int

const (
	aQuery      statementKind = iota
	aboutAQuery               // SHOW or EXPLAIN, which have no plan of their own
)

const (
	ownLoginHint = "Set query.user and query.password to a login that can only read, or use psql."
	psqlHint     = "To change something, use psql with the URL from `citibike-tui dsn postgres`."
)

// writesAnyway matches the functions with which any role can write WAL in a read-only transaction,
// and those that run a query given as text, which could call them.
var writesAnyway = regexp.MustCompile(`^(pg_logical_emit_message|lo_(creat|create|from_bytea|import)|query_to_xml.*|ts_stat|ts_rewrite)$`)

// admit refuses what is not a query, and under a privileged login whatever could act on the server.
// The server has accepted the text already, which also bounds its nesting.
func (s *session) admit(ctx context.Context, sql string) (statementKind, error) {
	tree, err := pgsql.Parse(sql)
	switch {
	case err != nil && s.screened:
		return 0, &Error{Message: "this statement cannot be screened, and queries here run as the configured user: " + err.Error(), Hint: ownLoginHint}
	case err != nil:
		return aQuery, nil // syntax that is newer than the parser
	case len(tree.Stmts) != 1:
		return 0, &Error{Message: "there is no statement to run", Hint: "Type a query, such as SELECT count(*) FROM stations."}
	}
	statement, kind := tree.Stmts[0].Stmt, aQuery
	if explain := statement.GetExplainStmt(); explain != nil {
		statement, kind = explain.Query, aboutAQuery
	}
	if statement.GetVariableShowStmt() != nil {
		return aboutAQuery, nil
	}
	used := namesIn(tree)
	if statement.GetSelectStmt() == nil || used.writes {
		return 0, &Error{Code: "25006", Message: "queries are read-only: only SELECT, VALUES, TABLE, EXPLAIN and SHOW run here", Hint: psqlHint}
	}
	if i := slices.IndexFunc(used.functions, writesAnyway.MatchString); i >= 0 {
		return 0, &Error{Code: "25006", Message: "queries are read-only, and the function " + used.functions[i] + " could write", Hint: psqlHint}
	}
	if s.screened {
		return kind, s.screen(ctx, used)
	}
	return kind, nil
}

// names is what a statement mentions. Only relations keep their schemas, and are quoted.
type names struct {
	functions, operators, relations []string
	writes                          bool
}

func namesIn(tree *pg.ParseResult) (used names) {
	pgsql.Walk(tree, func(node *pg.Node) bool {
		switch n := node.Node.(type) {
		case *pg.Node_FuncCall:
			used.functions = append(used.functions, last(n.FuncCall.Funcname))
		case *pg.Node_AIndirection: // (x).f is f(x)
			used.functions = append(used.functions, pgsql.Names(n.AIndirection.Indirection)...)
		case *pg.Node_ColumnRef: // and so is x.f
			if len(n.ColumnRef.Fields) > 1 {
				used.functions = append(used.functions, last(n.ColumnRef.Fields))
			}
		case *pg.Node_AExpr:
			used.operators = append(used.operators, last(n.AExpr.Name))
		case *pg.Node_SubLink:
			used.operators = append(used.operators, last(n.SubLink.OperName))
		case *pg.Node_RangeVar:
			name := []string{n.RangeVar.Schemaname, n.RangeVar.Relname}
			if name[0] == "" {
				name = name[1:]
			}
			used.relations = append(used.relations, db.PGIdent(name...))
		case *pg.Node_SelectStmt:
			used.writes = used.writes || n.SelectStmt.IntoClause != nil
		case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
			used.writes = true
		}
		return true
	})
	return used
}

func last(parts []*pg.Node) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1].GetString_().GetSval()
}

func (s *session) screen(ctx context.Context, used names) error {
	var unsafe string
	err := s.tx.QueryRow(ctx, screenSQL, used.functions, used.operators, used.relations).Scan(&unsafe)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return &Error{Code: "42501", Message: unsafe + " is refused, because queries here run under a login that could change or expose the server", Hint: ownLoginHint}
}
