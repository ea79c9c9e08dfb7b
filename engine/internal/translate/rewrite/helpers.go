package rewrite

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// zoneFields exist only for a timestamptz, which the helpers read as a timestamp in UTC.
var zoneFields = []string{"timezone", "timezone_h", "timezone_hour", "timezone_m", "timezone_minute"}

// callHelper replaces a date function, a cast to date or an added interval that takes a column.
func (r *rewriter) callHelper(node *pg.Node) {
	name, what, args := helperFor(node)
	if name == "" || !slices.ContainsFunc(args, readsRows) {
		return
	}
	node.Node = pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode(Schema), pg.MakeStrNode(name)}, args, -1).Node
	node.GetFuncCall().Funcformat = pg.CoercionForm_COERCE_EXPLICIT_CALL
	r.note("%s became %s.%s(), which postgres_fdw can ship", what, Schema, name)
}

func readsRows(node *pg.Node) bool {
	return contains(node, isColumn) && !contains(node, func(n *pg.Node) bool { return n.GetSubLink() != nil })
}

func helperFor(node *pg.Node) (name, what string, args []*pg.Node) {
	if castTo(node, "date") {
		return "date", "::date", []*pg.Node{node.GetTypeCast().Arg}
	}
	if e := node.GetAExpr(); e.GetKind() == pg.A_Expr_Kind_AEXPR_OP && e.Lexpr != nil && castTo(e.Rexpr, "interval") && isText(e.Rexpr.GetTypeCast().Arg) {
		switch builtin(e.Name) {
		case "+":
			return "shift", "adding an interval", []*pg.Node{e.Lexpr, e.Rexpr}
		case "-":
			return "shift", "subtracting an interval", []*pg.Node{e.Lexpr, pg.MakeAExprNode(e.Kind, e.Name, nil, e.Rexpr, -1)}
		}
	}
	call := node.GetFuncCall()
	if call == nil || call.Over != nil || call.AggFilter != nil || call.AggOrder != nil || call.AggDistinct || call.FuncVariadic {
		return "", "", nil
	}
	name, args = builtin(call.Funcname), call.Args
	switch {
	case name == "date" && len(args) == 1:
		return name, name, args
	case len(args) < 2 || !isText(args[0]) || slices.Contains(zoneFields, strings.ToLower(args[0].GetAConst().GetSval().Sval)):
	case name == "timezone" && len(args) == 2:
		return name, "AT TIME ZONE", args
	case len(args) == 2 && (name == "extract" || name == "date_part" || name == "date_trunc"),
		len(args) == 3 && name == "date_trunc" && isText(args[2]):
		return name, name, args
	}
	return "", "", nil
}

func isText(node *pg.Node) bool { return node.GetAConst().GetSval() != nil }
