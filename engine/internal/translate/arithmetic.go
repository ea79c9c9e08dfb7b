package translate

import "math"

func arithmetic(a expr, operator string, b expr) expr {
	a, b = promote(a, b)
	switch {
	case a.isNull() || b.isNull():
		return nullOf(a.kind)
	case a.kind.isFloat():
		return floatArithmetic(a, operator, b)
	case a.kind == numeric && operator == "/":
		return divide(a.narrow(), b.narrow(), math.Inf(1))
	case a.kind == numeric:
		return numericArithmetic(a.narrow(), operator, b.narrow())
	case operator == "/" || operator == "%":
		return integerDivision(a, operator, b)
	}
	bound := boundOf(a, operator, b)
	if bound >= bigint.limit() {
		a = a.with(fn("toInt128", a.sql))
	}
	e := infix(a.kind, a, operator, b)
	e.bound = bound
	return fit(e)
}

func boundOf(a expr, operator string, b expr) float64 {
	if operator == "*" {
		return a.bound * b.bound
	}
	return a.bound + b.bound
}

// int64 gives an integer a type that mixes with every other that the translator uses.
func (e expr) int64() expr {
	if !e.signed {
		e = e.with(fn("toInt64", e.sql))
		e.signed = true
	}
	return e
}

// integerDivision widens both sides, since ClickHouse divides mixed types in one that fits only one of them.
func integerDivision(a expr, operator string, b expr) expr {
	a.signed = false
	a = a.int64()
	if b.value == nil {
		b.signed = false
		b = b.int64()
	}
	b = divisor(a, b)
	if operator == "%" {
		e := infix(a.kind, a, "%", b)
		e.bound = min(a.bound, b.bound)
		return e
	}
	e := sized(a.kind, fn("intDiv", a.sql, b.sql), a.bound, a, b)
	if n, ok := b.small(); ok && n > 0 {
		e.bound /= float64(n)
		return e
	}
	return fit(e)
}

// divisor is NULL where the dividend is, since ClickHouse would raise an error for NULL / 0.
func divisor(a, b expr) expr {
	if b.value != nil && b.bound > 0 {
		return b
	}
	if b.value != nil { // an error only once a row is divided
		b = b.with(fn("materialize", b.sql))
	}
	if a.nullable {
		b = b.with(fn("if", nullTest(a, true).sql, null, b.sql))
		b.nullable = true
	}
	return b
}

func floatArithmetic(a expr, operator string, b expr) expr {
	if operator == "%" {
		panic(noOperator(a, operator, b))
	}
	if operator == "/" && (b.value == nil || floatIsZero(b)) {
		b = infix(b.kind, b, "+", expr{sql: dividedByZero.when(b.operand() + " = 0 AND NOT " + isNaN(a).sql)})
	}
	e := infix(a.kind, a, operator, b)
	if e.kind == float4 {
		return e.with(fn("toFloat32", e.sql))
	}
	return e
}

func floatIsZero(e expr) bool {
	written := canonical(float8, *e.value)
	return written == "0.0" || written == "-0.0"
}

func prefix(operator string, e expr) expr {
	switch {
	case !e.kind.isNumber():
	case operator == "+":
		return e
	case operator == "@":
		return absolute(e)
	case operator == "-" && (e.kind.isFloat() || e.bits > 0):
		return e.with(fn("negate", e.sql))
	case operator == "-":
		return arithmetic(constant(smallint, "0"), "-", e)
	}
	panic(refuse("the operator %s %s", operator, e.kind))
}

func absolute(e expr) expr {
	if e.isNull() {
		return e
	}
	e = e.with(fn("abs", e.sql))
	e.signed = false
	if e.kind.isInteger() {
		return fit(e)
	}
	return e
}

func numberFunction(name string, args []expr) (expr, bool) {
	e := args[0]
	rounds := name == "round" || name == "trunc"
	if name == "ceiling" {
		name = "ceil"
	}
	switch {
	case name == "mod" && len(args) == 2 && args[1].kind.isExact():
		return arithmetic(e, "%", args[1]), true
	case rounds && len(args) == 2 && e.kind.isExact():
		decimals, ok := args[1].small()
		return rounded(name, cast(e, numeric), decimals), ok
	case len(args) > 1:
	case name == "abs":
		return absolute(e), true
	case (rounds || name == "floor" || name == "ceil") && e.kind == numeric:
		return rounded(name, e, 0), true
	case rounds || name == "floor" || name == "ceil": // an integer is taken for a float here
		return strict(float8, fn(name, cast(e, float8).sql), e), true
	case name == "sqrt" && e.kind != numeric:
		e = cast(e, float8)
		return e.with(fn("sqrt", e.operand()+" + "+negativeRoot.when(e.operand()+" < 0"))), true
	}
	return expr{}, false
}
