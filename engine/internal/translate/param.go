package translate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var paramTypes = map[kind]string{
	smallint: "Int16", integer: "Int32", bigint: "Int64", float4: "Float32", float8: "Float64",
	numeric: fmt.Sprintf("Decimal(%d, %d)", maxDigits, freeScale),
	boolean: "Bool", text: "String", uuid: "UUID", date: "Date32",
	timestamp: "DateTime64(6, 'UTC')", timestamptz: "DateTime64(6, 'UTC')",
}

// isPlaceholder knows (SELECT null::type), which postgres_fdw writes for a parameter in an EXPLAIN.
func isPlaceholder(node *pg.Node) bool {
	inner := node.GetSubLink().GetSubselect().GetSelectStmt()
	return len(inner.GetTargetList()) == 1 && inner.FromClause == nil &&
		inner.TargetList[0].GetResTarget().GetVal().GetTypeCast().GetArg().GetAConst().GetIsnull()
}

// param is a value that ClickHouse binds. A placeholder has number 0.
func (q *query) param(number int, k kind) expr {
	as, ok := paramTypes[k]
	if known, seen := q.statement.params[number]; !ok || seen && number > 0 && known != k {
		panic(refuse("a parameter of type %s", k))
	}
	q.statement.params[number], q.statement.Shape.Parameterized = k, true
	e := expr{sql: fmt.Sprintf("{p%d:Nullable(%s)}", number, as), kind: k, nullable: true, signed: true}
	switch {
	case k.isInteger():
		e.bound = k.limit()
	case k == numeric:
		e.bound, e.bits, e.scale, e.shown = freeBound, 256, freeScale, fmt.Sprintf("{p%d_decimals:Int32}", number)
	}
	return e
}

// A parameter's text is unescaped once more after its quotes are taken off.
var escaped = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, "\r", `\r`)

func (s *Statement) bind(values [][]byte) (bound []proto.Parameter, err error) {
	defer caught(&err)
	for _, number := range slices.Sorted(maps.Keys(s.params)) {
		if number < 1 || number > len(values) {
			return nil, refuse("a parameter without a value")
		}
		k, name, value := s.params[number], fmt.Sprint("p", number), `\N`
		if values[number-1] != nil {
			value = escaped.Replace(canonical(k, string(values[number-1])))
		}
		bound = append(bound, proto.Parameter{Key: name, Value: db.CHLiteral(value)})
		if k == numeric {
			units, decimals, _ := strings.Cut(strings.TrimPrefix(value, "-"), ".")
			if len(units) > freeDigits || len(decimals) > freeScale {
				return nil, unfit(k, value)
			}
			bound = append(bound, proto.Parameter{Key: name + "_decimals", Value: db.CHLiteral(strconv.Itoa(len(decimals)))})
		}
	}
	return bound, nil
}
