package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/apitest"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// awaitRemote waits until a query, answered by ClickHouse, gives the rows.
func awaitRemote(t *testing.T, p *testbed.Program, sql, rows string) {
	t.Helper()
	testbed.Eventually(t, sql, func() error {
		var answer struct {
			Rows    json.RawMessage
			Verdict string
		}
		result := p.Run(t, "query", "--format", "json", sql)
		if err := json.Unmarshal([]byte(result.Stdout), &answer); err != nil || answer.Verdict == "local" {
			return fmt.Errorf("%+v", result)
		}
		return testbed.Equal(strings.Join(strings.Fields(string(answer.Rows)), ""), rows)
	})
}

// awaitMirrorError waits until route 4 fails with the phrase, and returns its whole error.
func awaitMirrorError(t *testing.T, p *testbed.Program, phrase string) string {
	t.Helper()
	return routeOf(awaitStatus(t, p, phrase, func(s status.Status) error {
		if route := routeOf(s, "mirror"); route.State != status.Failing || !strings.Contains(route.Error, phrase) {
			return fmt.Errorf("%+v", route)
		}
		return nil
	}), "mirror").Error
}

// quietly returns the program on servers where nothing but the test writes.
func quietly(t *testing.T) (*testbed.Program, *testbed.Bed) {
	p, bed := testbed.NewProgram(t), testbed.Fresh(t)
	p.Env = append(append(p.Env, bed.Env()...), newPublisher(t).env()...)
	bed.Exec(t, "UPDATE ny_citibike_ctl.routes SET wanted = false WHERE name IN ('feed', 'sync', 'trips')")
	return p, bed
}

func TestAnotherProductsTablesAreReadAndNeverWrittenWithoutAResync(t *testing.T) {
	p, bed := quietly(t)
	byHand(t, bed, "peerdb")
	bed.Exec(t, `INSERT INTO ny_citibike.stations (station_id, name, lat, lon, capacity) VALUES ('a', 'North', 40.75, -73.99, 20), ('b', 'South', 40.74, -73.99, 30);
		INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available, is_renting) VALUES (1, '2026-01-01 12:00Z', 4, true), (2, '2026-01-01 12:00Z', 5, false)`)
	slot := "peerflow_slot_mirror_" + strings.ReplaceAll(apitest.Pipe, "-", "__")
	makeSlots(t, bed, slot)
	pipes := apitest.ClickPipes(t)
	pipes.Set("Paused")
	p.Env = append(p.Env, "CITIBIKE_MIRROR_DRIVER=clickpipes", "CITIBIKE_MIRROR_CLICKPIPES_URL="+pipes.URL,
		"CITIBIKE_MIRROR_CLICKPIPES_ORGANIZATION="+apitest.Organization, "CITIBIKE_MIRROR_CLICKPIPES_SERVICE="+apitest.Service,
		"CITIBIKE_MIRROR_CLICKPIPES_ID="+strings.ToUpper(apitest.Pipe), "CITIBIKE_MIRROR_CLICKPIPES_KEY_ID="+apitest.KeyID, "CITIBIKE_MIRROR_CLICKPIPES_KEY_SECRET="+apitest.Secret)
	run := p.Start(t, "run")
	awaitRemote(t, p, "SELECT name, count(*), sum(num_bikes_available), bool_and(is_renting), max(polled_at) = '2026-01-01 12:00Z' FROM stations JOIN station_status USING (station_key) GROUP BY 1 ORDER BY 1",
		`[["North","1","4","t","t"],["South","1","5","f","t"]]`)
	awaitRemote(t, p, "SELECT station_id FROM stations ORDER BY 1", `[["a"],["b"]]`)
	if s := awaitRoutes(t, p, status.Stopped, "mirror"); !s.Slots.Value.Slots[0].Ours {
		t.Errorf("the pipe's slot is not known: %+v", s.Slots)
	}
	run.Terminate(t)
	if _, _, commands := pipes.Seen(); commands != "[]" {
		t.Errorf("a pipe that someone paused was sent %s", commands)
	}

	p.Env = append(p.Env, "CITIBIKE_MIRROR_DRIVER=builtin")
	p.Start(t, "run")
	awaitStatus(t, p, "the builtin mirror's refusal", func(s status.Status) error {
		return testbed.Equal(strings.Count(fmt.Sprint(s.Mirror.Value.Tables), "another mirror made"), 3)
	})
	bed.Exec(t, "UPDATE ny_citibike.stations SET name = 'Renamed' WHERE station_id = 'b'")
	wantExit(t, p, 1, "verify", "stations")
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM ny_citibike.stations"), 5))
	p.OK(t, "resync", "stations")
	awaitRemote(t, p, "SELECT name FROM stations ORDER BY 1", `[["North"],["Renamed"]]`)
	p.OK(t, "teardown", "--yes", "--skip-delivery")
	wantSlots(t, bed, slot)
}

func TestMaterializedPostgreSQLCarriesWhatItCanAndNamesTheRest(t *testing.T) {
	p, bed := quietly(t)
	bed.Exec(t, `CREATE TABLE "Goals" (id int PRIMARY KEY, who text, own boolean, at timestamptz, xg numeric(4, 2));
		INSERT INTO "Goals" VALUES (1, 'Ada', true, '2026-01-01 12:00:00.5Z', 0.25), (2, 'Bo', false, NULL, NULL), (3, NULL, NULL, NULL, NULL);
		CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY RANGE (id);
		CREATE TABLE whole (id int PRIMARY KEY); ALTER TABLE whole REPLICA IDENTITY FULL;
		CREATE TABLE nans (id int PRIMARY KEY, n numeric); INSERT INTO nans VALUES (1, 'NaN');
		ALTER TABLE ny_citibike.stations REPLICA IDENTITY FULL`)
	makeSlots(t, bed, "citibike") // the name that the engine takes by default, dropping any slot that has it
	p.Env = append(p.Env, "CITIBIKE_MIRROR_DRIVER=materialized_postgresql", "CITIBIKE_MIRROR_TABLES=public.Goals,parted,whole,nans")
	bed.Exec(t, "CREATE PUBLICATION citibike_ch_publication; ALTER DATABASE citibike SET timezone = 'Europe/London'")
	run := p.Start(t, "run")
	for _, obstacle := range []string{"ClickHouse would drop it", "would shift every time"} {
		_, remedy, _ := strings.Cut(awaitMirrorError(t, p, obstacle), "run: ")
		bed.Exec(t, remedy)
	}
	s := awaitRoutes(t, p, status.Running, "mirror")
	testbed.Must(t, testbed.Equal(wantPanes(t, s),
		"stations streaming, station_status streaming, sim_trips streaming, trip_history paused, Goals streaming, parted stopped, whole stopped, nans stopped"))
	wantExit(t, p, 1, "resync parted", "public.parted is partitioned")
	wantExit(t, p, 0, "status", "public.whole has a replica identity", "could not copy public.nans")

	const goals = `SELECT id, who, own, at = '2026-01-01 12:00:00.5Z', xg FROM "Goals" ORDER BY id`
	bed.Exec(t, `DELETE FROM "Goals" WHERE id = 2; UPDATE "Goals" SET id = 4 WHERE id = 3`)
	awaitRemote(t, p, goals, `[["1","Ada","t","t","0.25"],["4",null,null,null,null]]`)
	awaitRemote(t, p, `SELECT count(*), count(*) FILTER (WHERE own) FROM "Goals"`, `[["2","1"]]`)

	// A pause lasts through a restart of ClickHouse, and loses nothing.
	p.OK(t, "route", "stop", "mirror")
	bed.Exec(t, `UPDATE "Goals" SET who = 'Cy' WHERE id = 4`)
	if steps := checklist(t, p); steps["delivered"].State != status.StepToDo || steps["mirror"].State != status.StepToDo || !strings.Contains(steps["slot"].Detail, "retains") {
		t.Errorf("a paused mirror: %+v", steps)
	}
	bed.Shards[0].Kill()
	testbed.Must(t, bed.Shards[0].Start(t.Context()))
	testbed.Eventually(t, "the copy that ClickHouse makes for want of its slot", func() error {
		var rows uint64
		err := bed.CH.QueryRow(t.Context(), "SELECT count() FROM ny_citibike_materialized.`public.Goals` WHERE _version = 1 AND who = 'Cy'").Scan(&rows)
		return errors.Join(err, testbed.Equal(rows, 1))
	})
	awaitRoutes(t, p, status.Stopped, "mirror")
	bed.Exec(t, `DELETE FROM "Goals" WHERE id = 1`)
	p.OK(t, "route", "start", "mirror")
	awaitRemote(t, p, goals, `[["4","Cy",null,null,null]]`)

	// With another list of tables it starts over, and carries the whole pipeline.
	run.Terminate(t)
	p.Env = append(p.Env, "CITIBIKE_MIRROR_TABLES=public.Goals")
	p.Start(t, "run")
	awaitRoutes(t, p, status.Running, "pushdown")
	p.OK(t, "route", "start", "feed", "sync", "trips")
	awaitRoundTrip(t, p)
	awaitStatus(t, p, "the panes to find the copies", func(s status.Status) error {
		return errors.Join(testbed.Equal(s.Churn.Value.Stations, 2), testbed.Equal(strings.Contains(fmt.Sprint(s.Disk.Value), "public.Goals"), true))
	})
	p.OK(t, "route", "stop", "feed", "sync", "trips")
	wantNoFailedCheck(t, p)

	bed.Exec(t, `TRUNCATE "Goals"; ALTER TABLE ny_citibike.sim_trips ADD COLUMN tip int`)
	wantExit(t, p, 0, "status", "truncated", "column tip was added")
	wantExit(t, p, 1, "verify", "Goals")
	testbed.Eventually(t, "a moment between two of ClickHouse's reads", func() error {
		_, err := bed.PG.Exec(t.Context(), "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name <> 'citibike'")
		return err
	})
	awaitMirrorError(t, p, "was dropped")
	p.OK(t, "resync", "--all")
	p.OK(t, "verify")

	bed.Exec(t, "CREATE TABLE unpublished AS SELECT 1") // which the slot never moves past
	testbed.Must(t, testbed.Equal(checklist(t, p)["delivered"].State, status.StepDone))
	wantExit(t, p, 0, "teardown --yes", "[x] 3", "[x] 4")
	wantSlots(t, bed, "citibike")
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT count(*) FROM pg_publication"), 0))
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM system.databases WHERE engine = 'MaterializedPostgreSQL'"), 0))
	p.OK(t, "route", "start", "mirror")
	p.OK(t, "verify")
}
