package translate

import (
	"math"
	"strconv"
)

// roomyScale is enough decimals for any quotient above 1e-12.
const roomyScale = 28

// quotient is a division of numerics. Postgres gives it at least 16 significant digits, and so a
// number of decimals that varies from row to row. The two commonest uses need not work that out.
type quotient struct {
	a, b expr
	// average is true for a sum over its count, which can be fetched as a pair and divided on arrival.
	average bool
}

// divide gives what Postgres does, to the last digit. The caller may know a bound for the result.
func divide(a, b expr, bound float64) expr {
	q := &quotient{a: a, b: b}
	if b.value != nil && b.bound > 0 {
		bound = min(bound, a.bound/b.bound)
	}
	bound = min(bound, a.bound*math.Pow10(b.scale))
	needed := max(20+4*((a.scale+3)/4+(b.digits()-1)/4), a.scale, b.scale)
	scale := min(needed, max(roomyScale, a.scale, b.scale))
	decimals := fn("pg_decimals", lead(a), lead(b), mostDecimals(a, b))
	e := q.at(scale + 1)
	rounding := decimals
	if scale < needed {
		rounding += " + " + tooManyDigits.when(a.operand()+" <> 0 AND "+decimals+" > "+strconv.Itoa(scale))
	}
	e = e.with(fn("round", e.sql, rounding))
	e.bound, e.shown, e.quotient = bound, decimals, q
	return e
}

// lead is the place and the value of a number's first digit in base 10000.
func lead(e expr) string {
	decimals := strconv.Itoa((e.scale + 3) / 4 * 4)
	digits := fn("toString", fn("abs", e.sql))
	if e.scale > 0 {
		digits = fn("replaceOne", fn("toDecimalString", fn("abs", e.sql), decimals), "'.'", "''")
	}
	return fn("pg_lead", fn("trim", "LEADING '0' FROM "+digits), decimals)
}

// at divides to a fixed scale, and cuts off the rest.
func (q *quotient) at(scale int) expr {
	scale = max(scale, q.a.scale, q.b.scale)
	bits := max(q.a.bits, q.b.bits, widthFor(q.a.digits()+scale+q.b.scale))
	b := q.b
	if q.average { // its count is 0 only where its sum is NULL
		b = b.with(fn("greatest", b.sql, "1"))
	} else {
		b = divisor(q.a, b)
	}
	e := infix(numeric, q.a.stored(bits, scale), "/", b)
	e.bits, e.scale = bits, scale
	return e
}

// truncated is the quotient to one more decimal than a round will keep, which then rounds as the
// true quotient does. Postgres rounds twice, but the first time only its 16th digit or a later one.
// So this is the same while the answer has far fewer digits, and exact is kept otherwise.
func (q *quotient) truncated(scale int, exact expr) expr {
	const mostShown, mostDigits = 7, 12
	if scale > mostShown || exact.digits() > mostDigits && !q.a.total {
		return exact
	}
	e := q.at(scale)
	if inner := q.a.quotient; inner != nil && inner.average && q.b.value != nil && q.b.bound > 0 {
		e = (&quotient{a: inner.at(scale + q.b.scale), b: q.b}).at(scale)
	}
	e.bound = exact.bound
	return e
}
