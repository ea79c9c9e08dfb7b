package rewrite_test

import (
	"cmp"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/translate/rewrite"
)

func TestQueryChangesOnlyWhatItCanKeepTheMeaningOf(t *testing.T) {
	for _, c := range []struct{ sql, want string }{
		{"SELECT extract(hour FROM a) FROM t", `SELECT ny_citibike_fn."extract"('hour', a) FROM t`},
		{"SELECT a AT TIME ZONE 'UTC', a::date FROM t", "SELECT ny_citibike_fn.timezone('UTC', a), ny_citibike_fn.date(a) AS a FROM t"},
		{"SELECT 1 FROM t WHERE a > now() - '1 h'::interval", "SELECT 1 FROM t WHERE a > (SELECT now() - '1 h'::interval)"},
		{"SELECT 1 FROM t WHERE a >= current_date", "SELECT 1 FROM t WHERE a >= (SELECT current_date::timestamptz)"},
		{"SELECT nullif(a, 0) FROM t", `SELECT CASE WHEN a = 0 THEN NULL ELSE a END AS "nullif" FROM t`},
		{"EXPLAIN SELECT date(a) FROM t", "EXPLAIN SELECT ny_citibike_fn.date(a) FROM t"},
		// These stay, with their spacing and their comments.
		{sql: "select  1 -- extract(hour FROM a)"},
		{sql: "SELECT 'extract(hour FROM a)', extract(hour FROM now()), '2024-01-01'::date"},
		{sql: "SELECT coalesce(random() * a, 0), coalesce(sum(a), 0), nullif(a, 0.5) FROM t"},
		{sql: "SELECT date_trunc(unit, a), extract(timezone FROM a), mine.date_trunc('day', a) FROM t"},
		{sql: "SELECT 1 FROM t WHERE a > clock_timestamp() OR a = ANY (ARRAY[now()])"},
		{sql: "CREATE VIEW v AS SELECT a::date FROM t"},
		{sql: "SELEC a::date"},
	} {
		got, notes := rewrite.Query(c.sql)
		if got != cmp.Or(c.want, c.sql) || (len(notes) > 0) != (c.want != "") {
			t.Errorf("%s\nbecame %s\nwith the notes %q", c.sql, got, notes)
		}
	}
}
