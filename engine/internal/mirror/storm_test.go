package mirror_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// The victim is this test binary again, running only the mirror, so that it can really be killed.
const (
	victimPostgres   = "MIRROR_VICTIM_POSTGRES"
	victimClickHouse = "MIRROR_VICTIM_CLICKHOUSE"
	victimCluster    = "MIRROR_VICTIM_CLUSTER"
	victimBroken     = "MIRROR_VICTIM_BROKEN"
	victimPatience   = 3 * time.Second
)

func runVictim() {
	servers, err := db.Open(db.Endpoints{Postgres: os.Getenv(victimPostgres), ClickHouse: os.Getenv(victimClickHouse), Cluster: os.Getenv(victimCluster)})
	if err != nil {
		panic(err)
	}
	m := &mirror.Mirror{Servers: servers, Interval: 50 * time.Millisecond}
	m.Tables, _ = mirror.ParseTables([]string{"churned", "journal"})
	m.SetPatience(victimPatience)
	if os.Getenv(victimBroken) == "true" {
		m.ConfirmBeforeInsert()
	}
	c := control.New(servers, slog.Default(), m.Route())
	c.Enable(control.Names...)
	go c.Lead(context.Background())
	_, _ = os.Stdin.Read(make([]byte, 1)) // returns when the test has gone
	os.Exit(1)
}

// storm is a mirror in a process of its own, which reaches both servers through proxies.
type storm struct {
	*rig
	random     *rand.Rand
	pg, ch     *toxiproxy.Proxy
	env        []string
	killVictim func()
}

func newStorm(t *testing.T, broken bool) *storm {
	s := &storm{rig: newRig(t, stormTables, "churned", "journal"), random: rand.New(rand.NewPCG(seed(t), 1))}
	s.pg, s.ch = proxy(t, s.PGAddress()), proxy(t, s.CHAddress())
	s.env = append(os.Environ(), "GORACE=halt_on_error=1", victimCluster+"="+s.Cluster, fmt.Sprint(victimBroken, "=", broken),
		victimPostgres+"="+strings.Replace(s.Endpoints.Postgres, s.pg.Upstream, s.pg.Listen, 1),
		victimClickHouse+"="+strings.Replace(s.ClickHouse, s.ch.Upstream, s.ch.Listen, 1))
	s.startVictim()
	t.Cleanup(func() { s.killVictim() })
	s.wait()
	return s
}

func proxy(t *testing.T, upstream string) *toxiproxy.Proxy {
	port, err := local.FreePort()
	testbed.Must(t, err)
	p := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), upstream, fmt.Sprint("127.0.0.1:", port), upstream)
	testbed.Must(t, p.Start())
	t.Cleanup(p.Stop)
	return p
}

func (s *storm) startVictim() {
	self, err := os.Executable()
	testbed.Must(s.t, err)
	victim := exec.Command(self)
	victim.Env, victim.Stderr = s.env, s.t.Output()
	_, err = victim.StdinPipe()
	testbed.Must(s.t, err)
	testbed.Must(s.t, victim.Start())
	s.killVictim = func() {
		_ = victim.Process.Kill() // the state below tells whether it had ended already
		if _ = victim.Wait(); victim.ProcessState.Exited() {
			s.t.Errorf("the mirror's process ended by itself: %s", victim.ProcessState)
		}
	}
}

type fault struct {
	name   string
	strike func(*storm)
}

var cutInsert = fault{"cut an insert part way", func(s *storm) {
	s.poison(s.ch, "limit_data", "upstream", fmt.Sprintf(`{"bytes": %d}`, 4000+s.random.IntN(12000)), 400*time.Millisecond)
}}

var faults = []fault{
	cutInsert,
	{"kill the engine", func(s *storm) { s.killVictim(); s.startVictim() }},
	{"kill the engine during a resync", func(s *storm) {
		testbed.Eventually(s.t, "the request", func() error { return s.mirror.Resync(s.t.Context(), "churned") })
		time.Sleep(time.Duration(s.random.IntN(300)) * time.Millisecond)
		s.killVictim()
		s.startVictim()
	}},
	{"kill Postgres", func(s *storm) { s.restart(s.Postgres) }},
	{"kill ClickHouse", func(s *storm) { s.restart(s.Shards[s.random.IntN(len(s.Shards))]) }},
	{"cut Postgres off", func(s *storm) { s.cut(s.pg) }},
	{"cut ClickHouse off", func(s *storm) { s.cut(s.ch) }},
	{"stall Postgres", func(s *storm) { s.stall(s.pg) }},
	{"stall ClickHouse", func(s *storm) { s.stall(s.ch) }},
}

func (s *storm) restart(server *local.Server) {
	server.Kill()
	testbed.Must(s.t, server.Start(s.t.Context()))
}

func (s *storm) cut(p *toxiproxy.Proxy) {
	p.Stop()
	testbed.Must(s.t, p.Start())
}

// stall holds bytes back and then lets them through. When it outlasts the mirror's patience, what
// an abandoned connection had sent arrives after its successor has begun.
func (s *storm) stall(p *toxiproxy.Proxy) {
	direction := []string{"upstream", "downstream"}[s.random.IntN(2)]
	s.poison(p, "latency", direction, `{"latency": 4000}`, time.Duration(s.random.Float64()*1.5*float64(victimPatience)))
}

func (s *storm) poison(p *toxiproxy.Proxy, kind, direction, attributes string, d time.Duration) {
	_, err := p.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"name": "fault", "type": %q, "stream": %q, "attributes": %s}`, kind, direction, attributes)))
	testbed.Must(s.t, err)
	time.Sleep(d)
	testbed.Must(s.t, p.Toxics.RemoveToxic(s.t.Context(), "fault"))
}
