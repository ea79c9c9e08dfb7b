package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// choice is CASE. ClickHouse too takes a NULL condition for false, and skips the branches not taken.
func (q *query) choice(n *pg.CaseExpr) expr {
	var conditions, values []expr
	for _, arm := range n.Args {
		condition := q.expr(arm.GetCaseWhen().Expr)
		if n.Arg != nil {
			condition = q.binary(q.expr(n.Arg), "=", condition)
		}
		conditions, values = append(conditions, condition), append(values, q.expr(arm.GetCaseWhen().Result))
	}
	values = append(values, nullOf(unknown))
	if n.Defresult != nil {
		values[len(values)-1] = q.expr(n.Defresult)
	}
	return choose(conditions, values)
}

// choose takes the value of the first condition that holds, or else the last value.
func choose(conditions, values []expr) expr {
	k := common(values...)
	for i, value := range values {
		if value.opaque != nil || value.span != nil {
			panic(refuse("a CASE that gives type %s", value.kind))
		}
		values[i] = cast(value, k)
	}
	if !slices.ContainsFunc(values, func(e expr) bool { return !e.isNull() }) {
		return nullOf(k)
	}
	branches := func(of func(int) string) string {
		var args []string
		for i, condition := range conditions {
			args = append(args, condition.sql, of(i))
		}
		if len(conditions) > 1 {
			return fn("multiIf", append(args, of(len(conditions)))...)
		}
		return fn("if", append(args, of(1))...)
	}
	e := strict(k, "", values...)
	if k.isExact() {
		var decimals []string
		for _, value := range values {
			if !value.isNull() {
				decimals = append(decimals, value.decimals())
			}
		}
		e.shown = decimals[0]
		if len(slices.Compact(decimals)) > 1 {
			e.shown = branches(func(i int) string { return values[i].decimals() })
		} else if slices.ContainsFunc(values, func(e expr) bool { return e.shown == trimmed }) {
			e.shown = trimmed
		}
		values = aligned(values...)
		for i, value := range values {
			e.bound, e.bits, e.scale = max(e.bound, value.bound), max(e.bits, value.bits), max(e.scale, value.scale)
			if value.bits == 0 {
				values[i] = value.int64()
			}
		}
		e.signed = true
	}
	e.sql = branches(func(i int) string { return values[i].sql })
	return e
}
