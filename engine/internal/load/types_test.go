package load_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/table"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// column is a file with the one column v. The values have bars between them.
func column(values string) string {
	return `"v"` + "\n\"" + strings.ReplaceAll(values, "|", "\"\n\"") + "\"\n"
}

func jsonColumn(values string) string {
	return `{"v":` + strings.ReplaceAll(values, "|", "}\n{\"v\":") + "}\n"
}

func TestTypesAreInferredFromTheWholeFile(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ file, kind, values string }{
		{column("32767|-32768|0"), "int2", "32767|-32768|0"},
		{column("1|32768"), "int4", "1|32768"},
		{column("1|-2147483649|9007199254740993"), "int8", "1|-2147483649|9007199254740993"},
		{column("1|9223372036854775808"), "numeric", "1|9223372036854775808"},
		{column("1|0.10|1e3|−2| 7 "), "numeric", "1|0.10|1000|-2|7"},
		{column("1.234|2.500"), "numeric", "1.234|2.500"},
		{column("1,234.5|12"), "numeric", "1234.5|12"},
		{column("1.234,5|−0,25"), "numeric", "1234.5|-0.25"},
		{column("10001|07030"), "text", "10001|07030"},
		{column("+12125550100"), "text", "+12125550100"},
		{column("192.168.100.200"), "text", "192.168.100.200"},
		{column("12E45678"), "text", "12E45678"},
		{column(`1|NA|\N`), "int2", "1|∅|∅"},
		{column("US|NA| x "), "text", "US|NA| x "},
		{column("TRUE|false"), "bool", "t|f"},
		{column("2024-02-29|1 Mar 2024"), "date", "2024-02-29|2024-03-01"},
		{column("2024-02-29|2023-02-29"), "text", "2024-02-29|2023-02-29"},
		{column("01/02/2024|13/02/2024 8:05 PM"), "timestamp", "2024-02-01 00:00:00|2024-02-13 20:05:00"},
		{column("2024-02-01T08:00:00+01:00"), "timestamptz", "2024-02-01 07:00:00+00"},
		{column("2024-02-01T08:00:00Z|2024-02-01 08:00"), "text", "2024-02-01T08:00:00Z|2024-02-01 08:00"},
		{jsonColumn(`1|null|40000`), "int4", "1|∅|40000"},
		{jsonColumn(`"12"|""|null|"\"q"`), "text", `12||∅|"q`},
		{jsonColumn(`1|"one"|true`), "text", "1|one|true"},
		{jsonColumn(`"1/2/2024"`), "text", "1/2/2024"},
		{jsonColumn(`"2024-02-01T08:00:00.25Z"`), "timestamptz", "2024-02-01 08:00:00.25+00"},
		{jsonColumn(`"NA"|1|{"n":9007199254740993}|[]|null`), "jsonb", `"NA"|1|{"n": 9007199254740993}|[]|∅`},
	} {
		r.each(c.values, func(r rig) {
			r.add(c.file).ok()
			r.want(allTypes, "v "+c.kind)
			r.want(allRows, strings.Split(c.values, "|")...)
		})
	}
	r.each("the last of many rows counts", func(r rig) {
		r.add("a,b\n" + strings.Repeat("1,1\n", 70_000) + "70000,x\n").ok(`column "b" is text because of "x" on line 70002`)
		r.want(allTypes, "a int4, b text")
	})
	r.each("characters that Postgres cannot store", func(r rig) {
		r.add(`{"a":"x\u0000y","b":{"k\u0000":["\ud800","\\u0000","\ud83d\ude00"]}}`).ok("U+FFFD: 3")
		r.add("a\nx\x00\x00\n").ok("U+FFFD: 2")
		r.want(allRows, "x\uFFFDy|{\"k\uFFFD\": [\"\uFFFD\", \"\\\\u0000\", \"😀\"]}", "x\uFFFD\uFFFD|∅")
	})
}

func TestWhatHasTwoReadingsIsSettledByTheFileOrAFlag(t *testing.T) {
	r := newRig(t)
	r.each("dates", func(r rig) {
		r.add("id,day\n1,01/02/2024\n").fails(`1.csv: line 2, column "day": "01/02/2024"`, "--dates")
		r.add("a,b\n13/01/2024,01/13/2024\n").fails(`column "b"`, "one order")
		r.table(table.Options{Order: spelling.MonthFirst}, "day\n13/02/2024\n").fails("line 2", "mdy")
		r.table(table.Options{Order: spelling.DayFirst}, "day\n01/02/2024\n").ok()
		r.add("day,other\n01/02/2024,01/13/2024\n").ok("read dates as mdy")
		r.want("SELECT day FROM t", "2024-02-01", "2024-01-02")
	})
	r.each("numbers", func(r rig) {
		r.add("id;n\n1;1.234\n").fails(`line 2, column "n": "1.234"`, "--decimal")
		r.add("id,n\n1,\"1,234\"\n").fails(`"1,234"`, "--decimal")
		r.add("n;other\n1.234;0,5\n").ok("as in 1.234,5")
		r.table(table.Options{Mark: spelling.Comma}, "id;n\n1;1,234\n").ok()
		r.want("SELECT n FROM t ORDER BY n", "1.234", "1234")
	})
}

func TestColumnsAreAddedAndWidenedButNeverDropped(t *testing.T) {
	r := newRig(t)
	r.each("a table that load made", func(r rig) {
		r.add("N,zip,day,later\n1,10001,2024-01-01,\n").ok("created the table")
		for _, step := range [][2]string{{"32768", "int4"}, {"2147483648", "int8"}, {"2", "int8"}, {"9223372036854775808", "numeric"}} {
			r.add("n\n" + step[0]).ok()
			r.want(allTypes, "n "+step[1]+", zip int2, day date, later text")
		}
		r.add("extra,zip,day,later\nx,07030,2024-01-02 08:30,5\n").ok(`added "extra" text`, `changed column "zip" from smallint to text`)
		r.want(allTypes, "n numeric, zip text, day timestamp, later int2, extra text")
		r.want("SELECT * FROM t WHERE zip IS NOT NULL ORDER BY day", "1|10001|2024-01-01 00:00:00|∅|∅", "∅|07030|2024-01-02 08:30:00|5|x")
	})
	r.each("a table of the user's", func(r rig) {
		r.Exec(r.t, `CREATE TABLE t ("Id" uuid, tags int[], price numeric(6,2), at timestamptz, doc json, flag char(3), kept int DEFAULT 7)`)
		r.add("id,tags,price,at,doc,flag\n00000000-0000-0000-0000-000000000001,{1},1.257,2024-01-01 08:00,[1],abc\n").ok("rounded", "as UTC")
		r.want(allRows, "00000000-0000-0000-0000-000000000001|{1}|1.26|2024-01-01 08:00:00+00|[1]|abc|7")
		r.add("kept\n007\n").fails(`line 2, column "kept"`, "leading zero", `ALTER TABLE "public"."t" ALTER "kept" TYPE text`)
	})
	r.each("names", func(r rig) {
		long := strings.Repeat("é", 40)
		r.add("Name,id,NAME\n1,2,3\n").fails(`"Name" and "NAME"`)
		r.add("{\"userId\":1}\n{\"UserID\":2}\n").fails("line 2", `"userId" and "UserID"`)
		r.add(long + "a," + long + "b\n1,2\n").fails("both become")
		r.add(`{"a":1,"a":2}`).fails(`line 1, column "a"`, "twice")
		r.add(`,XMin,"a""; DROP {{x}} $1",`+long+",\n0,1,2,3,\n").ok("column 1 has no name", "keeps for itself", "longer name")
		r.want(allTypes, `column_1 int2, xmin_ int2, a"; drop {{x}} $1 int2, `+long[:62]+" int2")
	})
	r.each("fields that appear late", func(r rig) {
		r.add("{}\n{\"a\":1}\n\n{\"b\":[2],\"a\":3}\n{\"c\":true}\n").ok()
		r.want(allRows, "∅|∅|∅", "1|∅|∅", "3|[2]|∅", "∅|∅|t")
	})
}

// Inference reads a date in Go, and the merge has Postgres read it again.
func TestPostgresReadsEachSpellingOfATimeAsInferenceDoes(t *testing.T) {
	r := newRig(t)
	days := []string{"2006-01-02", "2006/1/2", "2006.01.02", "1/2/2006", "2/1/06", "02.01.2006", "02.01.06", "1-2-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "02/Jan/2006"}
	clocks := []string{"", " 15:04", "T15:04:05", ", 3:04:05 PM", " 3:04pm", " 15:04:05.000", " 15:04:05Z07:00", "T15:04:05-0700", " 15:04 -07", " 15:04:05 UTC"}
	written := rapid.Custom(func(t *rapid.T) string {
		at := time.Unix(rapid.Int64Range(0, 3e9).Draw(t, "second"), 125e6).In(time.FixedZone("", 1800*rapid.IntRange(-24, 28).Draw(t, "zone")))
		return at.Format(rapid.SampledFrom(days).Draw(t, "day") + rapid.SampledFrom(clocks).Draw(t, "clock"))
	})
	for _, order := range []spelling.Order{spelling.MonthFirst, spelling.DayFirst} {
		var texts []string
		var instants []time.Time
		for seed := range 2000 {
			text := written.Example(seed)
			parsed, ok := spelling.ParseTime(text)
			if wall, exists := parsed.Wall(order); ok && exists {
				texts, instants = append(texts, text), append(instants, wall.Add(-parsed.Offset))
			}
		}
		if len(texts) < 1000 {
			t.Fatalf("only %d spellings were understood", len(texts))
		}
		tx, err := r.PG.Begin(t.Context())
		testbed.Must(t, err)
		var differing []string
		if _, err = tx.Exec(t.Context(), fmt.Sprint("SET LOCAL DateStyle = ISO, ", order)); err == nil {
			err = tx.QueryRow(t.Context(), "SELECT array_agg(w) FROM unnest($1::text[], $2::timestamptz[]) u (w, at) WHERE w::timestamptz <> at", texts, instants).Scan(&differing)
		}
		testbed.Must(t, tx.Rollback(t.Context()))
		if err != nil || len(differing) > 0 {
			t.Errorf("%s: %v %q", order, err, differing)
		}
	}
}
