package translate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// grammar has the ways to write a value of each type. The first list ends the recursion. Integers
// stay small and no divisor is zero, since the two engines may meet a bad row in another order.
var grammar = map[string][2][]string{
	"int": {
		{"s.i", "s.s", "s.id", "s.place", "p.size", "length(s.t)"},
		{
			"(<int> + <int>)", "(<int> - <int>)", "(<int> / <small>)", "(<small> - <int>)", "(<int> % 100 * <int>)", "(<int> / nullif(<int>, 0))", "(<int> % nullif(<int>, 0))",
			"abs(<int>)", "(<num> / 1000)::int", "s.f::int", "coalesce(<int>, <int>)", "CASE WHEN <bool> THEN <int> ELSE <int> END",
			"extract(<field> FROM <time>)::int", "(<date> - s.d)", "(s.b % 1000)::int",
		},
	},
	"num": {
		{"s.n", "s.i::numeric", "extract(second FROM s.at)"},
		{
			"(<num> + <num>)", "(<num> - <int>)", "(<num> * 0.5)", "coalesce(<num>, 0.25)", "(<int> / 60.0)", "(<num> / nullif(s.n, 0))", "round(<num>, 1)", "round(<num>)",
			"floor(<num>)", "(- <num>)", "coalesce(<num>, <int>)", "CASE WHEN <bool> THEN <num> WHEN <bool> THEN <int> END",
			"extract(<field> FROM <time>)", "round(s.f::numeric, 2)", "(extract(epoch FROM s.until - s.at) / 3600)",
		},
	},
	"float": {
		{"s.f", "s.r::float8"},
		{"(<float> * <num>)", "(<float> + <int>)", "(<float> / nullif(s.f, 0))", "round(<float>)", "coalesce(<float>, <num>)", "date_part('dow', <time>)"},
	},
	"text": {
		{"s.t", "s.v::text", "p.name"},
		{"lower(<text>)", "upper(<text>)", "(<text> || 'é')", "coalesce(<text>, 'none')", "left(<text>, 2)", "CASE WHEN <bool> THEN <text> ELSE <text> END"},
	},
	"instant": {
		{"s.at", "s.until"},
		{"date_trunc('<unit>', <instant>)", "date_trunc('<unit>', <instant>, '<zone>')", "(<wall> AT TIME ZONE '<zone>')", "(<instant> - interval '90 min')", "coalesce(<instant>, <instant>)"},
	},
	"wall":  {{"s.ts"}, {"(<instant> AT TIME ZONE '<zone>')", "date_trunc('<unit>', <wall>)", "(<wall> + interval '1 month')"}},
	"time":  {{"s.at", "s.ts"}, {"<instant>", "<wall>"}},
	"date":  {{"s.d"}, {"<time>::date", "(<date> + 1)"}},
	"field": {{"year", "month", "week", "day", "dow", "isodow", "doy", "hour", "hour", "minute"}},
	"unit":  {{"year", "month", "week", "day", "day", "hour", "minute", "second"}},
	"zone":  {{"America/New_York", "America/New_York", "UTC", "Australia/Lord_Howe", "Asia/Kolkata"}},
	"small": {{"2", "-3", "200"}},
	"cmp":   {{"=", "<>", "<", "<=", ">", ">="}},
	"bool": {
		{"s.ok", "(s.i > 2)", "(s.id < 0)", "(p.region IS NULL)"},
		{
			"(<int> <cmp> <int>)", "(<num> <cmp> <num>)", "(<float> <cmp> <int>)", "(<text> <cmp> <text>)", "(<date> <cmp> '2024-03-10')",
			"(<instant> <cmp> '2024-11-03 01:30-04')", "(<instant> > now() - interval '40 years')", "(<bool> AND <bool>)", "(<bool> OR <bool>)", "(NOT <bool>)",
			"(<int> IN (0, 2, 7))", "(<int> NOT IN (1, NULL))", "(<text> IN ('a', 'é', ''))", "(<text> LIKE '_')", "(<text> NOT LIKE '%e')",
			"(<text> ILIKE 'é%')", "(<num> IS NULL)", "(<int> IS DISTINCT FROM <int>)", "(<num> BETWEEN 0 AND 3)",
		},
	},
	"value": {{"<int>", "<num>", "<float>", "<text>", "<time>", "<date>", "<bool>"}},
	"plain": {{
		"count(*)", "count(<value>)", "count(DISTINCT <value>)", "sum(<int>)", "sum(<num>)", "sum(s.b)", "sum(s.f)", "avg(<int>)", "avg(<num>)",
		"min(<int>)", "max(<num>)", "min(<float>)", "min(<text>)", "max(<text>)", "max(<time>)", "min(<date>)",
	}},
	"aggregate": {{"<plain>", "<plain>", "<plain> FILTER (WHERE <bool>)", "round(avg(<int>), 2)", "round(avg(<num>))", "(sum(<int>) / nullif(count(s.t), 0))"}},
	"join": {{
		"JOIN places p ON p.place = s.place", "LEFT JOIN places p ON p.place = s.place", "RIGHT JOIN places p ON p.region = s.s",
		"FULL JOIN places p ON p.place = s.place", "LEFT JOIN places p ON p.place = s.place AND <bool>",
		"JOIN places q ON q.place = s.place LEFT JOIN places p ON p.place = q.region",
	}},
	"where": {{"", "WHERE <bool>", "WHERE <bool>"}},
	"query": {{
		"SELECT s.id, <value>, <value> FROM <from> <where> GROUP BY 1, 2, 3",
		"SELECT <aggregate>, <aggregate>, <aggregate> FROM <from> <where>",
		"SELECT <value>, <aggregate>, <aggregate> FROM <from> <where> GROUP BY 1",
		"SELECT <text>, <aggregate> FROM <from> <where> GROUP BY 1 HAVING <aggregate> IS NOT NULL AND count(*) > 1 ORDER BY 2 DESC, 1 LIMIT 5",
		"SELECT s.id, s.t FROM <from> WHERE <bool> ORDER BY <value> DESC NULLS LAST, 1 LIMIT 20",
	}},
}

var (
	symbol = regexp.MustCompile(`<[a-z]+>`)
	// Where equal numerics such as 1.0 and 1 meet, Postgres shows whichever comes first.
	ambiguous     = regexp.MustCompile(`max\(|GROUP BY 1$`)
	trailingZeros = regexp.MustCompile(`(\.[0-9]*[1-9])0+\b|\.0+\b`)
)

func generate(random *rand.Rand, name string, depth int) string {
	choices := grammar[name][0]
	if deeper := grammar[name][1]; deeper != nil {
		if depth--; depth >= 0 && random.IntN(4) > 0 {
			choices = deeper
		}
	}
	return symbol.ReplaceAllStringFunc(choices[random.IntN(len(choices))], func(inner string) string {
		if inner == "<from>" {
			return inner
		}
		return generate(random, strings.Trim(inner, "<>"), depth)
	})
}

func generateQuery(random *rand.Rand) string {
	sql := generate(random, "query", 1+random.IntN(3))
	if random.IntN(2) == 0 {
		return strings.Replace(sql, "<from>", "samples s "+generate(random, "join", 1), 1)
	}
	return strings.NewReplacer("<from>", "samples s", "p.size", "s.id", "p.name", "s.t", "p.region", "s.b").Replace(sql)
}

// generated compares both paths on generated queries. CITIBIKE_TEST_SEED tries others, ten times as many.
func (p *paths) generated(t *testing.T, seed uint64, queries int) {
	if other, err := strconv.ParseUint(os.Getenv("CITIBIKE_TEST_SEED"), 10, 64); err == nil {
		seed, queries = other, 10*queries
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var pushed int
	for range queries {
		sql := generateQuery(random)
		text, whole := p.sent(t, sql)
		if whole {
			pushed++
		} else {
			t.Log("not pushed:", sql)
		}
		var tidy func(string) string
		if ambiguous.MatchString(sql) {
			tidy = func(line string) string { return trailingZeros.ReplaceAllString(line, "$1") }
		}
		if difference := p.differ(t, sql, tidy); difference != "" {
			t.Errorf("%s\n%s\n%s", sql, difference, text)
		}
	}
	if share := fmt.Sprintf("%d of %d queries were pushed", pushed, queries); pushed*10 < queries*9 {
		t.Error(share)
	} else {
		t.Log(share)
	}
}
