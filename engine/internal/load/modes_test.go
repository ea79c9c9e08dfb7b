package load_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/table"
)

func keyed(mode string, key ...string) table.Options { return table.Options{Mode: mode, Key: key} }

func TestEachModeKeepsItsWordAndMakesItsIndex(t *testing.T) {
	const ordered = "SELECT * FROM t ORDER BY 1, 2"
	r := newRig(t)
	r.each("append", func(r rig) {
		r.add("id\n1\n1\n", "id\n2\n").ok().counts(1, 0, 0, 0)
		r.want(allRows, "1", "1", "2")
		r.want(indexes)
		r.table(keyed(table.Upsert, "id"), "id\n3\n").fails("(id)=(1)", "delete-insert")
	})
	r.each("append with a key", func(r rig) {
		r.table(keyed(table.Append, "id"), "id,v\n1,a\n2,b\n\n1,c\n3,d\n").fails(`line 5, column "id"`, "(id)=(1)", "--mode upsert")
	})
	r.each("overwrite empties the table once", func(r rig) {
		r.add("id,old\n1,x\n2,y\n").ok()
		r.table(keyed(table.Overwrite), "id\n3\n").ok().counts(1, 0, 0, 2)
		r.table(keyed(table.Overwrite), "id\n4\n", "id\n5\n").ok()
		r.want(allRows, "4|∅", "5|∅")
	})
	r.each("upsert", func(r rig) {
		upsert := keyed(table.Upsert, "City", "id")
		r.table(upsert, "id,city,v,w\n1,a,x,keep\n2,a,y,keep\n1,a,z,keep\n").ok("same key: 1").counts(2, 0, 1, 0)
		untouched := r.rows("SELECT xmin, ctid FROM t WHERE id = 2")
		r.table(upsert, "id,city,v\n1,a,\n2,a,y\n1,b,new\n").ok().counts(1, 1, 1, 0)
		r.want(ordered, "1|a|∅|keep", "1|b|new|∅", "2|a|y|keep")
		r.want("SELECT xmin, ctid FROM t WHERE id = 2", untouched...)
		r.table(upsert, "id,city\n2,a\n3,a\n").ok().counts(1, 0, 1, 0)
		r.want(indexes, "UNIQUE btree (city, id)")
		r.table(upsert, "id,city\n4,\n").fails(`line 2, column "city"`, "no value")
		r.table(upsert, `{"id":4}`).fails(`line 1, column "city"`, "no value")
		r.table(upsert, "id,town\n4,a\n").fails(`no column "city"`, `"town"`)
	})
	r.each("upsert into partitions", func(r rig) {
		r.Exec(r.t, "CREATE TABLE t (id int, doc json) PARTITION BY HASH (id); CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)")
		r.table(keyed(table.Upsert, "id"), `{"id":1,"doc":[1]}`, "{\"id\":1,\"doc\":[2]}\n{\"id\":2}").ok().counts(1, 1, 0, 0)
	})
	r.each("delete-insert", func(r rig) {
		replace := keyed(table.DeleteInsert, "day")
		r.table(replace, "day,v\n1,a\n1,b\n2,c\n", "day,v\n1,d\n1,d\n3,e\n").ok().counts(3, 0, 0, 2)
		r.want(ordered, "1|d", "1|d", "2|c", "3|e")
		r.want(indexes, "btree (day)")
		r.table(replace, "day,v\n1,a\nNULL,b\n").fails(`line 3, column "day"`, "no value")
	})
	r.each("files merge in the order given", func(r rig) {
		slow := "id,v\n" + strings.Repeat("1,first\n", 30_000)
		r.table(keyed(table.Upsert, "id"), slow, "id,v\n1,second\n", "id,v\n1,third\n", "id,v\n1,last\n").ok()
		r.want(allRows, "1|last")
	})
	r.each("a GIN index and the mirror's key are made once", func(r rig) {
		r.table(table.Options{GIN: true, Mirror: true}, `{"doc":{"a":1}}`, `{"doc":[]}`).ok("_row_id")
		r.want(indexes, "UNIQUE btree (_row_id)", "gin (doc)")
	})
	r.each("two loads create one table", func(r rig) {
		var loads sync.WaitGroup
		var outcomes [2]outcome
		for i := range outcomes {
			loads.Go(func() { outcomes[i] = r.add(fmt.Sprintf("c%d\n1\n", i)) })
		}
		loads.Wait()
		outcomes[0].ok()
		outcomes[1].ok()
		r.want("SELECT count(c0), count(c1) FROM t", "1|1")
	})
}

func TestBadRowIsNamedAndLeavesTheTableAsItWas(t *testing.T) {
	r := newRig(t)
	r.Exec(t, `CREATE TABLE t (id smallint PRIMARY KEY, code varchar(3), token uuid, n int CHECK (n > 0), name text NOT NULL DEFAULT 'x', day date);
		INSERT INTO t (id) VALUES (1)`)
	types, rows := r.rows(allTypes), r.rows("SELECT xmin, * FROM t")
	for _, c := range []struct{ column, good, bad, cause string }{
		{"code", "abc", "abcd", "too long"},
		{"token", "", "nonsense", "uuid"},
		{"n", "1", "-1", "check constraint"},
		{"n", "1", "many", "not a number"},
		{"name", "a", "", "null value"},
		{"day", "2024-01-01", "2024-01-01T08:00Z", "time zone"},
		{"day", "2024-01-01", "2024-02-30", "not a date"},
		{"code", "abc", "caf\xe9", "not UTF-8"},
		{"code", "abc", `a"b`, "quote"},
	} {
		file := "id,added," + c.column + "\n"
		for line := 2; line < 40; line++ {
			file += fmt.Sprintf("%d,new,%s\n", 50_000+line, map[bool]string{true: c.bad, false: c.good}[line == 23])
		}
		for _, mode := range []string{table.Overwrite, table.Upsert} {
			r.table(keyed(mode, "id"), file, "id\n2\n").fails(`1.csv: line 23, column "`+c.column+`"`, c.cause, "nor from the 1 file after it")
		}
	}
	r.want(allTypes, types...)
	r.want("SELECT xmin, * FROM t", rows...)
	r.want("SELECT relname FROM pg_class WHERE relpersistence = 't'")

	r.Exec(t, "CREATE VIEW narrow AS SELECT id FROM t")
	r.add("id\n50000\n").fails("change the columns", "narrow")
}

func TestOptionsThatCannotWorkAreRefused(t *testing.T) {
	for cause, o := range map[string]table.Options{
		`no mode "merge"`:         {Table: "t", Mode: "merge"},
		"--key id":                {Table: "t", Mode: table.Upsert},
		"twice":                   {Table: "t", Key: []string{"id", "ID"}},
		"not a table's name":      {Table: "a.b.c"},
		"too long":                {Table: strings.Repeat("t", 64)},
		"belongs to the pipeline": {Table: "NY_CITIBIKE.Stations", Mode: table.Overwrite},
	} {
		if _, err := table.New(o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: got %v, want %q", o, err, cause)
		}
	}
}
