package translate

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

// checkEquality refuses a type whose values ClickHouse would tell apart otherwise.
func checkEquality(e expr) {
	if o := e.opaque; o != nil && (o.Array || o.Kind != convert.Enum && o.Kind != convert.Bytea && o.Kind != convert.Time) {
		panic(refuse("comparing values of type %s", e.kind))
	}
}

// checkOrder refuses a type that ClickHouse would sort otherwise.
func (q *query) checkOrder(e expr) {
	switch {
	case e.opaque != nil, e.kind == uuid:
		panic(refuse("the order of type %s", e.kind))
	case e.kind == text && !q.catalog.bytewise:
		panic(refuse("the order of text in this database's collation"))
	}
}

func (q *query) compare(a expr, operator string, b expr) expr {
	a, b = promote(a, b)
	checkEquality(a)
	if operator != "=" && operator != "<>" {
		q.checkOrder(a)
	}
	switch {
	case a.isNull() || b.isNull():
		return nullOf(boolean)
	case a.kind.isFloat():
		return compareFloats(a, operator, b)
	case a.kind == numeric:
		both := aligned(a, b)
		a, b = both[0], both[1]
	}
	return infix(boolean, a, operator, b)
}

func (e expr) mayBeNaN() bool { return e.value == nil || strings.EqualFold(*e.value, "NaN") }

func isNaN(e expr) expr { return strict(boolean, fn("isNaN", e.sql), e) }

// compareFloats follows Postgres, where NaN equals itself and is above every number.
func compareFloats(a expr, operator string, b expr) expr {
	plain := infix(boolean, a, operator, b)
	switch operator {
	case "=", "<>":
		if !a.mayBeNaN() || !b.mayBeNaN() {
			return plain
		}
		// This is still one equality, so a join can use it as its key.
		return infix(boolean, floatBits(a), operator, floatBits(b))
	case "<", "<=":
		a, b = b, a
	}
	switch {
	case !a.mayBeNaN():
		return plain
	case !b.mayBeNaN():
		return joined("OR", plain, isNaN(a))
	case len(operator) == 1:
		return joined("OR", plain, joined("AND", isNaN(a), not(isNaN(b))))
	}
	return joined("OR", plain, joined("AND", isNaN(a), nullTest(b, false)))
}

func floatBits(e expr) expr {
	return e.with(fn("reinterpretAsUInt64", fn("if", isNaN(e).sql, "nan", e.operand()+" + 0")))
}

// asKey is the value by which rows are grouped. Adding zero makes one value of 0 and -0.
func asKey(e expr) expr {
	checkEquality(e)
	if e.kind == float8 && !e.isNull() {
		return infix(float8, e, "+", whole(0))
	}
	if e.kind == float4 && !e.isNull() {
		return e.with(fn("toFloat32", e.operand()+" + 0"))
	}
	return e
}

func (q *query) distinct(a, b expr) expr {
	differ := q.binary(a, "<>", b)
	if !differ.nullable {
		return differ
	}
	return expr{sql: fn("ifNull", differ.sql, fn("isNull", a.sql)+" <> "+fn("isNull", b.sql)), kind: boolean}
}

// elements reads the array of an ANY or an ALL, which is how postgres_fdw writes IN.
func (q *query) elements(node *pg.Node) []expr {
	typed := node.GetTypeCast()
	if list := node.GetAArrayExpr(); list != nil {
		return q.exprs(list.Elements)
	}
	written := typed.GetArg().GetAConst().GetSval()
	if written == nil {
		panic(refuse("ANY or ALL over an array that is not written out"))
	}
	var values []*string
	if err := pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(written.Sval), &values); err != nil {
		panic(unfit("array", written.Sval))
	}
	k, out := kindOf(typed.TypeName), make([]expr, len(values))
	for i, value := range values {
		if out[i] = nullOf(k); value != nil {
			out[i] = constant(k, *value)
		}
	}
	return out
}

// quantified spells out ANY and ALL, but for a plain IN, where ClickHouse agrees while no element is NULL.
func (q *query) quantified(e expr, operator string, elements []expr, some bool) expr {
	connective, membership, in := "AND", "<>", "NOT IN"
	if some {
		connective, membership, in = "OR", "=", "IN"
	}
	if len(elements) == 0 {
		return constant(boolean, map[bool]string{true: "false", false: "true"}[some])
	}
	var conditions, listed []expr
	for _, element := range elements {
		if operator == membership && element.value != nil && !e.isNull() && listable(e, element) {
			listed = append(listed, element)
		} else {
			conditions = append(conditions, q.binary(e, operator, element))
		}
	}
	if listed != nil {
		texts := make([]string, len(listed))
		for i, element := range listed {
			texts[i] = element.sql
		}
		conditions = slices.Insert(conditions, 0, infix(boolean, e, in, expr{sql: fn("", texts...)}))
	}
	return joined(connective, conditions...)
}

func listable(a, b expr) bool {
	if a.kind.isExact() {
		return b.kind.isExact() && a.bits == 0 && b.bits == 0
	}
	return a.kind == b.kind && (a.kind == text || a.kind == uuid || a.kind == date || a.kind.isMoment())
}
