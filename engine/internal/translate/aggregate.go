package translate

import (
	"math"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// mostRows bounds a count, and with it a sum.
const mostRows = 1e12 - 1

var aggregates = map[string]bool{
	"count": true, "sum": true, "avg": true, "min": true, "max": true, "bool_and": true, "bool_or": true, "every": true,
}

func (q *query) aggregate(name string, n *pg.FuncCall) expr {
	if q.inAggregate || len(n.Args) > 1 || n.AggStar != (len(n.Args) == 0) || n.AggStar && name != "count" {
		panic(refuse("this use of %s", name))
	}
	q.statement.Shape.Aggregate, q.inAggregate = true, true
	defer func() { q.inAggregate = false }()
	if n.AggStar {
		if n.AggFilter != nil {
			return counted(q.collect("countIf", cast(q.argument(n.AggFilter), boolean).typed()))
		}
		return counted(q.collect("count", ""))
	}
	e := q.argument(n.Args[0])
	if e.opaque != nil && e.opaque.Array || e.span != nil {
		panic(noFunction(name, []expr{e}))
	}
	// An argument is not computed for the rows that FILTER leaves out, so it raises no error for them.
	if n.AggFilter != nil && !e.isNull() {
		shown := e.shown
		e = e.with(fn("if", q.argument(n.AggFilter).sql, e.sql, null))
		e.nullable, e.shown = true, shown
	}
	switch {
	case name == "count" && e.isNull():
		return counted(q.collect("countIf", "false"))
	case name == "count" && n.AggDistinct:
		return counted(q.collect("uniqExact", asKey(e).sql))
	case name == "count":
		return counted(q.collect("count", e.sql))
	case e.isNull():
		panic(refuse("%s of a constant NULL", name))
	case name == "sum" || name == "avg":
		return q.total(name, e, n.AggDistinct)
	case name == "min" || name == "bool_and" || name == "every":
		return q.extreme("min", e)
	}
	return q.extreme("max", e)
}

// typed is a condition that has a type in ClickHouse, as a bare NULL has not.
func (e expr) typed() string {
	if e.isNull() {
		return "false"
	}
	return e.sql
}

func counted(sql string) expr {
	e := sized(bigint, sql, mostRows)
	e.total = true
	return e
}

// over aggregates a value. Over no rows ClickHouse gives NULL only if the value could be NULL.
func (q *query) over(name string, e expr) expr {
	if !e.nullable && q.keys == nil {
		name, e.nullable = name+"OrNull", true
	}
	return e.with(q.collect(name, e.sql))
}

// varies reports whether Postgres prints a numeric with more decimals in one row than in another.
func (e expr) varies() bool {
	_, err := strconv.Atoi(e.decimals())
	return err != nil
}

func (q *query) total(name string, e expr, distinct bool) expr {
	sum, count := "sum", "count"
	if distinct {
		e, sum, count = asKey(e), "sumDistinct", "uniqExact"
	}
	switch {
	case e.kind == float4 && name == "sum", e.kind.isFloat() && distinct, !e.kind.isNumber(), distinct && e.varies():
		panic(noFunction(name, []expr{e}))
	case e.kind.isFloat():
		return q.over(name, cast(e, float8))
	}
	e = e.narrow()
	each, k := e.bound, numeric
	e.bound *= mostRows
	// A sum of integers outgrows Int64 only past 4 billion rows of the greatest size.
	if e.bits > 0 || each > integer.limit() {
		e = e.stored(max(e.bits, widthFor(e.digits()+e.scale)), e.scale)
	} else {
		e.bound = min(e.bound, math.Nextafter(bigint.limit(), 0))
	}
	if name == "sum" && (e.kind == smallint || e.kind == integer) {
		k = bigint
	}
	out := q.over(sum, e)
	out.kind, out.signed, out.total = k, false, each <= 1e10
	if k == bigint && out.bits > 0 {
		panic(noFunction(name, []expr{e}))
	}
	if e.varies() {
		out.shown = q.collect("max", fn("if", nullTest(e, true).sql, "0", e.decimals()))
	}
	if name == "sum" {
		return out
	}
	rows := e.sql
	if !e.nullable && !distinct {
		rows = ""
	}
	mean := divide(out, cast(counted(q.collect(count, rows)), numeric), each)
	mean.quotient.average = !out.varies() && out.decimals() == strconv.Itoa(out.scale)
	return mean
}

func (q *query) extreme(name string, e expr) expr {
	q.checkOrder(e)
	out := q.over(name, e)
	switch nan := isNaN(e).sql; {
	case e.kind.isFloat() && name == "max":
		out.sql = fn("if", q.collect("max", nan), constant(e.kind, "NaN").sql, out.sql)
	case e.kind.isFloat():
		out.sql = fn("ifNull", q.collect("min", fn("if", nan, null, e.sql)), out.sql)
	case e.kind == numeric && e.varies() && e.shown != trimmed:
		out.shown = q.collect(map[string]string{"min": "argMin", "max": "argMax"}[name], e.shown+", "+e.sql)
	}
	return out
}
