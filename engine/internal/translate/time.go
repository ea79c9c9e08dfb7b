package translate

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

func asTimestamp(sql string) string { return fn("toDateTime64", sql, "6", "'UTC'") }

func micros(e expr) expr { return strict(bigint, fn("toUnixTimestamp64Micro", e.sql), e) }

func fromMicros(k kind, n expr) expr {
	return strict(k, fn("fromUnixTimestamp64Micro", n.sql, "'UTC'"), n)
}

// clock is a value whose date and time of day ClickHouse reads as Postgres does the timestamp's.
func (e expr) clock() string { return cmp.Or(e.zoned, e.sql) }

// helper translates the functions of package rewrite, which work in UTC.
func (q *query) helper(name string, args []expr) (expr, bool) {
	if name == "date" && len(args) == 1 {
		if args[0].kind == timestamptz {
			args[0].kind = timestamp
		}
		return cast(args[0], date), true
	}
	if name == "shift" && len(args) == 2 {
		return shift(args[0], args[1], 1), true
	}
	if len(args) < 2 || args[0].kind != word || args[0].value == nil || args[1].isNull() {
		return expr{}, false
	}
	field, e := strings.ToLower(*args[0].value), args[1]
	switch {
	case name == "extract":
		return extract(field, e), true
	case name == "date_part" && e.kind == date:
		return cast(extract(field, cast(e, timestamp)), float8), true
	case name == "date_part":
		return cast(extract(field, e), float8), true
	case name == "date_trunc" && len(args) == 3 && args[2].value != nil && e.kind == timestamptz:
		return truncateIn(field, e, q.zone(*args[2].value)), true
	case name == "date_trunc" && len(args) == 2 && e.kind.isMoment():
		return truncate(field, e), true
	case name == "date_trunc" && len(args) == 2 && e.kind == date:
		return truncate(field, strict(timestamptz, asTimestamp(e.sql), e)), true
	case name == "timezone" && e.kind == timestamptz:
		return wallClock(e, q.zone(field)), true
	case name == "timezone" && e.kind == timestamp:
		return instant(e, q.zone(field)), true
	}
	return expr{}, false
}

var fields = map[string]struct {
	format string
	bound  float64
	ofDate bool
}{
	"year": {"toYear(%s)", 9999, true}, "isoyear": {"toISOYear(%s)", 9999, true}, "quarter": {"toQuarter(%s)", 4, true},
	"month": {"toMonth(%s)", 12, true}, "week": {"toISOWeek(%s)", 53, true}, "day": {"toDayOfMonth(%s)", 31, true},
	"doy": {"toDayOfYear(%s)", 366, true}, "isodow": {"toDayOfWeek(%s)", 7, true}, "dow": {"modulo(toDayOfWeek(%s), 7)", 6, true},
	"hour": {"toHour(%s)", 23, false}, "minute": {"toMinute(%s)", 59, false},
}

func extract(field string, e expr) expr {
	if f, ok := fields[field]; ok && (e.kind.isMoment() || e.kind == date && f.ofDate) {
		return sized(numeric, fmt.Sprintf(f.format, e.clock()), f.bound, e)
	}
	switch {
	case field == "epoch" && e.kind == date:
		return sized(numeric, fn("multiply", fn("toInt32", e.sql), "86400"), 1e11, e)
	case field == "epoch" && e.kind.isMoment():
		return seconds(micros(e), 1e11)
	case field == "epoch" && e.kind == interval && e.span == nil:
		return seconds(e, 1e11)
	case field == "second" && e.kind.isMoment():
		return seconds(e.with(fn("positiveModulo", micros(e).sql, "toInt64(60000000)")), 60)
	}
	panic(refuse("extract(%s FROM %s)", field, e.kind))
}

func seconds(micros expr, bound float64) expr {
	e := sized(numeric, fn("multiply", toDecimal(micros.sql, 128, 0), toDecimal("'0.000001'", 128, 6)), bound, micros)
	e.bits, e.scale = 128, 6
	return e
}

// Before 1970, ClickHouse would round a fraction of a second up.
var truncations = map[string]string{
	"second": "toStartOfSecond(%s)", "minute": "toStartOfMinute(toStartOfSecond(%s))", "hour": "toStartOfHour(toStartOfSecond(%s))",
	"day": "toDate32(%s)", "week": "toMonday(toDate32(%s))", "month": "toStartOfMonth(toDate32(%s))",
	"quarter": "toStartOfQuarter(toDate32(%s))", "year": "toStartOfYear(toDate32(%s))",
}

func withinDay(field string) bool { return field == "second" || field == "minute" || field == "hour" }

func truncate(field string, e expr) expr {
	format, ok := truncations[field]
	if !ok {
		panic(refuse("date_trunc to %s", field))
	}
	if withinDay(field) {
		return e.with(asTimestamp(fmt.Sprintf(format, e.sql)))
	}
	return e.with(asTimestamp(fmt.Sprintf(format, e.clock())))
}

// truncateIn keeps the instant's own offset for an hour or less, and finds the new day's otherwise.
func truncateIn(field string, e expr, zone string) expr {
	wall := truncate(field, wallClock(e, zone))
	if withinDay(field) {
		return e.with(fn("subtractSeconds", wall.sql, offset(e.sql, zone)))
	}
	return instant(wall, zone)
}

func (q *query) zone(name string) string {
	zone, ok := q.catalog.zones[strings.ToLower(name)]
	if !ok {
		panic(refuse("the time zone %.40q", name))
	}
	return db.CHLiteral(zone)
}

func offset(sql, zone string) string { return fn("timeZoneOffset", fn("toTimeZone", sql, zone)) }

func wallClock(e expr, zone string) expr {
	out := strict(timestamp, fn("addSeconds", e.sql, offset(e.sql, zone)), e)
	out.zoned = fn("toTimeZone", e.sql, zone)
	return out
}

// instant reads a wall clock as Postgres does: by the offset after a change of the clocks, unless
// that gives an instant before the change. ClickHouse would take the other of a repeated hour.
func instant(e expr, zone string) expr {
	after := offset(fn("addHours", e.sql, "24"), zone)
	return strict(timestamptz, fn("subtractSeconds", e.sql, offset(fn("subtractSeconds", e.sql, after), zone)), e)
}

func timeArithmetic(a expr, operator string, b expr) expr {
	sign := map[string]int64{"+": 1, "-": -1}[operator]
	switch {
	case sign == 0 || a.isNull() || b.isNull():
	case sign < 0 && a.kind == date && b.kind == date:
		days := infix(integer, a.with(fn("toInt32", a.sql)), "-", b.with(fn("toInt32", b.sql)))
		days.bound = 1e6
		return days
	case sign < 0 && a.kind.isMoment() && a.kind == b.kind:
		return infix(interval, micros(a), "-", micros(b))
	case a.kind == date && b.kind == integer && b.bound < 1e4:
		return strict(date, fn(map[int64]string{1: "addDays", -1: "subtractDays"}[sign], a.sql, b.sql), a, b)
	case b.kind == interval && a.kind != timestamptz:
		return shift(a, b, sign)
	}
	panic(noOperator(a, operator, b))
}

// shift adds a constant interval in UTC: its months first, and then the rest.
func shift(e, by expr, sign int64) expr {
	if e.kind == date {
		e = cast(e, timestamp)
	}
	if !e.kind.isMoment() || by.span == nil || e.isNull() {
		panic(noOperator(e, "+", by))
	}
	// Further than this, the result could well leave ClickHouse's years.
	const mostDays = 50 * 366
	if math.Abs(float64(by.span.Months))*30+math.Abs(float64(by.span.Days))+math.Abs(float64(by.span.Microseconds))/microsPerDay > mostDays {
		panic(refuse("adding more than 50 years"))
	}
	if by.span.Months != 0 {
		// Before 1970, ClickHouse would count a day's last fraction of a second to the next day.
		moved := e.with(fn("addMonths", fn("toStartOfSecond", e.sql), strconv.FormatInt(sign*int64(by.span.Months), 10)))
		fraction := strict(bigint, fn("toInt64", fn("positiveModulo", micros(e).sql, "toInt64(1000000)")), e)
		e = fromMicros(e.kind, infix(bigint, micros(moved), "+", fraction))
	}
	if rest := sign * (int64(by.span.Days)*microsPerDay + by.span.Microseconds); rest != 0 {
		e = fromMicros(e.kind, infix(bigint, micros(e), "+", whole(rest)))
	}
	return e
}

func dateBin(args []expr) (expr, bool) {
	if len(args) != 3 || !args[1].kind.isMoment() || args[1].kind != args[2].kind || args[1].isNull() || args[2].isNull() {
		return expr{}, false
	}
	span := args[0].span
	if span == nil || span.Months != 0 || int64(span.Days)*microsPerDay+span.Microseconds <= 0 {
		return expr{}, false
	}
	since := infix(bigint, micros(args[1]), "-", micros(args[2]))
	past := strict(bigint, fn("toInt64", fn("positiveModulo", since.sql, fn("toInt64", args[0].sql))), since)
	return fromMicros(args[1].kind, infix(bigint, micros(args[1]), "-", past)), true
}
