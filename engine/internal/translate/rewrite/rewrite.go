// Package rewrite puts a user's query in the form that postgres_fdw ships.
//
// It sees no types, so each change must keep the meaning for every type that the original accepts.
// The helpers are overloaded as the functions that they stand in for are, and assume a session in UTC.
package rewrite

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
)

// Schema holds the helpers. It is on no search path, so they never hide a built-in function.
const Schema = "ny_citibike_fn"

// Each operation is looked at with all those below it, so a longer query is left as it is.
const mostOperations = 1000

var helpersSQL = db.PG("translate/helpers.sql")

// Install makes the helper functions, as members of the postgres_fdw extension. It is idempotent.
func Install(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, helpersSQL); err != nil {
		return fmt.Errorf("install the functions of schema %s: %w", Schema, err)
	}
	return nil
}

// Query returns the query to run, and one note for each kind of change. A query that needs no
// change, or that does not parse, comes back as it is.
func Query(sql string) (rewritten string, notes []string) {
	tree, err := pgsql.Parse(sql)
	if err != nil {
		return sql, nil
	}
	var r rewriter
	for _, statement := range tree.Stmts {
		if explained := statement.Stmt.GetExplainStmt(); explained != nil {
			r.query(explained.Query)
		} else {
			r.query(statement.Stmt)
		}
	}
	if r.notes == nil {
		return sql, nil
	}
	if rewritten, err = pgsql.Deparse(tree); err != nil {
		return sql, nil
	}
	return rewritten, r.notes
}

type rewriter struct{ notes []string }

func (r *rewriter) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

func (r *rewriter) query(statement *pg.Node) {
	if statement.GetSelectStmt() == nil {
		return
	}
	var nodes []*pg.Node
	names, inHaving := map[*pg.ResTarget]string{}, map[*pg.Node]bool{}
	pgsql.Walk(statement, func(node *pg.Node) bool {
		if target := node.GetResTarget(); target != nil && target.Name == "" {
			names[target] = columnName(target.Val)
		}
		if having := node.GetSelectStmt().GetHavingClause(); having != nil {
			pgsql.Walk(having, func(inner *pg.Node) bool { inHaving[inner] = true; return true })
		}
		nodes = append(nodes, node)
		return node.GetRangeFunction() == nil // its function's name is also a table's and a column's
	})
	nodes = slices.DeleteFunc(nodes, func(n *pg.Node) bool {
		return n.GetAExpr() == nil && n.GetFuncCall() == nil && n.GetTypeCast() == nil && n.GetCoalesceExpr() == nil
	})
	if len(nodes) > mostOperations {
		return
	}
	for _, node := range slices.Backward(nodes) { // children first
		r.readClockOnce(node)
		r.callHelper(node)
		r.spellAsCase(node, inHaving[node])
	}
	for target, name := range names {
		if columnName(target.Val) != name {
			target.Name = name
		}
	}
}

// columnName is Postgres's name for a result column, as far as a rewrite can change it.
func columnName(node *pg.Node) string {
	name, _ := figureName(node)
	return name
}

func figureName(node *pg.Node) (name string, strong bool) {
	last := func(parts []*pg.Node) string { return pgsql.Names(parts)[len(parts)-1] }
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return last(n.ColumnRef.Fields), true
	case *pg.Node_FuncCall:
		return last(n.FuncCall.Funcname), true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_MinMaxExpr:
		return map[bool]string{true: "greatest", false: "least"}[n.MinMaxExpr.Op == pg.MinMaxOp_IS_GREATEST], true
	case *pg.Node_AIndirection:
		if name := last(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return figureName(n.AIndirection.Arg)
	case *pg.Node_CollateClause:
		return figureName(n.CollateClause.Arg)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_TypeCast:
		if name, strong := figureName(n.TypeCast.Arg); strong {
			return name, true
		}
		return last(n.TypeCast.TypeName.Names), false
	case *pg.Node_CaseExpr:
		if name, strong := figureName(n.CaseExpr.Defresult); strong {
			return name, true
		}
		return "case", false
	}
	return "?column?", false
}

// contains reports whether the node or one below it passes the test.
func contains(root *pg.Node, test func(*pg.Node) bool) (found bool) {
	pgsql.Walk(root, func(node *pg.Node) bool {
		found = found || test(node)
		return !found
	})
	return found
}

func isColumn(node *pg.Node) bool { return node.GetColumnRef() != nil }

// builtin is the name of a function, an operator or a type that is in no schema but Postgres's own.
func builtin(parts []*pg.Node) string {
	if names := pgsql.Builtin(parts); len(names) == 1 {
		return names[0]
	}
	return ""
}

func castTo(node *pg.Node, typeName string) bool {
	to := node.GetTypeCast().GetTypeName()
	return builtin(to.GetNames()) == typeName && to.ArrayBounds == nil
}
