package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
)

// relation gives a column by its name.
type relation func(name string) expr

// source is a part of a FROM clause.
type source struct {
	scope map[string]relation
	write func() string
}

// derived is a subquery that fetches only the columns that are asked of it. ClickHouse cannot nest
// joins, and a table must lose its deleted rows before it is joined, not after.
type derived struct {
	alias   string
	outputs []string
}

// export makes an expression of the subquery one of its columns.
func (d *derived) export(e expr, name string) expr {
	if e.kind == numeric && e.varies() && e.shown != trimmed {
		panic(refuse("a computed numeric in a subquery"))
	}
	output := e.sql
	if output != ident(name) {
		output += " AS " + ident(name)
	}
	if !slices.Contains(d.outputs, output) {
		d.outputs = append(d.outputs, output)
	}
	return e.with(d.alias + "." + ident(name))
}

func (d *derived) write(inner *query) string {
	return "(" + inner.write(d.outputs, " ") + ") AS " + d.alias
}

func (q *query) inner() *query { return &query{catalog: q.catalog, statement: q.statement} }

func (q *query) readFrom(node *pg.Node) {
	if n := node.GetRangeVar(); n != nil {
		q.readTable(n)
		return
	}
	s := q.source(node)
	q.scope, q.from = s.scope, s.write
}

func aliasOf(n *pg.RangeVar) string {
	if n.Alias != nil {
		return n.Alias.Aliasname
	}
	return n.Relname
}

func (q *query) readTable(n *pg.RangeVar) {
	t := q.catalog.tables[n.Relname]
	if t == nil {
		panic(refuse("the table %s, which ClickHouse does not have,", n.Relname))
	}
	q.statement.Shape.Tables = append(q.statement.Shape.Tables, n.Relname)
	q.scope = map[string]relation{aliasOf(n): func(name string) expr {
		c, ok := t.columns[name]
		if !ok {
			panic(refuse("the column %s.%s, which ClickHouse does not have,", n.Relname, name))
		}
		return c.read(name)
	}}
	q.from = func() string {
		if t.final {
			return t.from + " FINAL"
		}
		return t.from
	}
	if t.live != "" {
		q.where = []string{t.live}
	}
}

func (q *query) column(names []string) expr {
	if len(names) == 1 && len(q.scope) == 1 {
		names = append(slices.Collect(maps.Keys(q.scope)), names[0])
	}
	if len(names) != 2 || names[1] == "" || q.scope[names[0]] == nil {
		panic(refuse("a whole row as a value"))
	}
	return q.scope[names[0]](names[1])
}

func (q *query) source(node *pg.Node) source {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		inner, alias := q.inner(), aliasOf(n.RangeVar)
		inner.readTable(n.RangeVar)
		if q.early != nil && q.early.alias == alias {
			q.early.take(inner, q.catalog.tables[n.RangeVar.Relname])
		}
		return inner.derive(ident(alias), func(_, name string, e expr) string {
			if e.sql == ident(name) || e.kind == "" {
				return name
			}
			return name + "_value" // an alias would stand for the column in its own definition
		})
	case *pg.Node_RangeSubselect:
		return q.subselect(n.RangeSubselect)
	case *pg.Node_JoinExpr:
		return q.join(n.JoinExpr)
	}
	panic(refuse("this form of FROM"))
}

// derive makes the query's relations readable from outside it.
func (q *query) derive(alias string, rename func(alias, name string, e expr) string) source {
	d := &derived{alias: alias}
	s := source{scope: map[string]relation{}, write: func() string { return d.write(q) }}
	for inside, column := range q.scope {
		s.scope[inside] = func(name string) expr {
			e := column(name)
			return d.export(e, rename(inside, name, e))
		}
	}
	return s
}

// subselect is how postgres_fdw writes a filtered side of a full join.
func (q *query) subselect(n *pg.RangeSubselect) source {
	alias, names := n.Alias.GetAliasname(), pgsql.Names(n.Alias.GetColnames())
	inner := q.inner().read(n.Subquery.GetSelectStmt())
	if n.Lateral || len(names) > len(inner.targets) {
		panic(refuse("this form of subquery"))
	}
	d := &derived{alias: ident(alias)}
	column := func(name string) expr {
		i := slices.Index(names, name)
		if i < 0 {
			panic(refuse("this form of subquery"))
		}
		return d.export(inner.targets[i], alias+"_"+name)
	}
	return source{scope: map[string]relation{alias: column}, write: func() string { return d.write(inner) }}
}

var joinWords = map[pg.JoinType]string{
	pg.JoinType_JOIN_INNER: "INNER", pg.JoinType_JOIN_LEFT: "LEFT", pg.JoinType_JOIN_RIGHT: "RIGHT", pg.JoinType_JOIN_FULL: "FULL",
}

func (q *query) join(n *pg.JoinExpr) source {
	word := joinWords[n.Jointype]
	if word == "" || n.Quals == nil || n.Alias != nil {
		panic(refuse("this form of join"))
	}
	left, right := q.source(n.Larg), q.source(n.Rarg)
	if n.Rarg.GetJoinExpr() != nil {
		inner := q.inner()
		inner.scope, inner.from = right.scope, right.write
		alias := fmt.Sprintf("j%d_%d", len(q.statement.Shape.Tables), len(right.scope))
		right = inner.derive(alias, func(alias, name string, _ expr) string { return alias + "_" + name })
	}
	on := q.inner()
	on.scope = merged(left.scope, right.scope)
	var conditions []string
	var keyed bool
	for _, condition := range conjuncts(n.Quals) {
		key := isKey(condition, left.scope, right.scope)
		q.early.setJoining(key)
		conditions, keyed = append(conditions, on.conditions(condition)...), keyed || key
		q.early.setJoining(false)
	}
	if word != "INNER" && !keyed {
		panic(refuse("an outer join without an equality between its sides"))
	}
	if word == "LEFT" || word == "FULL" {
		right.scope = q.optional(right.scope)
	}
	if word == "RIGHT" || word == "FULL" {
		left.scope = q.optional(left.scope)
	}
	return source{scope: merged(left.scope, right.scope), write: func() string {
		return left.write() + "\n" + word + " JOIN " + right.write() + " ON " + strings.Join(conditions, " AND ")
	}}
}

// isKey reports whether a condition is an equality with one side of the join on each of its own.
func isKey(condition *pg.Node, left, right map[string]relation) bool {
	n := condition.GetAExpr()
	if n.GetKind() != pg.A_Expr_Kind_AEXPR_OP || n.Lexpr == nil || !slices.Equal(pgsql.Builtin(n.Name), []string{"="}) {
		return false
	}
	within := func(node *pg.Node, side map[string]relation) bool {
		aliases := aliasesIn(node)
		return aliases != nil && !slices.ContainsFunc(aliases, func(alias string) bool { return side[alias] == nil })
	}
	return within(n.Lexpr, left) && within(n.Rexpr, right) || within(n.Lexpr, right) && within(n.Rexpr, left)
}

// aliasesIn lists the relations whose columns an expression reads.
func aliasesIn(root *pg.Node) (aliases []string) {
	pgsql.Walk(root, func(node *pg.Node) bool {
		if column := node.GetColumnRef(); column != nil {
			aliases = append(aliases, pgsql.Names(column.Fields)[0])
		}
		return true
	})
	return aliases
}

func merged(a, b map[string]relation) map[string]relation {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// optional is the side of an outer join that may find no row.
func (q *query) optional(scope map[string]relation) map[string]relation {
	if q.early != nil && scope[q.early.alias] != nil {
		panic(errNotEarly)
	}
	out := map[string]relation{}
	for alias, column := range scope {
		out[alias] = func(name string) expr {
			e := column(name)
			if e.opaque != nil && e.opaque.Array {
				panic(refuse("an array on the optional side of an outer join"))
			}
			e.nullable = true
			return e
		}
	}
	return out
}
