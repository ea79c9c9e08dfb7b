package local_test

import (
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestServersKeepTheirDataThroughAKillAndAStop(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, "CREATE TABLE kept AS SELECT 7 AS n")
	bed.ExecCH(t, "CREATE TABLE ny_citibike.kept ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n")
	for _, end := range []func(*local.Server){(*local.Server).Kill, (*local.Server).Stop} {
		for _, server := range []*local.Server{bed.Postgres, bed.Shards[0]} {
			end(server)
			testbed.Must(t, testbed.Equal(server.Running(), false))
			testbed.Must(t, server.Start(t.Context()))
		}
		bed.PG.Reset()
		testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT n FROM kept"), 7))
		testbed.Must(t, testbed.Equal(testbed.CH[uint8](t, bed.Servers, "SELECT n FROM ny_citibike.kept"), 7))
	}
}

func TestPostgresSortsByBytesAndKnowsUnicodeCase(t *testing.T) {
	bed := testbed.Blank(t)
	testbed.Must(t, testbed.Equal(testbed.PG[bool](t, bed.Servers, "SELECT 'Z' < 'a' AND lower('É') = 'é'"), true))
}

func TestClickHouseDefaultUserHasNoQuotaLeft(t *testing.T) {
	options := testbed.Blank(t).CHOptions()
	options.Auth = clickhouse.Auth{Username: "default"}
	conn, err := clickhouse.Open(options)
	testbed.Must(t, err)
	defer conn.Close()
	for _, statement := range []string{"SELECT * FROM numbers(1)", "SYSTEM STOP LISTEN HTTP"} {
		err := conn.Exec(t.Context(), statement)
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), "quota") {
			t.Errorf("%s as the default user: got %v, want a spent quota", statement, err)
		}
	}
}

func TestClickHouseOutlivesAClientWithTheWrongPassword(t *testing.T) {
	bed := testbed.Blank(t)
	options := bed.CHOptions()
	options.Auth.Password = "wrong"
	conn, err := clickhouse.Open(options)
	testbed.Must(t, err)
	defer conn.Close()
	for range 20 {
		testbed.Must(t, testbed.Equal(db.Classify(conn.Ping(t.Context())), db.BadPassword))
	}
	testbed.Must(t, bed.CH.Ping(t.Context()))
}

func TestClusterListsBothShards(t *testing.T) {
	bed := testbed.Cluster(t)
	nodes, err := bed.Nodes(t.Context())
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(len(nodes), 2))
	testbed.Must(t, nodes[1].CH.Ping(t.Context()))
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT uniqExact(tcpPort()) FROM cluster(?, system.one)", testbed.ClusterName), 2))
}
