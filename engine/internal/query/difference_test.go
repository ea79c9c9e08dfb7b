package query

import (
	"strings"
	"testing"
)

func TestAnswersDifferOnlyInWhatCounts(t *testing.T) {
	for _, c := range []struct{ typeName, local, remote, want string }{
		{"text", "a|1 b|2", "b|2 a|1", ""},
		{"text", "a a b", "a b b", "Postgres has (a) where ClickHouse has (b)."},
		{"text", "x|NULL", "x|", "Postgres has (x, NULL) where ClickHouse has (x, )."},
		{"text", "a b", "a", "Postgres gave 2 rows, and ClickHouse 1."},
		{"text", "a|b", "a", "Postgres gave 2 columns, and ClickHouse 1."},
		{"float8", "0.30000000000000004 NaN Infinity", "NaN Infinity 0.3", ""},
		{"float8", "0.3", "0.3001", "Postgres has (0.3) where ClickHouse has (0.3001)."},
		{"float8", "Infinity", "1e308", "Postgres has (Infinity) where ClickHouse has (1e308)."},
		{"numeric", "2.3333333333333333 2.5000 3.000", "2.3333333333333335 2.5 3", ""},
		{"numeric", "9007199254740993", "9007199254740992", "Postgres has (9007199254740993) where ClickHouse has (9007199254740992)."},
	} {
		if got := difference(answer(c.typeName, strings.Fields(c.local)...), answer(c.typeName, strings.Fields(c.remote)...)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
