package mirror_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestAddedColumnFollowsInPlaceAndOldRowsReadItsDefault(t *testing.T) {
	r := newRig(t, items+"INSERT INTO items VALUES (1, 'copied')", "items")
	var changes atomic.Int32
	r.mirror.Changed = func() { changes.Add(1) }
	r.exec("ALTER DATABASE " + r.PGConfig().Database + " SET DateStyle = 'German'")
	r.PG.Reset()
	r.start()
	r.wait()
	before := r.copyID("items")
	r.exec("ALTER TABLE items ADD COLUMN n int DEFAULT 7")
	r.same("items", "id", "n")

	r.replayed("INSERT INTO items VALUES (2, 'before the columns', 8)",
		`ALTER TABLE items ADD COLUMN plain text, ADD COLUMN "it's" text NOT NULL DEFAULT 'a\''b', ADD COLUMN span interval DEFAULT '1 day',
			ADD COLUMN day date DEFAULT '2024-02-03', ADD COLUMN price numeric(6, 2) DEFAULT 1.25, ADD COLUMN blank text DEFAULT '',
			ADD COLUMN at timestamptz DEFAULT now(), ADD COLUMN ratio float8 DEFAULT 0.1;
		 ALTER TABLE items ALTER COLUMN span SET DEFAULT '2 days'; INSERT INTO items (id, plain) VALUES (3, 'after')`)
	r.same("items", "id", "n", "plain", `"it's"`, "span", "price", "blank")
	r.verifies()
	testbed.Must(t, testbed.Equal(r.copyID("items"), before))
	testbed.Must(t, testbed.Equal(changes.Load(), 3))
}

func TestOtherChangesOfShapeAreFollowedByAFreshCopy(t *testing.T) {
	r := running(t, `CREATE TYPE mood AS ENUM ('sad');
		CREATE TABLE shapes (id serial PRIMARY KEY, n smallint NOT NULL DEFAULT 1, old text, feeling mood DEFAULT 'sad');
		INSERT INTO shapes (old) VALUES ('a')`, "shapes")
	for _, c := range []struct{ change, columns string }{
		{"ALTER TABLE shapes RENAME old TO renamed", "renamed"},
		{"ALTER TABLE shapes DROP renamed, ADD renamed text", "renamed"},
		{"ALTER TABLE shapes DROP renamed", "n"},
		{"ALTER TABLE shapes ALTER n TYPE bigint; UPDATE shapes SET n = 5000000000", "n"},
		{"ALTER TABLE shapes ALTER n TYPE bigint USING n + id", "n"},
		{"ALTER TABLE shapes ALTER n DROP NOT NULL; UPDATE shapes SET n = NULL WHERE id = 1", "n"},
		{"ALTER TABLE shapes ADD token uuid DEFAULT gen_random_uuid()", "token"},
		{"ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'", "feeling"},
		{"ALTER TABLE shapes DROP CONSTRAINT shapes_pkey, ADD PRIMARY KEY (token); UPDATE shapes SET id = 0", "token"},
		{"ALTER PUBLICATION ny_citibike_pub DROP TABLE shapes", "token"},
		{"DROP TABLE shapes; CREATE TABLE shapes (id serial PRIMARY KEY, other date)", "other"},
	} {
		t.Log(c.change)
		r.exec("INSERT INTO shapes DEFAULT VALUES", c.change+"; INSERT INTO shapes DEFAULT VALUES")
		r.same("shapes", "id", c.columns)
	}
	r.verifies()
}

func TestPartitionsAreMirroredAsOneTable(t *testing.T) {
	const name = `"Mixed Case"`
	r := running(t, strings.ReplaceAll(`CREATE TABLE @ ("Id" int, "Zone" int, "Note" text, PRIMARY KEY ("Id", "Zone")) PARTITION BY LIST ("Zone");
		CREATE TABLE one PARTITION OF @ FOR VALUES IN (1);
		CREATE TABLE "Two" ("Note" text, "Zone" int NOT NULL, "Id" int NOT NULL);
		ALTER TABLE @ ATTACH PARTITION "Two" FOR VALUES IN (2);
		INSERT INTO @ VALUES (10, 1, 'copied'), (20, 2, 'copied')`, "@", name), "public."+name)
	for _, c := range []struct {
		change  string
		inPlace bool
	}{
		{`INSERT INTO @ VALUES (21, 2, 'streamed'); UPDATE @ SET "Zone" = 2 WHERE "Id" = 10; DELETE FROM @ WHERE "Id" = 20`, true},
		{`CREATE TABLE three PARTITION OF @ FOR VALUES IN (3); INSERT INTO @ VALUES (30, 3, 'born a partition')`, true},
		{`CREATE TABLE four (LIKE @); INSERT INTO four VALUES (40, 4, 'attached'); ALTER TABLE @ ATTACH PARTITION four FOR VALUES IN (4)`, false},
		{`UPDATE @ SET "Note" = 'updated'`, true},
		{`ALTER TABLE @ DETACH PARTITION three`, false},
		{`TRUNCATE four`, false},
		{`TRUNCATE @; INSERT INTO @ VALUES (11, 1, 'last')`, true},
	} {
		t.Log(c.change)
		before := r.copyID("Mixed Case")
		r.exec(strings.ReplaceAll(c.change, "@", name))
		r.same(name, `"Id"`, `"Zone"`, `"Note"`)
		testbed.Must(t, testbed.Equal(r.copyID("Mixed Case") == before, c.inPlace))
	}
	r.verifies()
}

func TestTablesThatCannotBeMirroredAreRefusedBeforeTheyArePublished(t *testing.T) {
	refusals := map[string]string{
		"keyless": "no primary key", "deferred": "deferrable", "volatile": "unlogged", "a_view": "not a table",
		"absent": "does not exist", "reserved": "_peerdb_",
	}
	tables := []string{"items"}
	for table := range refusals {
		tables = append(tables, table)
	}
	r := newRig(t, items+`CREATE TABLE keyless (n int); CREATE TABLE deferred (n int PRIMARY KEY DEFERRABLE);
		CREATE UNLOGGED TABLE volatile (n int PRIMARY KEY); CREATE VIEW a_view AS SELECT 1 AS n;
		CREATE TABLE reserved (n int PRIMARY KEY, _peerdb_version int); INSERT INTO keyless VALUES (1)`, tables...)
	r.start()
	r.wait("items")
	for table, cause := range refusals {
		failsWith(t, r.tryWait("public."+table), "public."+table, cause, "mirror.tables")
	}
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, r.Servers, "SELECT string_agg(tablename, ',') FROM pg_publication_tables"), "items"))
	r.exec("UPDATE keyless SET n = 2", "ALTER TABLE keyless ADD PRIMARY KEY (n)")
	r.wait("keyless")
	testbed.Must(t, r.differs("keyless", "n"))

	r.exec("ALTER TABLE keyless DROP CONSTRAINT keyless_pkey")
	failsWith(t, r.tryWait("keyless"), "no primary key")
	testbed.Eventually(t, "updates to work again", func() error {
		_, err := r.PG.Exec(t.Context(), "UPDATE keyless SET n = 3")
		return err
	})
}

func TestGeneratedColumnsAreLeftOutAndUpdatesStillWork(t *testing.T) {
	r := running(t, `CREATE TABLE docs (id int PRIMARY KEY, n int, size int GENERATED ALWAYS AS (length(body)) STORED, body text);
		INSERT INTO docs (id, n, body) VALUES (1, 0, `+longText+")", "docs")
	before := r.copyID("docs")
	r.exec("UPDATE docs SET n = 1")
	r.same("docs", "id", "n", "body")
	testbed.Must(t, testbed.Equal(r.copyID("docs"), before))
	if note := r.pane("docs").Note; !strings.HasSuffix(note, "left out: size") {
		t.Errorf("the note is %q", note)
	}
	if testbed.PG[int](t, r.Servers, "SELECT current_setting('server_version_num')::int") < 180000 {
		return
	}
	r.exec("ALTER TABLE docs ADD twice int GENERATED ALWAYS AS (2 * n) VIRTUAL")
	failsWith(t, r.tryWait(), "REPLICA IDENTITY DEFAULT")
	r.exec("ALTER TABLE docs REPLICA IDENTITY DEFAULT")
	r.wait()
	r.exec("UPDATE docs SET n = 2")
	r.same("docs", "id", "n", "body")
}
