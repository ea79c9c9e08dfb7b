package translate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
)

// muchLarger is how many times the rows of every other table make a table worth aggregating early.
const muchLarger = 10

// early aggregates the large table of a join by its join keys, before the join. Ten million trips
// then meet their stations' names as a few thousand routes, and on a cluster only those leave the
// shards. Whatever this cannot express is refused, and the plain translation stands.
type early struct {
	alias string
	// table is the large table's subquery, and inner translates expressions over its rows.
	table, inner *query
	// partials has its aggregates, by the names of their columns.
	partials map[string]expr
	joining  bool
}

// largest names the table to aggregate early, if there is one.
func (c *Catalog) largest(from *pg.Node) (alias string) {
	var sizes []uint64
	pgsql.Walk(from, func(node *pg.Node) bool {
		if n := node.GetRangeVar(); n != nil {
			if sizes = append(sizes, c.tables[n.Relname].rows); c.tables[n.Relname].rows == slices.Max(sizes) {
				alias = aliasOf(n)
			}
		}
		return true
	})
	slices.Sort(sizes)
	if n := len(sizes); n < 2 || sizes[n-1] <= muchLarger*sizes[n-2] {
		return ""
	}
	return alias
}

var errNotEarly = refuse("aggregating before the join")

// take makes the query that reads the large table group by each column that is read from outside.
// Only join keys and columns with few values qualify, since others would leave as many rows as before.
func (e *early) take(inner *query, t *table) {
	for name := range t.columns {
		if strings.HasPrefix(name, "partial_") {
			panic(errNotEarly)
		}
	}
	read := inner.scope[e.alias]
	e.table, e.inner = inner, inner.inner()
	e.inner.scope = inner.scope
	inner.scope = map[string]relation{e.alias: func(name string) expr {
		if partial, ok := e.partials[name]; ok {
			return partial
		}
		column := read(name)
		if !e.joining && column.kind != boolean && !strings.HasPrefix(t.columns[name].stored, "LowCardinality") {
			panic(errNotEarly)
		}
		if !slices.Contains(inner.group, column.sql) {
			inner.group = append(inner.group, column.sql)
		}
		return column
	}}
}

func (e *early) setJoining(joining bool) {
	if e != nil {
		e.joining = joining
	}
}

// check refuses a subquery without keys, which would give a row even for no input.
func (e *early) check() {
	if e.table == nil || e.table.group == nil {
		panic(errNotEarly)
	}
}

// keeps applies a condition before the aggregate, if it reads the large table alone.
func (e *early) keeps(condition *pg.Node) bool {
	alone := !slices.ContainsFunc(aliasesIn(condition), func(alias string) bool { return alias != e.alias })
	if alone {
		e.table.where = append(e.table.where, e.inner.conditions(condition)...)
	}
	return alone
}

var (
	// merges has the aggregate that combines the results of another.
	merges = map[string]string{"count": "sum", "countIf": "sum", "sum": "sum", "min": "min", "max": "max"}
	// An argument that can raise an error must not meet the rows that the join would have left out.
	mayFail = regexp.MustCompile(`accurateCast|throwIf|intDiv| [/%] `)
)

// collect writes one aggregate call, or the two stages of one.
func (q *query) collect(name, arg string) string {
	if q.early == nil {
		return fn(name, arg)
	}
	first, orNull := strings.CutSuffix(name, "OrNull")
	second, ok := merges[first]
	if !ok || mayFail.MatchString(arg) {
		panic(errNotEarly)
	}
	if orNull {
		second += "OrNull"
	}
	partial := expr{sql: fn(first, arg)}
	column := fmt.Sprint("partial_", len(q.early.partials)+1)
	for known, e := range q.early.partials {
		if e.sql == partial.sql {
			column = known
		}
	}
	q.early.partials[column] = partial
	return fn(second, q.scope[q.early.alias](column).sql)
}

// argument translates an aggregate's argument where the aggregate is computed.
func (q *query) argument(node *pg.Node) expr {
	if q.early != nil {
		return q.early.inner.expr(node)
	}
	return q.expr(node)
}
