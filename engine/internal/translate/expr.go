package translate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/result"
)

// kind is a Postgres type, by the name that people know.
type kind string

// In ClickHouse, both timestamps are a DateTime64(6, 'UTC'), a date is a Date32, an interval is a
// count of microseconds, and a numeric is a Decimal or an integer.
const (
	smallint    kind = "smallint"
	integer     kind = "integer"
	bigint      kind = "bigint"
	numeric     kind = "numeric"
	float4      kind = "real"
	float8      kind = "double precision"
	boolean     kind = "boolean"
	text        kind = "text"
	uuid        kind = "uuid"
	date        kind = "date"
	timestamp   kind = "timestamp"
	timestamptz kind = "timestamptz"
	interval    kind = "interval"
	// unknown is a quoted constant or a NULL that takes its type from its neighbour.
	unknown kind = "unknown"
)

// numbers is in the order in which Postgres promotes them.
var numbers = []kind{smallint, integer, bigint, numeric, float4, float8}

func (k kind) isInteger() bool { return k == smallint || k == integer || k == bigint }
func (k kind) isExact() bool   { return k.isInteger() || k == numeric }
func (k kind) isFloat() bool   { return k == float4 || k == float8 }
func (k kind) isNumber() bool  { return slices.Contains(numbers, k) }
func (k kind) isMoment() bool  { return k == timestamp || k == timestamptz }

var integerBits = map[kind]int{smallint: 16, integer: 32, bigint: 64}

// limit is the size of an integer type's lowest value.
func (k kind) limit() float64 { return math.Ldexp(1, integerBits[k]-1) }

// expr is a translated expression, and what is known of its values.
type expr struct {
	sql  string
	kind kind
	// loose is true when sql needs parentheses to be an operand.
	loose    bool
	nullable bool
	// value is the text of a constant that is not NULL.
	value *string

	// bound is the greatest size of an exact number.
	bound float64
	// signed is true when ClickHouse's type is surely not UInt64, which shares no type with Int64.
	signed bool
	// bits is the width of a Decimal, or 64 for a column's that is no wider than 128, and 0 for an integer.
	bits, scale int
	// shown is ClickHouse SQL for how many decimals Postgres prints, where that is not scale.
	shown string
	// quotient holds the operands of a division of numerics.
	quotient *quotient
	// total is true for a count or a sum of small numbers, which stays far below its bound.
	total bool

	// span is a constant interval, whose months and days sql has lost.
	span *pgtype.Interval
	// zoned is a timestamp as the instant and the zone that it came from.
	zoned string
	// opaque is set for a type that is only carried.
	opaque *convert.Type
}

const null = "NULL"

func (e expr) isNull() bool { return e.sql == null }

// operand is the SQL in a form that binds tighter than any operator.
func (e expr) operand() string {
	if e.loose {
		return "(" + e.sql + ")"
	}
	return e.sql
}

// with is another value of the same type and size.
func (e expr) with(sql string) expr {
	e.sql, e.loose, e.value, e.quotient, e.span, e.zoned = sql, false, nil, nil, nil, ""
	return e
}

func fn(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }

// strict is a value that is NULL when one of its inputs is.
func strict(k kind, sql string, inputs ...expr) expr {
	return expr{sql: sql, kind: k, nullable: slices.ContainsFunc(inputs, func(e expr) bool { return e.nullable })}
}

func infix(k kind, a expr, operator string, b expr) expr {
	e := strict(k, a.operand()+" "+operator+" "+b.operand(), a, b)
	e.loose = true
	return e
}

// sized is an integer, or a numeric without decimals.
func sized(k kind, sql string, bound float64, inputs ...expr) expr {
	e := strict(k, sql, inputs...)
	e.bound = bound
	return e
}

// output gives the SQL that fetches the value, and how to print what comes back.
func (e expr) output() (string, result.Column) {
	switch {
	case e.opaque != nil:
		if e.opaque.Scale == freeColumnScale {
			return e.sql, result.Column{Kind: e.opaque.Kind, Scale: result.Fewest}
		}
		return e.sql, result.Column{Kind: e.opaque.Kind, Scale: e.opaque.Scale}
	case e.span != nil:
		panic(refuse("a constant interval as a result"))
	case e.kind != numeric || e.isNull():
		return e.sql, result.Column{Kind: printedAs[e.kind]}
	case e.quotient != nil && e.quotient.average:
		return fn("tuple", e.quotient.a.sql, e.quotient.b.sql), result.Column{Kind: result.Average}
	case e.shown == trimmed:
		return e.sql, result.Column{Kind: convert.Decimal, Scale: result.Fewest}
	}
	if n, err := strconv.Atoi(e.decimals()); err == nil {
		return e.sql, result.Column{Kind: convert.Decimal, Scale: n}
	}
	return fn("tuple", e.sql, e.shown), result.Column{Kind: convert.Decimal}
}

var printedAs = map[kind]convert.Kind{
	boolean: convert.Bool, timestamp: convert.Timestamp, timestamptz: convert.Timestamptz, interval: result.Interval,
}
