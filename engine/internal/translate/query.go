package translate

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// query is one SELECT as it is being translated.
type query struct {
	catalog   *Catalog
	statement *Statement
	// scope has the relations whose columns can be named, by alias.
	scope map[string]relation
	from  func() string
	// keys is nil without a GROUP BY.
	keys        []groupKey
	inAggregate bool
	early       *early

	targets                       []expr
	where, group, having, orderBy []string
	limit                         string
}

func (q *query) read(n *pg.SelectStmt) *query {
	if n.Op != pg.SetOperation_SETOP_NONE || n.WithClause != nil || n.DistinctClause != nil || n.WindowClause != nil ||
		n.IntoClause != nil || n.GroupDistinct || n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES || len(n.FromClause) != 1 {
		panic(refuse("this form of SELECT"))
	}
	if n.LockingClause != nil {
		panic(refuse("locking rows"))
	}
	shape := &q.statement.Shape
	q.readFrom(n.FromClause[0])
	if q.early != nil {
		q.early.check()
	}
	if n.WhereClause != nil {
		shape.Filtered = true
		for _, condition := range conjuncts(n.WhereClause) {
			if q.early == nil || !q.early.keeps(condition) {
				q.where = append(q.where, q.conditions(condition)...)
			}
		}
	}
	if n.GroupClause != nil {
		q.readGroups(n)
		shape.Aggregate, shape.Grouped = true, true
	}
	for _, target := range n.TargetList {
		q.targets = append(q.targets, q.expr(target.GetResTarget().Val))
	}
	if n.HavingClause != nil {
		q.having = q.conditions(n.HavingClause)
	}
	for _, by := range n.SortClause {
		q.readOrder(by.GetSortBy())
		shape.Ordered = true
	}
	if n.LimitCount != nil || n.LimitOffset != nil {
		q.limit, shape.Limit = q.rowCount("LIMIT ", n.LimitCount)+q.rowCount(" OFFSET ", n.LimitOffset), true
	}
	return q
}

func conjuncts(node *pg.Node) []*pg.Node {
	if and := node.GetBoolExpr(); and.GetBoolop() == pg.BoolExprType_AND_EXPR {
		var all []*pg.Node
		for _, arg := range and.Args {
			all = append(all, conjuncts(arg)...)
		}
		return all
	}
	return []*pg.Node{node}
}

// conditions gives the parts of a condition, to be joined by AND.
func (q *query) conditions(node *pg.Node) []string {
	var parts []string
	for _, part := range conjuncts(node) {
		e := q.expr(part)
		if e.kind != boolean {
			panic(refuse("a condition of type %s", e.kind))
		}
		if e.loose && strings.Contains(e.sql, " OR ") {
			e = e.with(e.operand())
		}
		parts = append(parts, e.typed())
	}
	return parts
}

// groupKey is a grouped expression, and what stands for it outside the aggregates.
type groupKey struct {
	node  *pg.Node
	value expr
}

// forgetPositions makes two trees equal when their text is.
func forgetPositions(m protoreflect.Message) {
	_ = protorange.Range(m, func(path protopath.Values) error { // it returns no error
		if inner, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if location := inner.Descriptor().Fields().ByName("location"); location != nil {
				inner.Clear(location)
			}
		}
		return nil
	})
}

func (q *query) readGroups(n *pg.SelectStmt) {
	forgetPositions(n.ProtoReflect())
	keys := []groupKey{}
	for _, node := range n.GroupClause {
		if position := int(node.GetAConst().GetIval().GetIval()); position >= 1 && position <= len(n.TargetList) {
			node = n.TargetList[position-1].GetResTarget().Val
		}
		e := q.expr(node)
		if e.value != nil || e.isNull() { // a bare number would be taken for a position
			q.group = append(q.group, "''")
			continue
		}
		key := asKey(e)
		key = key.with(key.operand()) // what it was made from is out of reach now
		if key.kind == numeric && key.varies() && key.shown != trimmed {
			key.shown = q.collect("any", key.shown)
		}
		keys, q.group = append(keys, groupKey{node, key}), append(q.group, key.sql)
	}
	q.keys = keys
}

func (q *query) readOrder(by *pg.SortBy) {
	if by.SortbyDir == pg.SortByDir_SORTBY_USING || by.Node.GetAConst().GetIval() != nil {
		panic(refuse("this form of ORDER BY"))
	}
	e := q.expr(by.Node)
	q.checkOrder(e)
	if e.value != nil || e.isNull() {
		return
	}
	descending := by.SortbyDir == pg.SortByDir_SORTBY_DESC
	nullsFirst := by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST || by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_DEFAULT && descending
	var direction string
	if descending {
		direction = " DESC"
	}
	if nullsFirst && (e.nullable || e.kind.isFloat()) {
		direction += " NULLS FIRST"
	}
	if e.kind.isFloat() && nullsFirst != descending { // ClickHouse puts NaN beside NULL
		q.orderBy = append(q.orderBy, isNaN(e).sql+direction)
	}
	q.orderBy = append(q.orderBy, e.sql+direction)
}

func (q *query) rowCount(keyword string, node *pg.Node) string {
	if node == nil {
		return ""
	}
	e := q.expr(node)
	if n, ok := e.small(); ok && n >= 0 {
		return keyword + *e.value
	}
	if !e.isNull() {
		panic(refuse("a LIMIT or an OFFSET that is not a plain count"))
	}
	return ""
}

// write comes last, when it is known which columns are read.
func (q *query) write(outputs []string, gap string) string {
	var clauses []string
	add := func(keyword string, parts []string, separator string) {
		if len(parts) > 0 {
			clauses = append(clauses, keyword+" "+strings.Join(parts, separator))
		}
	}
	if len(outputs) == 0 {
		outputs = []string{"1"}
	}
	add("SELECT", outputs, ", ")
	add("FROM", []string{q.from()}, "")
	add("WHERE", q.where, " AND ")
	add("GROUP BY", q.group, ", ")
	add("HAVING", q.having, " AND ")
	add("ORDER BY", q.orderBy, ", ")
	if q.limit != "" {
		clauses = append(clauses, strings.TrimSpace(q.limit))
	}
	return strings.Join(clauses, gap)
}
