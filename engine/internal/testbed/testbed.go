// Package testbed gives tests real servers, and the real binary.
//
// A package's TestMain calls [Main]. Its tests then share one Postgres and one ClickHouse, started on
// first use, and [Fresh] or [Blank] resets them. Tests that use them must not run in parallel.
package testbed

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/local"
)

// ClusterName is the name of the two-shard cluster.
const ClusterName = "two_shards"

var (
	root     string
	password = rand.Text()
	progress = slog.New(slog.NewTextHandler(os.Stderr, nil))
	started  []*local.Server
)

// Main runs a package's tests, then stops the servers and deletes their data. It does not return.
func Main(m *testing.M) {
	var err error
	if root, err = os.MkdirTemp("", "citibike-test-"); err != nil {
		panic(err)
	}
	code := m.Run()
	for _, server := range started {
		server.Kill()
	}
	_ = os.RemoveAll(root) // a backend that outlived its server may still be writing
	os.Exit(code)
}

// machines is the servers of this test process.
type machines struct {
	postgres local.Postgres
	shards   [2]local.ClickHouse
	pg       *local.Server
	ch       [2]*local.Server
}

var shared = sync.OnceValues(func() (*machines, error) {
	if root == "" {
		panic("testbed: call testbed.Main from TestMain")
	}
	programs := local.Programs{Log: progress}
	bin, err := programs.Postgres(context.Background(), root)
	if err != nil {
		return nil, err
	}
	program, err := programs.ClickHouse(context.Background())
	if err != nil {
		return nil, err
	}
	var ports [5]int
	for i := range ports {
		if ports[i], err = local.FreePort(); err != nil {
			return nil, err
		}
	}
	m := &machines{postgres: local.Postgres{Bin: bin, Dir: root, Port: ports[4], Password: password, MaxSlotWAL: 32 << 10}}
	m.pg = m.postgres.Server(progress)
	for i := range m.shards {
		dir := filepath.Join(root, fmt.Sprint("shard", i+1))
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, err
		}
		m.shards[i] = local.ClickHouse{Program: program, Dir: dir, Port: ports[i], HTTPPort: ports[2+i], Password: password, Extra: clusterXML(ports[:2])}
		m.ch[i] = m.shards[i].Server(progress)
	}
	started = append(started, m.pg, m.ch[0], m.ch[1])
	return m, nil
})

func clusterXML(ports []int) string {
	var shards strings.Builder
	for _, port := range ports {
		fmt.Fprintf(&shards, "<shard><replica><host>127.0.0.1</host><port>%d</port><user>%s</user><password>%s</password></replica></shard>", port, local.Admin, password)
	}
	return fmt.Sprintf("<remote_servers><%s>%s</%[1]s></remote_servers>", ClusterName, shards.String())
}
