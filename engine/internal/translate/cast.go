package translate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
)

// word is the type of a helper's field or zone: see package rewrite.
const word kind = "refcursor"

var kindByName = map[string]kind{
	"int2": smallint, "int4": integer, "int8": bigint, "numeric": numeric, "float4": float4, "float8": float8,
	"bool": boolean, "text": text, "varchar": text, "uuid": uuid, "date": date,
	"timestamp": timestamp, "timestamptz": timestamptz, "interval": interval, "refcursor": word,
}

func kindOf(name *pg.TypeName) kind {
	written := strings.Join(pgsql.Builtin(name.Names), ".")
	k, ok := kindByName[written]
	if !ok {
		panic(refuse("the type %s", written))
	}
	return k
}

func (q *query) typeCast(n *pg.TypeCast) expr {
	to := kindOf(n.TypeName)
	if n.TypeName.ArrayBounds != nil {
		panic(refuse("an array outside IN or ANY"))
	}
	if n.Arg.GetParamRef() != nil || isPlaceholder(n.Arg) {
		return q.param(int(n.Arg.GetParamRef().GetNumber()), to)
	}
	// postgres_fdw writes a number of any type as its bare text, and a constant's modifier is already applied.
	if c := n.Arg.GetAConst(); c != nil {
		if c.GetFval() != nil {
			return constant(to, c.GetFval().Fval)
		}
		return cast(literal(c), to)
	}
	e := cast(q.expr(n.Arg), to)
	switch modifiers := q.exprs(n.TypeName.Typmods); {
	case len(modifiers) == 0 || e.isNull():
		return e
	case to == numeric:
		precision, _ := modifiers[0].small()
		scale, _ := append(modifiers, whole(0))[1].small()
		e = rounded("round", e, scale)
		return e.below(precision-scale, overflowed)
	}
	panic(refuse("a cast to %s with a length or a precision", to))
}

func cast(e expr, to kind) expr {
	switch from := e.kind; {
	case from == to:
		return e
	case e.isNull():
		return nullOf(to)
	case from == unknown, e.value != nil && from.isExact() && (to.isFloat() || to == numeric):
		return constant(to, *e.value)
	case from.isNumber() && to.isInteger():
		return toInteger(e, to)
	case from.isInteger() && to == numeric:
		e.kind = numeric
		return e
	case from.isFloat() && to == numeric:
		return floatToNumeric(e)
	case from.isExact() && to.isFloat(), from == float4 && to == float8:
		sql := e.sql
		if e.bits > 0 { // ClickHouse would divide two floats, and round twice
			sql = fn("toString", sql)
		}
		return strict(to, fn(map[kind]string{float4: "toFloat32", float8: "toFloat64"}[to], sql), e)
	case from == float8 && to == float4:
		return strict(to, fn("toFloat32", e.sql), e)
	case from == boolean && to == integer:
		return sized(to, fn("toUInt8", e.sql), 1, e)
	case from == integer && to == boolean:
		return infix(to, e, "<>", whole(0))
	case from == timestamp && to == date:
		return strict(to, fn("toDate32", e.clock()), e)
	case from == date && to == timestamp:
		return strict(to, asTimestamp(e.sql), e)
	}
	panic(refuse("a cast from %s to %s", e.kind, to))
}

func toInteger(e expr, to kind) expr {
	switch {
	case e.kind.isFloat(): // both engines round a float's half to even
		return fit(sized(to, fn("round", e.sql), math.Inf(1), e))
	case e.bits > 0:
		e = rounded("round", e, 0)
		bits := 64
		if e.bound >= bigint.limit() {
			bits = 256
		}
		e = sized(to, fn(fmt.Sprint("toInt", bits), e.sql), e.bound, e)
	case e.kind.isInteger() && e.kind.limit() < to.limit():
		e.kind = to
		return e
	}
	e.kind, e.shown, e.quotient = to, "", nil
	return fit(e)
}

// fit raises an error, as Postgres does, for an integer that its type cannot hold.
func fit(e expr) expr {
	if e.bound < e.kind.limit() {
		return e
	}
	e = e.with(fn("accurateCast", e.sql, "'Int"+strconv.Itoa(integerBits[e.kind])+"'"))
	e.bound, e.signed = e.kind.limit(), true
	return e
}

// common is the type to which Postgres brings the branches of a CASE.
func common(values ...expr) kind {
	k := unknown
	for _, e := range values {
		switch {
		case e.kind == unknown || e.kind == k:
		case k == unknown, k == date && e.kind == timestamp:
			k = e.kind
		case k.isNumber() && e.kind.isNumber():
			k = numbers[max(slices.Index(numbers, k), slices.Index(numbers, e.kind))]
		case k != timestamp || e.kind != date:
			panic(refuse("a mix of %s and %s", k, e.kind))
		}
	}
	if k == unknown {
		return text
	}
	return k
}

// promote brings an operator's operands to one type. A real beside any other number is a double.
func promote(a, b expr) (expr, expr) {
	k := common(a, b)
	if k == float4 && a.kind != b.kind {
		k = float8
	}
	return cast(a, k), cast(b, k)
}
