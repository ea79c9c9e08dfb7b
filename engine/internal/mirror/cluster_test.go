package mirror_test

import (
	"errors"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func (r *rig) onEachShard(query string) (values []uint64) {
	nodes, err := r.Nodes(r.t.Context())
	testbed.Must(r.t, err)
	values = make([]uint64, len(nodes))
	for i, node := range nodes {
		testbed.Must(r.t, node.CH.QueryRow(r.t.Context(), query).Scan(&values[i]))
	}
	return values
}

func TestFactsAreShardedByKeyAndStationsAreWholeOnEveryShard(t *testing.T) {
	r := rigOn(t, testbed.Cluster(t), wide+"INSERT INTO ny_citibike.stations (station_id) SELECT generate_series(1, 50)", "wide")
	r.start()
	r.wait()
	r.exec("UPDATE wide SET n = 1 WHERE id % 2 = 0", "DELETE FROM wide WHERE id > 3000", "ALTER TABLE wide ADD COLUMN more int DEFAULT 7",
		"UPDATE wide SET id = -id, more = 8 WHERE id < 100", "DELETE FROM ny_citibike.stations WHERE station_key > 40")
	r.same("wide", "id", "n", "more")
	r.verifies()
	facts, stations := r.onEachShard("SELECT count() FROM ny_citibike.wide_local FINAL"), r.onEachShard("SELECT count() FROM ny_citibike.stations FINAL")
	if facts[0] < 1000 || facts[1] < 1000 || facts[0]+facts[1] != 3000 || stations[0] != 40 || stations[1] != 40 {
		t.Errorf("the shards have %v facts and %v stations", facts, stations)
	}
	if rows := r.pane("wide").Rows; rows < 3000 {
		t.Errorf("the pane counts %d rows, which is not all shards", rows)
	}

	nodes, err := r.Nodes(t.Context())
	testbed.Must(t, err)
	testbed.Must(t, nodes[1].CH.Exec(t.Context(), "ALTER TABLE ny_citibike.stations DELETE WHERE station_key = 7 SETTINGS mutations_sync = 2"))
	if found := r.verify().Tables[0]; found.Differing != 1 || found.FirstKey[0] != "7" {
		t.Errorf("verify missed a station that only the second shard lacks: %+v", found)
	}
	testbed.Must(t, r.mirror.Resync(t.Context()))
	r.wait()
	r.exec("TRUNCATE wide; INSERT INTO wide VALUES (1, 1)")
	r.same("wide", "id", "n")
	r.verifies()
}

func TestShardKilledUnderLoadPausesTheMirrorAndFailsQueries(t *testing.T) {
	ctx := t.Context()
	r := rigOn(t, testbed.Cluster(t), "DROP SCHEMA ny_citibike CASCADE;"+wide, "wide")
	control, _ := r.Lead(t, r.mirror.Route())
	r.wait()
	stop := r.keepWriting(churnWide)
	r.wait()
	r.Shards[1].Kill()
	r.exec("INSERT INTO wide SELECT i, 0 FROM generate_series(10000, 10100) i")
	undelivered, err := source.Signal(ctx, r.PG)
	testbed.Must(t, err)
	testbed.Eventually(t, "the route to fail", func() error {
		route, err := control.State(ctx, "mirror")
		return errors.Join(err, testbed.Equal(route.State, "failing"))
	})
	var partial uint64
	if r.CH.QueryRow(ctx, "SELECT count() FROM ny_citibike.wide FINAL").Scan(&partial) == nil {
		t.Errorf("a query answered %d from one shard", partial)
	}
	if _, err := r.mirror.Probe(ctx); err == nil {
		t.Error("the pane does not show the shard as down")
	}
	if slot, err := source.ReadSlot(ctx, r.PG); err != nil || slot.Confirmed >= undelivered {
		t.Errorf("the slot is confirmed to %s, past %s (%v)", slot.Confirmed, undelivered, err)
	}

	testbed.Must(t, r.Shards[1].Start(ctx))
	r.wait()
	stop()
	r.same("wide", "id", "n")
	r.verifies()
}
