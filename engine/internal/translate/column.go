package translate

import (
	"math"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

// column is one column of a table, on both sides.
type column struct {
	pg       convert.PGType
	typeName string
	stored   string
	// flagged is true for an array with a column beside it that tells NULL from empty.
	flagged bool
	foreign bool
}

// No keyword of ClickHouse that can start an expression has an underscore, but for current_date and its like.
var plainName = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)+$|^[rsjc][0-9]+$`)

// ident quotes a name unless it is plainly safe, since people read the text.
func ident(name string) string {
	if plainName.MatchString(name) && !strings.HasPrefix(name, "current_") {
		return name
	}
	return db.CHIdent(name)
}

// bareType strips the wrappers that do not change a value.
func bareType(stored string) string {
	for _, wrapper := range []string{"LowCardinality(", "Nullable("} {
		if inner, ok := strings.CutPrefix(stored, wrapper); ok {
			stored = strings.TrimSuffix(inner, ")")
		}
	}
	return stored
}

func baseType(stored string) string {
	base, _, _ := strings.Cut(bareType(stored), "(")
	return base
}

var kindOfStored = map[convert.Kind]kind{
	convert.Int16: smallint, convert.Int32: integer, convert.Int64: bigint, convert.Decimal: numeric,
	convert.Float32: float4, convert.Float64: float8, convert.Bool: boolean, convert.UUID: uuid,
	convert.Date: date, convert.Timestamp: timestamp, convert.Timestamptz: timestamptz,
}

// read gives the column as an expression over its table, in the form that its kind calls for.
func (c column) read(name string) expr {
	as := convert.Map(c.pg)
	e := expr{sql: ident(name), kind: kindOfStored[as.Kind], nullable: strings.Contains(c.stored, "Nullable("), signed: true}
	as.Nullable = false
	same := bareType(c.stored) == as.ClickHouse()
	switch oid := c.pg.OID; {
	case as.Array || e.kind == "" && oid != pgtype.TextOID && oid != pgtype.VarcharOID && oid != pgtype.NameOID:
		return c.readOpaque(e, name, as, same)
	case e.kind == "":
		e.kind = text
	case e.kind.isInteger():
		e.bound = e.kind.limit()
	case e.kind == numeric:
		e.bound, e.scale, e.bits = math.Pow10(as.Precision-as.Scale)*(1-1e-15), as.Scale, 64
		if as.Precision > 38 {
			e.bits = 256
		}
		if c.pg.Modifier < 0 {
			e.shown = trimmed
		}
	}
	switch {
	case same, e.kind == boolean && baseType(c.stored) == "UInt8":
	case e.kind == timestamp || e.kind == timestamptz:
		e.sql = asTimestamp(e.sql)
	default:
		e.sql = fn("CAST", e.sql, db.CHLiteral(as.ClickHouse()))
	}
	return e
}

// readOpaque is for a type whose values can be fetched and tested for NULL, and little else: char(n)
// ignores trailing spaces, citext ignores case, and an enum has an order of its own.
func (c column) readOpaque(e expr, name string, as convert.Type, same bool) expr {
	if !same || c.foreign && (as.Array || as.Kind == convert.Bytea || as.Kind == convert.Time) {
		panic(refuse("the column %s, which ClickHouse holds in a form of another mirror's choice,", name))
	}
	e.kind, e.opaque = kind(c.typeName), &as
	if as.Array {
		flag := "false"
		if c.flagged {
			flag = ident(convert.NullFlag(name))
		}
		e.sql, e.nullable = fn("tuple", e.sql, flag), false
	}
	return e
}
