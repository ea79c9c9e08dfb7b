package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// tripFacts is a file's entry in expected.json.
type tripFacts struct {
	Rows       int            `json:"row_count"`
	First      string         `json:"min_start_time"`
	Last       string         `json:"max_start_time"`
	NoEnd      int            `json:"empty_end_station"`
	NoStart    int            `json:"empty_start_station"`
	NoEndPlace int            `json:"empty_end_coordinates"`
	Backwards  int            `json:"ends_before_start"`
	NoBirth    map[string]int `json:"null_birth_years"`
	Shapes     map[string]int `json:"station_id_shapes"`
}

// Each file holds one month, and its name begins with it.
const (
	tripCounts = `count(*), count(*) - count(end_station_id), count(*) - count(start_station_id), count(*) - count(end_lat),
		count(CASE WHEN ended_at < started_at THEN 1 END), count(bike_id) - count(birth_year)`
	tripsInPG = `SELECT concat_ws(' ', ` + tripCounts + `, to_char(min(wall), 'YYYY-MM-DD HH24:MI:SS.US'), to_char(max(wall), 'YYYY-MM-DD HH24:MI:SS.US'))
		FROM ny_citibike.trip_history, timezone('America/New_York', started_at) wall WHERE to_char(wall, 'YYYYMM') = $1`
	tripsInCH = `WITH toTimeZone(started_at, 'America/New_York') AS wall
		SELECT assumeNotNull(concatWithSeparator(' ', ` + tripCounts + `, toString(min(wall)), toString(max(wall))))
		FROM ny_citibike.trip_history FINAL WHERE toString(toYYYYMM(wall)) = ?`
	shapesInPG = `SELECT json_object_agg(shape, n) FROM (
		SELECT regexp_replace(id, '\d', '9', 'g') AS shape, count(DISTINCT id) AS n
		FROM ny_citibike.trip_history, unnest(ARRAY[start_station_id, end_station_id]) id
		WHERE id IS NOT NULL AND to_char(timezone('America/New_York', started_at), 'YYYYMM') = $1 GROUP BY 1) shapes`
)

func wantTripFacts(t *testing.T, bed *testbed.Bed, files map[string]tripFacts) {
	t.Helper()
	micro := func(at string) string { return at + ".000000"[len(at)-len("2006-01-02 15:04:05"):] }
	total := 0
	for name, f := range files {
		// expected.json counts empty cells. Where a file says NA, there is no coordinate either.
		text, err := os.ReadFile(testbed.SharedData(t, "trips", name))
		testbed.Must(t, err)
		f.NoEndPlace += bytes.Count(text, []byte(",NA,NA,"))
		month := name[:6]
		want := fmt.Sprintf("%d %d %d %d %d %d %s %s", f.Rows, f.NoEnd, f.NoStart, f.NoEndPlace, f.Backwards, f.NoBirth[""]+f.NoBirth[`\N`], micro(f.First), micro(f.Last))
		if err := errors.Join(
			testbed.Equal(testbed.CH[string](t, bed.Servers, tripsInCH, month), want),
			testbed.Equal(testbed.PG[string](t, bed.Servers, tripsInPG, month), want),
			testbed.Equal(fmt.Sprint(testbed.PG[map[string]int](t, bed.Servers, shapesInPG, month)), fmt.Sprint(f.Shapes)),
		); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		total += f.Rows
	}
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM ny_citibike.trip_history FINAL"), uint64(total)))
}

func zipOf(t *testing.T, members map[string][]byte) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, data := range members {
		w, err := z.Create(name)
		testbed.Must(t, err)
		_, err = w.Write(data)
		testbed.Must(t, err)
	}
	testbed.Must(t, z.Close())
	return out.Bytes()
}

func fileOf(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	testbed.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestPublishedTripsReachBothEnginesOnceFromFilesAndFromAZip(t *testing.T) {
	var expected struct{ Files map[string]tripFacts }
	text, err := os.ReadFile(testbed.SharedData(t, "trips", "expected.json"))
	testbed.Must(t, errors.Join(err, json.Unmarshal(text, &expected)))
	paths, err := filepath.Glob(testbed.SharedData(t, "trips", "*.csv"))
	testbed.Must(t, errors.Join(err, testbed.Equal(len(paths), len(expected.Files))))
	bed, p := testbed.Fresh(t), testbed.NewProgram(t)
	p.Env = append(p.Env, bed.Env()...)

	wantPhrases(t, p.OK(t, append([]string{"load"}, paths...)...), "7,265 inserted. ClickHouse has them too.", "0 of 4,020 station ids matched")
	wantTripFacts(t, bed, expected.Files)

	members := map[string][]byte{"__MACOSX/._all.csv": []byte("\x00\x05\x16\x07")}
	for _, path := range paths {
		members["all/"+filepath.Base(path)], err = os.ReadFile(path)
		testbed.Must(t, err)
	}
	members["again.zip"] = zipOf(t, map[string][]byte{"202409_1.csv": members["all/202409-nyc.csv"]})
	archive := fileOf(t, "all.zip", string(zipOf(t, members)))
	versions := func() string {
		return testbed.PG[string](t, bed.Servers, `SELECT md5(string_agg(concat(xmin, xmax, ctid), '' ORDER BY ride_id)) ||
			(SELECT sum(pg_relation_size(relid)) FROM pg_partition_tree('ny_citibike.trip_history')) FROM ny_citibike.trip_history`) +
			testbed.CH[string](t, bed.Servers, "SELECT toString((count(), max(_peerdb_version))) FROM ny_citibike.trip_history")
	}
	before := versions()
	wantPhrases(t, p.OK(t, "load", archive), "Loaded 7 files", "9,298 rows read, 0 inserted, 9,298 skipped")
	testbed.Must(t, testbed.Equal(versions(), before))

	// The first load was copied. This one is streamed, into a partition that the mirror has not seen.
	bed.Exec(t, "TRUNCATE ny_citibike.trip_history")
	wantPhrases(t, p.OK(t, "load", archive), "7,265 inserted, 2,033 skipped. ClickHouse has them too.")
	wantTripFacts(t, bed, expected.Files)
	for _, preset := range []string{"real-trips-by-day", "real-busiest-stations", "real-busiest-routes", "real-riders"} {
		var answer struct {
			Rows    [][]*string
			Verdict string
		}
		testbed.Must(t, json.Unmarshal([]byte(p.OK(t, "query", "--preset", preset, "--compare", "--format", "json")), &answer))
		if answer.Verdict != "pushed" || len(answer.Rows) == 0 {
			t.Errorf("%s is %s, with %d rows", preset, answer.Verdict, len(answer.Rows))
		}
	}
	p.OK(t, "load", fileOf(t, "new.csv", "ride_id,started_at,ended_at\na,2025-01-01 08:00,\n"))
	testbed.Must(t, testbed.Equal(testbed.CH[string](t, bed.Servers, "SELECT argMax(ride_id, started_at) FROM ny_citibike.trip_history FINAL"), "a"))
}

func TestLoadedTableStaysMirroredThroughChangesOfItsColumns(t *testing.T) {
	bed, p := testbed.Fresh(t), testbed.NewProgram(t)
	p.Env = append(p.Env, bed.Env()...)
	load := func(text string, flags ...string) testbed.Result {
		return p.Run(t, append([]string{"load", fileOf(t, "goals.jsonl", text), "--table", "Sport.Goals"}, flags...)...)
	}
	mirrored := func(result testbed.Result, columns, want string) {
		t.Helper()
		wantPhrases(t, result.Stdout+result.Stderr, "ClickHouse has them too")
		query := "SELECT toString(arraySort(groupArray((" + columns + ")))) FROM ny_citibike.goals FINAL"
		testbed.Must(t, testbed.Equal(testbed.CH[string](t, bed.Servers, query), want))
	}
	mirrored(load("{\"id\":1,\"n\":5}\n{\"id\":2,\"n\":6}", "--mirror"), "id, n", "[(1,5),(2,6)]")
	mirrored(load(`{"id":2,"n":5000000000,"by":{"a":1}}`, "--mode", "upsert", "--key", "id"), "id, n, `by`", `[(1,5,NULL),(2,5000000000,'{"a": 1}')]`)
	mirrored(load(`{"id":3,"late":true}`, "--mode", "overwrite"), "id, late", "[(3,true)]")

	p.OK(t, "route", "stop", "mirror")
	stopped := load(`{"id":4}`)
	wantPhrases(t, stopped.Stdout, "1 inserted", "not be in ClickHouse yet", "route start mirror")
	bad, usage, readOnly := load("{\"id\":5}\n{\"id\":\"\x1b[2J\"}"), load(`{"id":6}`, "--mode", "upsert"), load(`{"id":7}`, "--read-only")
	wantPhrases(t, bad.Stderr, "goals.jsonl: line 2, column 8")
	testbed.Must(t, testbed.Equal([4]int{stopped.Code, bad.Code, usage.Code, readOnly.Code}, [4]int{0, 1, 2, 1}))
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT max(id) FROM sport.goals"), 4))
}

func TestKilledLoadLeavesTheTableAsItWasAndNoStagingTable(t *testing.T) {
	bed, p := testbed.Fresh(t), testbed.NewProgram(t)
	p.Env = append(p.Env, bed.Env()...)
	// The trigger holds the merge after it has emptied the table, changed its columns and added rows.
	bed.Exec(t, `CREATE TABLE t (id smallint); INSERT INTO t VALUES (1);
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NULL; END';
		CREATE TRIGGER hold AFTER INSERT ON t EXECUTE FUNCTION hold()`)
	const state = "SELECT concat((SELECT json_agg(t) FROM t), (SELECT pg_typeof(id) FROM t), (SELECT count(*) FROM pg_class))"
	before := testbed.PG[string](t, bed.Servers, state)
	awaitBackends := func(where string, want int) {
		testbed.Eventually(t, where, func() error {
			return testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND "+where), want)
		})
	}
	kill := func(load *testbed.Process) {
		testbed.Must(t, load.Kill())
		awaitBackends("query ~ 'pg_temp' AND state <> 'idle'", 0)
		testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, state), before))
	}
	rows := "id,added\n" + strings.Repeat("70000,new\n", 40_000)

	pipe := filepath.Join(t.TempDir(), "pipe")
	testbed.Must(t, syscall.Mkfifo(pipe, 0o600))
	staging := p.Start(t, "load", pipe, "--table", "t", "--mode", "overwrite")
	w, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	testbed.Must(t, err)
	defer w.Close()
	_, err = io.WriteString(w, rows)
	testbed.Must(t, err)
	awaitBackends("query LIKE 'COPY pg_temp%'", 1)
	kill(staging)

	merging := p.Start(t, "load", fileOf(t, "rows.csv", rows), "--table", "t", "--mode", "overwrite")
	awaitBackends("wait_event = 'PgSleep'", 1)
	awaitStatus(t, p, "another process to see the load", func(s status.Status) error {
		for _, l := range s.Loads.Value {
			if l.Table == "public.t" && l.Phase == status.LoadMerging && l.Rows == 40_000 && l.RowsPerSecond > 0 && l.SecondsLeft > 0 {
				return nil
			}
		}
		return fmt.Errorf("%+v", s.Loads)
	})
	kill(merging)
	wantPhrases(t, merging.Stderr(), "40,000 rows", "rows/s", "s left", "merging 1 of 1: rows.csv")

	screen := testbed.InTerminal(t, p.Command("load", fileOf(t, "rows.csv", rows), "--table", "t"), 300, 24)
	screen.See(`\d+%  40,000 rows  [\d,]+ rows/s  \w+ left  merging 1 of 1`)
	screen.Press("\x03")
	screen.See("rows.csv: interrupted")
	screen.Gone("rows/s")
	awaitBackends("wait_event = 'PgSleep'", 0)
	testbed.Must(t, testbed.Equal(testbed.PG[string](t, bed.Servers, state), before))
}
