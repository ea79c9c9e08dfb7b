package mirror_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const timestampType = "Nullable(DateTime64(6, 'UTC'))"

// A sample is a column's Postgres type and value, and its type and printed value in ClickHouse.
type sample struct{ pgType, value, chType, printed string }

var exactSamples = []sample{
	{"smallint", "-32768", "Nullable(Int16)", "-32768"},
	{"int NOT NULL", "2147483647", "Int32", "2147483647"},
	{"bigint", "9007199254740993", "Nullable(Int64)", "9007199254740993"},
	{"real", "'-Infinity'", "Nullable(Float32)", "-inf"},
	{"float8", "'NaN'", "Nullable(Float64)", "nan"},
	{"float8", "0.1", "Nullable(Float64)", "0.1"},
	{"numeric(5, 2)", "-123.45", "Nullable(Decimal(5, 2))", "-123.45"},
	{"numeric(18, 0)", "100000000", "Nullable(Decimal(18, 0))", "100000000"},
	{"numeric(30, 7)", "-0.0000001", "Nullable(Decimal(30, 7))", "-0.0000001"},
	{"numeric(3, -2)", "12300", "Nullable(Decimal(5, 0))", "12300"},
	{"numeric", "-12345678901234567890123456789.000000000123", "Nullable(Decimal(76, 38))", "-12345678901234567890123456789.000000000123"},
	{"numeric(100, 1)", "1e80", "Nullable(String)", "1" + strings.Repeat("0", 80) + ".0"},
	{"bool", "true", "Nullable(Bool)", "true"},
	{"text", "''", "Nullable(String)", ""},
	{"text", "NULL", "Nullable(String)", "NULL"},
	{"varchar(9)", `'é''\東京'`, "Nullable(String)", `é'\東京`},
	{"char(3)", "'a'", "Nullable(String)", "a  "},
	{"mood", "'glad'", "Nullable(String)", "glad"},
	{"positive", "5", "Nullable(Decimal(4, 1))", "5"},
	{"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "Nullable(UUID)", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	{"bytea", `'\x00ff41'`, "Nullable(String)", "\x00\xffA"},
	{"date", "'1901-02-03'", "Nullable(Date32)", "1901-02-03"},
	{"time", "'23:59:59.999999'", timestampType, "1970-01-01 23:59:59.999999"},
	{"timestamp", "'1969-12-31 23:59:59.000001'", timestampType, "1969-12-31 23:59:59.000001"},
	{"timestamptz", "'2024-03-10 02:30:00-05'", timestampType, "2024-03-10 07:30:00.000000"},
	{"json", `'{"a":  1}'`, "Nullable(String)", `{"a":  1}`},
	{"jsonb", `'{"n":9007199254740993}'`, "Nullable(String)", `{"n": 9007199254740993}`},
	{"hstore", "'a=>1'", "Nullable(String)", `"a"=>"1"`},
	{"geometry", "'SRID=4326;POINT(1 2)'", "Nullable(String)", "0101000020E6100000000000000000F03F0000000000000040"},
	{"interval", "'1 year 2 days 3 seconds'", "Nullable(String)", "1 year 2 days 00:00:03"},
	{"inet", "'10.0.0.1'", "Nullable(String)", "10.0.0.1"},
	{"inet", "NULL", "Nullable(String)", "NULL"},
	{"tstzrange", "'[2024-01-01 00:00+00,)'", "Nullable(String)", `["2024-01-01 00:00:00+00",)`},
	{"pair", "ROW(1, 'a b')", "Nullable(String)", `(1,"a b")`},
	{"isbn", "'978-0-393-04002-9'", "Nullable(String)", "0-393-04002-X"}, // has no binary form
	{"int[]", "'{1,NULL,3}'", "Array(Nullable(Int32))", "[1,NULL,3]"},
	{"text[] NOT NULL", `'{"",a}'`, "Array(Nullable(String))", "['','a']"},
	{"positive[]", "'{1.5}'", "Array(Nullable(Decimal(4, 1)))", "[1.5]"},
	{"mood[]", "'{}'", "Array(Nullable(String))", "[]"},
	{"uuid[]", "NULL", "Array(Nullable(UUID))", "[]"},
	{"int[][]", "'{{1},{2}}'", "Nullable(String)", "{{1},{2}}"},
	{"inet[]", "'{::1}'", "Nullable(String)", "{::1}"},
}

var clampedSamples = []sample{
	{"numeric", "1e60", "Nullable(Decimal(76, 38))", strings.Repeat("9", 38) + "." + strings.Repeat("9", 38)},
	{"numeric", "'-Infinity'", "Nullable(Decimal(76, 38))", "-" + strings.Repeat("9", 38) + "." + strings.Repeat("9", 38)},
	{"numeric", "1.5e-38", "Nullable(Decimal(76, 38))", "0." + strings.Repeat("0", 37) + "1"},
	{"numeric(5, 2)", "'NaN'", "Nullable(Decimal(5, 2))", "NULL"},
	{"timestamptz", "'infinity'", timestampType, "2299-12-31 23:59:59.999999"},
	{"timestamp", "'0001-01-01'", timestampType, "1900-01-01 00:00:00.000000"},
	{"date", "'-infinity'", "Nullable(Date32)", "1900-01-01"},
	{"date", "'9999-12-31'", "Nullable(Date32)", "2299-12-31"},
	{"int[]", "'{{1},{2}}'", "Array(Nullable(Int32))", "[1,2]"},
}

func sampleTable(name string, samples []sample) (create string, insert func(id int) string) {
	var columns, values string
	for i, s := range samples {
		columns, values = columns+fmt.Sprintf(", c%d %s", i, s.pgType), values+", "+s.value
	}
	return fmt.Sprintf("CREATE TABLE %s (id int PRIMARY KEY%s);", name, columns),
		func(id int) string { return fmt.Sprintf("INSERT INTO %s VALUES (%d%s);", name, id, values) }
}

func TestValuesAreTheSameByCopyAndByStream(t *testing.T) {
	createExact, insertExact := sampleTable("exact", exactSamples)
	createClamped, insertClamped := sampleTable("clamped", clampedSamples)
	r := newRig(t, `CREATE EXTENSION hstore; CREATE EXTENSION isn; CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE TYPE pair AS (n int, s text); CREATE DOMAIN positive AS numeric(4, 1) CHECK (VALUE > 0);`+
		createExact+createClamped+insertExact(1)+insertClamped(1), "exact", "clamped")
	for _, setting := range []string{"timezone = 'Asia/Kathmandu'", "DateStyle = 'German'", "IntervalStyle = 'iso_8601'"} {
		r.exec("ALTER DATABASE " + r.PGConfig().Database + " SET " + setting)
	}
	r.start()
	r.wait()
	r.exec(insertExact(2)+insertExact(3)+insertExact(4)+insertClamped(2), "DELETE FROM exact WHERE id = 3", "UPDATE exact SET id = 5 WHERE id = 4")
	r.wait()

	for table, samples := range map[string][]sample{"exact": exactSamples, "clamped": clampedSamples} {
		for i, s := range samples {
			rows := r.copied(table, fmt.Sprintf("toTypeName(c%d)", i), fmt.Sprint("c", i))
			if len(rows) < 2 || rows[0] != s.chType+"|"+s.printed || rows[0] != rows[len(rows)-1] {
				t.Errorf("%s %s became %q", s.pgType, s.value, rows)
			}
		}
	}
	nullFlags := r.copied("exact", "_peerdb_null_c38", "_peerdb_null_c39")
	testbed.Must(t, testbed.Equal(strings.Join(nullFlags, " "), "false|true false|true false|true"))
	testbed.Must(t, testbed.Equal(r.pane("exact").Clamped, 0))
	testbed.Must(t, testbed.Equal(r.pane("clamped").Clamped, int64(2*len(clampedSamples))))
	r.verifies()
}

func TestAnyTypeCanBeAKey(t *testing.T) {
	const insert = `INSERT INTO keyed SELECT gen_random_uuid(), 'k' || i, i / 4.0, date '2024-01-01' + i, now(), ('10.0.0.' || i)::inet, ARRAY[i], i
		FROM generate_series(1, 20) i`
	r := running(t, `CREATE TABLE keyed (u uuid, t text, d numeric, day date, at timestamptz, ip inet, a int[], n int,
		PRIMARY KEY (u, t, d, day, at, ip, a));`+insert, "keyed")
	r.exec(insert, "DELETE FROM keyed WHERE n < 5", "UPDATE keyed SET ip = ip + 100, d = d * 1.0 WHERE n > 15")
	r.same("keyed", "u", "t", "day", "concat(ip, '')", "n")
	r.verifies()
}

func TestRandomNumericsKeepEveryDigit(t *testing.T) {
	r := running(t, fmt.Sprintf(`SELECT setseed(%d / 1e20::float8);
		CREATE TABLE numbers (id serial PRIMARY KEY, small numeric(9, 3), medium numeric(18, 5), large numeric(38, 11), free numeric);
		INSERT INTO numbers (small, medium, large, free)
		SELECT trunc(n %% 1e6, 3), trunc(n %% 1e13, 5), trunc(n %% 1e27, 11), n FROM (
			SELECT (sign(random() - 0.5) * random())::numeric * ('1e' || (i %% 55 - 17))::numeric AS n FROM generate_series(1, 3000) i) drawn`, seed(t)), "numbers")
	want := r.original("numbers", "id", "trim_scale(small)", "trim_scale(medium)", "trim_scale(large)", "trim_scale(trunc(free, 38))")
	if diff := cmp.Diff(want, r.copied("numbers", "id", "small", "medium", "large", "free")); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}
