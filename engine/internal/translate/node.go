package translate

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/rewrite"
)

// expr translates one expression of the query.
func (q *query) expr(node *pg.Node) expr {
	for _, key := range q.keys {
		if !q.inAggregate && proto.Equal(key.node, node) {
			return key.value
		}
	}
	e := q.dispatch(node)
	checkLength(e.sql)
	checkLength(e.shown)
	return e
}

func (q *query) exprs(nodes []*pg.Node) []expr {
	out := make([]expr, len(nodes))
	for i, node := range nodes {
		out[i] = q.expr(node)
	}
	return out
}

func (q *query) dispatch(node *pg.Node) expr {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return q.column(pgsql.Names(n.ColumnRef.Fields))
	case *pg.Node_AConst:
		return literal(n.AConst)
	case *pg.Node_TypeCast:
		return q.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return q.operation(n.AExpr)
	case *pg.Node_BoolExpr:
		return logic(n.BoolExpr.Boolop, q.exprs(n.BoolExpr.Args))
	case *pg.Node_NullTest:
		return nullTest(q.expr(n.NullTest.Arg), n.NullTest.Nulltesttype == pg.NullTestType_IS_NULL)
	case *pg.Node_CaseExpr:
		return q.choice(n.CaseExpr)
	case *pg.Node_FuncCall:
		return q.call(n.FuncCall)
	case *pg.Node_SubLink:
		panic(refuse("a subquery"))
	case *pg.Node_AIndirection, *pg.Node_AArrayExpr:
		panic(refuse("an array or a subscript"))
	}
	panic(refuse("this kind of expression"))
}

func (q *query) operation(n *pg.A_Expr) expr {
	operator := strings.Join(pgsql.Builtin(n.Name), ".")
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP:
		if n.Lexpr == nil {
			return prefix(operator, q.expr(n.Rexpr))
		}
		return q.binary(q.expr(n.Lexpr), operator, q.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return q.distinct(q.expr(n.Lexpr), q.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return q.quantified(q.expr(n.Lexpr), operator, q.elements(n.Rexpr), n.Kind == pg.A_Expr_Kind_AEXPR_OP_ANY)
	}
	panic(refuse("the operator %s", operator))
}

func (q *query) binary(a expr, operator string, b expr) expr {
	if a.kind == unknown {
		a = cast(a, b.kind)
	}
	if b.kind == unknown {
		b = cast(b, a.kind)
	}
	switch operator {
	case "=", "<>", "<", "<=", ">", ">=":
		return q.compare(a, operator, b)
	case "+", "-", "*", "/", "%":
		if a.kind.isNumber() && b.kind.isNumber() {
			return arithmetic(a, operator, b)
		}
		return timeArithmetic(a, operator, b)
	case "~~", "!~~", "~~*", "!~~*", "||", "^@":
		if a.kind == text && b.kind == text {
			return q.textOperator(a, operator, b)
		}
	}
	panic(noOperator(a, operator, b))
}

func noOperator(a expr, operator string, b expr) *Refusal {
	return refuse("the operator %s %s %s", a.kind, operator, b.kind)
}

func logic(operator pg.BoolExprType, args []expr) expr {
	if operator == pg.BoolExprType_NOT_EXPR {
		return not(args[0])
	}
	if operator == pg.BoolExprType_AND_EXPR {
		return joined("AND", args...)
	}
	return joined("OR", args...)
}

func joined(word string, conditions ...expr) expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	parts := make([]string, len(conditions))
	for i, c := range conditions {
		parts[i] = c.operand()
	}
	e := strict(boolean, strings.Join(parts, " "+word+" "), conditions...)
	e.loose = true
	return e
}

func not(e expr) expr {
	if e.isNull() {
		return e
	}
	out := strict(boolean, "NOT ("+e.sql+")", e)
	out.loose = true
	return out
}

func nullTest(e expr, isNull bool) expr {
	switch {
	case e.opaque != nil && e.opaque.Array:
		flag := expr{sql: fn("tupleElement", e.sql, "2"), kind: boolean}
		if isNull {
			return flag
		}
		return not(flag)
	case e.opaque != nil && e.opaque.OID != 0:
		panic(refuse("IS NULL on type %s", e.kind)) // a composite value is NULL when all its fields are
	case isNull:
		return expr{sql: e.operand() + " IS NULL", kind: boolean, loose: true}
	}
	return expr{sql: e.operand() + " IS NOT NULL", kind: boolean, loose: true}
}

func (q *query) call(n *pg.FuncCall) expr {
	names := pgsql.Builtin(n.Funcname)
	name := strings.Join(names, ".")
	if n.Over != nil || n.FuncVariadic || n.AggWithinGroup || n.AggOrder != nil {
		panic(refuse("the function %s", name))
	}
	if aggregates[name] {
		return q.aggregate(name, n)
	}
	args := q.exprs(n.Args)
	var e expr
	var known bool
	switch {
	case len(args) == 0:
	case len(names) == 2 && names[0] == rewrite.Schema:
		name = names[1]
		e, known = q.helper(name, args)
	case name == "date_bin":
		e, known = dateBin(args)
	case args[0].kind == text:
		e, known = q.textFunction(name, args)
	case args[0].kind.isNumber():
		e, known = numberFunction(name, args)
	case name == "date" && args[0].kind == timestamp:
		e, known = cast(args[0], date), true
	}
	if !known {
		panic(noFunction(name, args))
	}
	return e
}

func noFunction(name string, args []expr) *Refusal {
	kinds := make([]string, len(args))
	for i, arg := range args {
		kinds[i] = string(arg.kind)
	}
	return refuse("the function %s", fn(name, kinds...))
}
