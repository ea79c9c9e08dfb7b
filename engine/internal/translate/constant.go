package translate

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

const (
	microsPerDay = 86400 * 1_000_000
	// ClickHouse's dates reach over these years.
	firstYear, lastYear = 1900, 2299
)

var (
	decimalPattern = regexp.MustCompile(`^-?([0-9]+)(?:\.([0-9]+))?$`)
	uuidPattern    = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

func literal(n *pg.A_Const) expr {
	switch v := n.Val.(type) {
	case nil:
		return nullOf(unknown)
	case *pg.A_Const_Ival:
		return constant(integer, strconv.Itoa(int(v.Ival.Ival)))
	case *pg.A_Const_Fval:
		if _, err := strconv.ParseInt(v.Fval.Fval, 10, 64); err == nil {
			return constant(bigint, v.Fval.Fval)
		}
		// A float's text may be no numeric that ClickHouse can hold, so the cast around it reads it.
		if !decimalPattern.MatchString(v.Fval.Fval) {
			return constant(unknown, v.Fval.Fval)
		}
		return constant(numeric, v.Fval.Fval)
	case *pg.A_Const_Boolval:
		return constant(boolean, strconv.FormatBool(v.Boolval.Boolval))
	case *pg.A_Const_Sval:
		return constant(unknown, v.Sval.Sval)
	}
	panic(refuse("a bit string"))
}

func nullOf(k kind) expr { return expr{sql: null, kind: k, nullable: true, signed: true} }

func whole(n int64) expr { return constant(bigint, strconv.FormatInt(n, 10)) }

// constant reads Postgres's output for a value. Only text is passed on as it came, and quoted.
func constant(k kind, value string) expr {
	e := expr{kind: k, value: &value, signed: true}
	switch {
	case k == text || k == unknown || k == word:
		e.sql = db.CHLiteral(value)
	case k.isExact():
		return exactConstant(e, value)
	case k == interval:
		e.span = new(pgtype.Interval)
		if e.span.Scan(value) != nil || math.Abs(float64(e.span.Months)*30+float64(e.span.Days)) > 1e6 || math.Abs(float64(e.span.Microseconds)) > 1e17 {
			panic(unfit(k, value))
		}
		e.sql = whole((int64(e.span.Months)*30+int64(e.span.Days))*microsPerDay + e.span.Microseconds).sql
	default:
		value = canonical(k, value)
		switch quoted := db.CHLiteral(value); k {
		case float4:
			e.sql = fn("toFloat32", value)
		case date:
			e.sql = fn("toDate32", quoted)
		case uuid:
			e.sql = fn("toUUID", quoted)
		case timestamp, timestamptz:
			e.sql = asTimestamp(quoted)
		default:
			e.sql, e.loose = value, value[0] == '-'
		}
	}
	return e
}

func exactConstant(e expr, value string) expr {
	parts := decimalPattern.FindStringSubmatch(value)
	if parts == nil || len(parts[1])+len(parts[2]) > maxDigits || e.kind != numeric && parts[2] != "" {
		panic(unfit(e.kind, value))
	}
	size, _ := strconv.ParseFloat(value, 64) // the pattern has vouched for it
	e.bound, e.scale = math.Abs(size), len(parts[2])
	switch _, err := strconv.ParseInt(value, 10, 64); {
	case err != nil:
		e.bits = widthFor(e.digits() + e.scale)
		e.sql = toDecimal(db.CHLiteral(value), e.bits, e.scale)
	case size >= 1<<32:
		e.sql = fn("toInt64", value)
	default:
		e.sql, e.loose = value, value[0] == '-'
	}
	return e
}

// canonical checks Postgres's text for a value, and gives the text that ClickHouse reads as the same.
func canonical(k kind, value string) string {
	switch {
	case k == text, k == uuid && uuidPattern.MatchString(value):
		return value
	case k.isExact() && decimalPattern.MatchString(value):
		return value
	case k == boolean:
		if b, err := strconv.ParseBool(value); err == nil {
			return strconv.FormatBool(b)
		}
	case k.isFloat():
		if f, err := strconv.ParseFloat(value, map[kind]int{float4: 32, float8: 64}[k]); err == nil {
			return floatText(f)
		}
	case k == date:
		if t, err := time.Parse(time.DateOnly, value); err == nil && holds(t) {
			return value
		}
	case k.isMoment():
		var t pgtype.Timestamptz
		zoned := value
		if k == timestamp {
			zoned += "+00"
		}
		if t.Scan(zoned) == nil && t.InfinityModifier == pgtype.Finite && holds(t.Time.UTC()) {
			return t.Time.UTC().Format("2006-01-02 15:04:05.999999")
		}
	}
	panic(unfit(k, value))
}

func holds(t time.Time) bool { return t.Year() >= firstYear && t.Year() <= lastYear }

func floatText(f float64) string {
	written := strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+"))
	if !strings.ContainsAny(written, ".en") {
		written += ".0"
	}
	return written
}

func unfit(k kind, value string) *Refusal { return refuse("the %s value %.40q", k, value) }

// small reads a constant integer that is an argument, such as a count of decimals.
func (e expr) small() (int, bool) {
	if e.value == nil || !e.kind.isInteger() {
		return 0, false
	}
	n, err := strconv.Atoi(*e.value)
	return n, err == nil
}
