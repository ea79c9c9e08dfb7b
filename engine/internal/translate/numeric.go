package translate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

const (
	// maxDigits is what the widest Decimal holds.
	maxDigits = 76
	// A numeric whose size is not declared is given this room, and checked against it.
	freeDigits, freeScale = 20, 36
	freeBound             = 1e20 * (1 - 1e-15)
	// freeColumnScale is the scale at which the mirror stores such a numeric.
	freeColumnScale = 38
	// trimmed, as expr.shown, stands for as few decimals as the value needs.
	trimmed = "trimmed"
)

// digits counts those before the point.
func (e expr) digits() int { return len(strconv.FormatFloat(math.Floor(e.bound), 'f', 0, 64)) }

// decimals is SQL for how many decimals Postgres prints.
func (e expr) decimals() string {
	switch e.shown {
	case "":
		return strconv.Itoa(e.scale)
	case trimmed:
		return fn("toInt32", fn("length", fn("extract", fn("toString", e.sql), `'\\.(.*)'`)))
	}
	return e.shown
}

// combined applies a function to two counts of decimals, here if both are known.
func combined(a, b expr, name string, apply func(int, int) int) string {
	m, errA := strconv.Atoi(a.decimals())
	n, errB := strconv.Atoi(b.decimals())
	if errA == nil && errB == nil {
		return strconv.Itoa(apply(m, n))
	}
	return fn("toInt32", fn(name, a.decimals(), b.decimals()))
}

func mostDecimals(a, b expr) string {
	return combined(a, b, "greatest", func(m, n int) int { return max(m, n) })
}

// widthFor chooses a Decimal, whose arithmetic wraps around without a word when it is too narrow.
func widthFor(digits int) int {
	switch {
	case digits <= 38:
		return 128
	case digits <= maxDigits:
		return 256
	}
	panic(refuse("numeric arithmetic that could need more than %d digits", maxDigits))
}

func toDecimal(sql string, bits, scale int) string {
	return fn(fmt.Sprint("toDecimal", bits), sql, strconv.Itoa(scale))
}

// stored is the same number in a Decimal of the given width and scale.
func (e expr) stored(bits, scale int) expr {
	if e.isNull() || e.bits == bits && e.scale == scale {
		return e
	}
	value, sql := e.value, e.sql
	if value != nil {
		sql = db.CHLiteral(*value)
	}
	if e.shown == "" {
		e.shown = e.decimals()
	}
	e = e.with(toDecimal(sql, bits, scale))
	e.value, e.bits, e.scale = value, bits, scale
	return e
}

// aligned gives exact numbers one ClickHouse type, unless all are integers there.
func aligned(values ...expr) []expr {
	var digits, scale, bits int
	for _, e := range values {
		digits, scale, bits = max(digits, e.digits()), max(scale, e.scale), max(bits, e.bits)
	}
	out := make([]expr, len(values))
	for i, e := range values {
		if out[i] = e; bits > 0 {
			out[i] = e.stored(max(bits, widthFor(digits+scale)), scale)
		}
	}
	return out
}

// below raises the failure for a number with more than so many digits before the point.
func (e expr) below(digits int, f failure) expr {
	if e.bound < math.Pow10(digits) {
		return e
	}
	if digits < 0 {
		panic(refuse("a numeric with more decimals than digits"))
	}
	both := aligned(absolute(e), constant(numeric, "1"+strings.Repeat("0", digits)))
	e = e.with(fn("plus", e.sql, f.when(infix(boolean, both[0], ">=", both[1]).sql)))
	e.bound, e.signed = math.Pow10(digits)*(1-1e-15), false
	return e
}

// narrow leaves room for arithmetic on a column that is declared without a size.
func (e expr) narrow() expr {
	if e.scale == freeColumnScale {
		return e.below(freeDigits, tooManyDigits)
	}
	return e
}

func numericArithmetic(a expr, operator string, b expr) expr {
	bound, shown := boundOf(a, operator, b), mostDecimals(a, b)
	digits, scale := expr{bound: bound}.digits(), max(a.scale, b.scale)
	switch integers := a.bits == 0 && b.bits == 0; {
	case integers && operator == "%":
		a.kind, b.kind = bigint, bigint
		e := integerDivision(a, operator, b)
		e.kind, e.shown = numeric, shown
		return e
	case operator == "%":
		panic(refuse("the remainder of a numeric with decimals"))
	case operator == "*":
		scale, shown = a.scale+b.scale, combined(a, b, "plus", func(m, n int) int { return m + n })
		if !integers || bound >= bigint.limit() {
			bits := max(a.bits, b.bits, widthFor(max(digits, a.digits(), b.digits())+scale))
			a = a.stored(bits, a.scale)
		}
	case !integers || bound >= bigint.limit():
		bits := max(a.bits, b.bits, widthFor(digits+scale))
		a, b = a.stored(bits, scale), b.stored(bits, scale)
	}
	e := infix(numeric, a, operator, b)
	e.bound, e.bits, e.scale, e.shown = bound, a.bits, scale, shown
	e.total = a.total && b.value != nil || b.total && a.value != nil || a.total && b.total && operator != "*"
	return e
}

// rounded is round, trunc, floor or ceil of a numeric. ClickHouse rounds a Decimal's half away from zero too.
func rounded(name string, e expr, decimals int) expr {
	if e.isNull() {
		return e
	}
	if decimals < -18 || decimals > freeScale {
		panic(refuse("%s to %d decimals", name, decimals))
	}
	kept := max(decimals, 0)
	if e.quotient != nil && name == "round" {
		e = e.quotient.truncated(kept+1, e)
	}
	if decimals >= e.scale {
		e = e.with(e.operand())
	} else {
		e = e.narrow()
		e.bound += math.Pow10(-decimals)
		e = e.stored(max(e.bits, widthFor(e.digits()+e.scale)), e.scale)
		if decimals == 0 {
			e = e.with(fn(name, e.sql))
		} else {
			e = e.with(fn(name, e.sql, strconv.Itoa(decimals)))
		}
		if e.scale > kept+4 { // leave room for what follows
			e = e.stored(widthFor(e.digits()+kept), kept)
		}
	}
	e.shown = strconv.Itoa(kept)
	return e
}

// floatToNumeric keeps the 15 significant digits that Postgres does, or 6 of a real.
func floatToNumeric(e expr) expr {
	significant := map[kind]int{float4: 6, float8: 15}[e.kind]
	size := fn("abs", e.sql)
	fits := tooManyDigits.when(fmt.Sprintf("NOT (%s = 0 OR %[1]s BETWEEN 1e-20 AND 9e19)", size))
	exact := toDecimal(fn("toString", e.operand()+" + "+fits), 256, freeScale)
	decimals := fmt.Sprintf("toInt32(%d - floor(log10(greatest(toFloat64(%s), 1e-20))))", significant-1, size)
	out := sized(numeric, fn("round", exact, decimals), freeBound, e)
	out.bits, out.scale, out.shown = 256, freeScale, trimmed
	return out
}
