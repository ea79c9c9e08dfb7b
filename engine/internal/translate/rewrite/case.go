package rewrite

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
)

// A CASE repeats its operands, so nesting would multiply the text without these limits.
const (
	mostOperands = 6
	largestTree  = 4 << 10
)

var (
	// repeatable functions may be called twice in place of once.
	repeatable = []string{
		"abs", "round", "trunc", "floor", "ceil", "length", "lower", "upper", "btrim", "ltrim", "rtrim",
		"left", "right", "substr", "substring", "replace",
	}
	// Outside HAVING, aggregates are shipped as they are, and Postgres applies a COALESCE to their results.
	aggregates = []string{"count", "sum", "avg", "min", "max"}
)

// spellAsCase replaces COALESCE and NULLIF, for which postgres_fdw has no words.
func (r *rewriter) spellAsCase(node *pg.Node, inHaving bool) {
	e, operands := node.GetAExpr(), node.GetCoalesceExpr().GetArgs()
	// Against a plain integer or text, NULLIF keeps the type of its first operand, as the CASE does.
	nullIf := e.GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF && (isText(e.Rexpr) || e.Rexpr.GetAConst().GetIval() != nil)
	if !nullIf && (len(operands) < 2 || len(operands) > mostOperands) {
		return
	}
	unrepeatable := func(n *pg.Node) bool {
		return isUnrepeatable(n) && (!inHaving || !slices.Contains(aggregates, builtin(n.GetFuncCall().GetFuncname())))
	}
	if proto.Size(node) > largestTree || !inHaving && !contains(node, isColumn) || contains(node, unrepeatable) {
		return
	}
	if nullIf {
		equal := pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, e.Name, e.Lexpr, e.Rexpr, -1)
		node.Node = caseOf([]*pg.Node{pg.MakeCaseWhenNode(equal, null(), -1)}, e.Lexpr)
		r.note("NULLIF became a CASE, which postgres_fdw can ship")
		return
	}
	// The first operand goes in the ELSE, which has the first say in the result's type.
	var arms, missing []*pg.Node
	for i, operand := range operands[1:] {
		// IS NULL would also hold for a row whose fields are all NULL.
		missing = append(missing, pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, []*pg.Node{pg.MakeStrNode("=")}, operands[i], null(), -1))
		condition := missing[0]
		if i > 0 {
			condition = pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, slices.Clone(missing), -1)
		}
		arms = slices.Insert(arms, 0, pg.MakeCaseWhenNode(condition, operand, -1))
	}
	node.Node = caseOf(arms, operands[0])
	r.note("COALESCE became a CASE, which postgres_fdw can ship")
}

func isUnrepeatable(node *pg.Node) bool {
	call := node.GetFuncCall()
	if call == nil {
		return node.GetSubLink() != nil || node.GetGroupingFunc() != nil
	}
	return pgsql.Names(call.Funcname)[0] != Schema && !slices.Contains(repeatable, builtin(call.Funcname))
}

func null() *pg.Node { return &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Isnull: true}}} }

func caseOf(arms []*pg.Node, otherwise *pg.Node) *pg.Node_CaseExpr {
	return &pg.Node_CaseExpr{CaseExpr: &pg.CaseExpr{Args: arms, Defresult: otherwise}}
}
