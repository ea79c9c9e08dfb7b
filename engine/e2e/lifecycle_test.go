package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// wantExit runs a command that must fail with that code, and say each of the phrases.
func wantExit(t *testing.T, p *testbed.Program, code int, command string, phrases ...string) testbed.Result {
	t.Helper()
	result := p.Run(t, strings.Fields(command)...)
	for _, phrase := range append(phrases, "") {
		if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, phrase) {
			t.Fatalf("%s: want exit %d and %q, got %+v", command, code, phrase, result)
		}
	}
	return result
}

func TestMistakesAreRefusedBeforeAnythingIsMade(t *testing.T) {
	p := testbed.NewProgram(t)
	config := filepath.Join(t.TempDir(), "config.toml")
	testbed.Must(t, os.WriteFile(config, []byte("[feed]\n\nsorce = \"demo\"\n"), 0o600))
	wantExit(t, p, 2, "run --config "+config, "line 3", "feed.sorce")
	wantExit(t, p, 2, "run --feed ftp://example.invalid/gbfs.json", "http or https")
	wantExit(t, p, 2, "run --feed "+filepath.Join(t.TempDir(), "absent"), "no such file")
	wantExit(t, p, 2, "run --metrics 9464", "HOST:PORT")
	wantExit(t, p, 2, "route start mirrror", "unknown route", "mirror")
	wantExit(t, p, 2, "route pause mirror")
	wantExit(t, p, 2, "dsn mysql")
	wantExit(t, p, 2, "stats", "unknown command")
	wantExit(t, p, 2, "", "citibike-tui run")
	for _, command := range []string{"status", "dsn postgres", "route stop mirror", "run --read-only"} {
		wantExit(t, p, 1, command, "nothing is running")
	}
	wantExit(t, p, 0, "teardown --yes", "Nothing to tear down")
	if _, err := os.Stat(p.DataDir); err == nil {
		t.Error("the data folder was made")
	}
	wantExit(t, p, 0, "version", "citibike-tui")
	wantExit(t, p, 0, "completion bash", "complete")
}

func TestBusyPortIsNamedWithItsSetting(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer taken.Close()
	p := onPublisher(t, fmt.Sprint("CITIBIKE_POSTGRES_PORT=", taken.Addr().(*net.TCPAddr).Port))
	wantExit(t, p, 1, "run", "postgres.port", "in use")
	wantExit(t, p, 1, "run --metrics "+taken.Addr().String(), "another port")
}

func TestEmbeddedStoreThroughRestartsOfEverything(t *testing.T) {
	p := onPublisher(t)
	first := p.Start(t, "run")
	awaitRoundTrip(t, p)
	servers := p.Connect(t)
	p.OK(t, "route", "stop", "feed", "mirror")

	for name, pid := range p.ServerPIDs(t) {
		testbed.Must(t, syscall.Kill(pid, syscall.SIGKILL))
		testbed.Eventually(t, "a new "+name, func() error {
			now := p.ServerPIDs(t)[name]
			return testbed.Equal(now != pid && now != 0, true)
		})
	}
	awaitRoutes(t, p, status.Running, "sync", "trips", "pushdown")
	awaitRoutes(t, p, status.Stopped, "feed", "mirror")

	second := p.Start(t, "run", "--for", "1h")
	processes, err := exec.Command("ps", "-A", "-ww", "-o", "args").Output()
	testbed.Must(t, err)
	testbed.Must(t, first.Kill())
	first.Wait(t)
	awaitRoutes(t, p, status.Running, "sync", "trips", "pushdown")
	awaitRoutes(t, p, status.Stopped, "feed", "mirror")
	p.OK(t, "route", "start", "feed", "mirror")
	shown, err := json.Marshal(awaitRoundTrip(t, p))
	testbed.Must(t, err)
	wantExit(t, p, 2, "status --feed demo", "must not mix")

	testbed.Must(t, testbed.Equal(second.Terminate(t).Code, 0))
	testbed.Must(t, testbed.Equal(len(p.ServerPIDs(t)), 0))
	folder, err := os.Stat(p.DataDir)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(folder.Mode().Perm(), 0o700))
	logs, _ := filepath.Glob(filepath.Join(p.DataDir, "log", "*"))
	testbed.Must(t, testbed.Equal(len(logs), 3))
	seen := first.Stderr() + second.Stderr() + string(processes) + string(shown)
	for _, log := range logs {
		text, err := os.ReadFile(log)
		testbed.Must(t, err)
		seen += string(text)
	}
	for _, password := range []string{servers.PGConfig().Password, servers.CHOptions().Auth.Password} {
		if strings.Contains(seen, password) {
			t.Error("a password was shown, logged or listed")
		}
	}

	// With no feed and no folder named, the store last used is found again.
	p.Env = append(p.Env, "CITIBIKE_FEED_SOURCE=", "CITIBIKE_DATA_DIR=")
	wantExit(t, p, 0, "verify", "the store last used", "/gbfs.json")
}

func fetch(t *testing.T, address string) (int, string) {
	t.Helper()
	response, err := http.Get(address)
	testbed.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(t, err)
	return response.StatusCode, string(body)
}

func TestHealthMetricsAndCheckAgreeAndSIGTERMDrains(t *testing.T) {
	p, bed, pub := testbed.NewProgram(t), testbed.Fresh(t), newPublisher(t)
	p.Env = append(append(p.Env, bed.Env()...), append(pub.env(), "CITIBIKE_LOG_FORMAT=json")...)
	pub.down.Store(true)
	run := p.Start(t, "run", "--metrics", "127.0.0.1:0")
	if feed := routeOf(awaitRoutes(t, p, status.Failing, "feed"), "feed"); !strings.Contains(feed.Error, "503") {
		t.Errorf("the unreachable feed's error is %q", feed.Error)
	}
	base := "http://" + regexp.MustCompile(`"address":"([^"]+)"`).FindStringSubmatch(run.Stderr())[1]
	code, _ := fetch(t, base+"/healthz")
	testbed.Must(t, testbed.Equal(code, http.StatusServiceUnavailable))
	wantExit(t, p, 1, "status --check", "route feed is failing")

	pub.down.Store(false)
	awaitRoundTrip(t, p)
	code, body := fetch(t, base+"/healthz")
	if code != http.StatusOK {
		t.Errorf("a healthy pipeline: %d %s", code, body)
	}
	wantExit(t, p, 0, "status --check", "ny_citibike_mirror", "gbfs_pull")
	_, body = fetch(t, base+"/metrics")
	for _, series := range []string{`citibike_route_state{name="mirror",state="running"} 1`, `citibike_slot_active{name="ny_citibike_mirror"} 1`, "citibike_churn_stations 2"} {
		if !strings.Contains(body, series) {
			t.Errorf("no %s in:\n%s", series, body)
		}
	}

	bed.Exec(t, "INSERT INTO ny_citibike.stations (station_id) SELECT 'late' || n FROM generate_series(1, 1000) n")
	testbed.Must(t, testbed.Equal(run.Terminate(t).Code, 0))
	testbed.Must(t, testbed.Equal(testbed.CH[uint64](t, bed.Servers, "SELECT count() FROM ny_citibike.stations FINAL"), 1002))
	for line := range strings.Lines(run.Stderr()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}
