package rewrite

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

var (
	clocks = []string{"now", "transaction_timestamp", "statement_timestamp"}
	// steady functions give one value throughout a statement when their arguments do.
	steady = []string{"date_trunc", "timezone", "extract", "date_part", "date", "date_bin", "make_interval", "to_timestamp"}

	comparisons = []string{"=", "<>", "<", "<=", ">", ">=", "BETWEEN", "NOT BETWEEN"}
)

// readClockOnce turns an operand such as now() - interval '1 hour' into a subquery. Postgres then
// computes it first, and sends ClickHouse the value.
func (r *rewriter) readClockOnce(node *pg.Node) {
	e := node.GetAExpr()
	if e == nil || e.Lexpr == nil || e.Kind != pg.A_Expr_Kind_AEXPR_OP && e.Rexpr.GetList() == nil {
		return
	}
	operands := append([]*pg.Node{e.Lexpr}, e.Rexpr.GetList().GetItems()...)
	if e.Rexpr.GetList() == nil {
		operands = append(operands, e.Rexpr)
	}
	if !slices.ContainsFunc(operands, func(n *pg.Node) bool { return contains(n, isColumn) }) {
		return
	}
	// Comparing a timestamptz column with a date depends on the time zone, and so is not shipped.
	widen := slices.Contains(comparisons, builtin(e.Name)) && slices.ContainsFunc(operands, isColumn)
	for _, operand := range operands {
		zoneless := widen && isZoneless(operand)
		if !isSteady(operand) || !contains(operand, isClock) && !zoneless {
			continue
		}
		value := &pg.Node{Node: operand.Node}
		if zoneless {
			value = &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{
				Arg: value, TypeName: &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode("timestamptz")}, Typemod: -1},
			}}}
		}
		inner := &pg.SelectStmt{
			TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(value, -1)},
			Op:         pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
		}
		operand.Node = &pg.Node_SubLink{SubLink: &pg.SubLink{
			SubLinkType: pg.SubLinkType_EXPR_SUBLINK, Subselect: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: inner}},
		}}
		r.note("a time such as now() became a subquery, whose value postgres_fdw can ship")
	}
}

func isClock(node *pg.Node) bool {
	switch node.GetSqlvalueFunction().GetOp() {
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE, pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP, pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:
		return true
	}
	return slices.Contains(clocks, builtin(node.GetFuncCall().GetFuncname()))
}

func isSteady(root *pg.Node) bool {
	return !contains(root, func(node *pg.Node) bool {
		switch n := node.Node.(type) {
		case *pg.Node_AConst, *pg.Node_TypeCast, *pg.Node_AExpr, *pg.Node_String_, *pg.Node_NamedArgExpr:
			return false
		case *pg.Node_FuncCall:
			return !isClock(node) && !slices.Contains(steady, builtin(n.FuncCall.Funcname))
		}
		return !isClock(node)
	})
}

// isZoneless knows today's date, and a date or a timestamp some way from it. A date that is written
// out is left alone, since its column may be a date too.
func isZoneless(node *pg.Node) bool {
	if e := node.GetAExpr(); e.GetKind() == pg.A_Expr_Kind_AEXPR_OP && (builtin(e.Name) == "+" || builtin(e.Name) == "-") {
		return isZoneless(e.Lexpr) && (e.Rexpr.GetAConst().GetIval() != nil || castTo(e.Rexpr, "interval"))
	}
	return node.GetSqlvalueFunction().GetOp() == pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE || castTo(node, "date") && contains(node, isClock)
}
