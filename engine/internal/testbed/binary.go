package testbed

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
)

var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(root, "citibike-tui")
	build := exec.Command("go", append(append([]string{"build", "-o", path}, buildFlags...), "./cmd/citibike-tui")...)
	build.Dir = ProjectRoot()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the program: %w\n%s", err, out)
	}
	return path, nil
})

// Program is the real binary, with a home folder and a data folder of its own.
type Program struct {
	Path    string
	DataDir string
	// Env is added to each command's environment; append [Bed.Env] to use the shared servers.
	Env []string
}

// NewProgram builds the binary once per test process, with the race detector if the test has it.
func NewProgram(t testing.TB) *Program {
	t.Helper()
	path, err := binary()
	Must(t, err)
	home, err := os.MkdirTemp(root, "home-")
	Must(t, err)
	races := filepath.Join(home, "race")
	t.Cleanup(func() {
		reports, _ := filepath.Glob(races + ".*")
		for _, report := range reports {
			text, _ := os.ReadFile(report)
			t.Errorf("the program had a data race:\n%s", text)
		}
		_ = os.RemoveAll(home) // Main tries again
	})
	p := &Program{Path: path, DataDir: filepath.Join(home, "store")}
	p.Env = []string{
		"XDG_DATA_HOME=" + home, "XDG_CONFIG_HOME=" + home, "XDG_STATE_HOME=" + home, "TERM=tmux-256color",
		"CITIBIKE_PROGRAMS_DIR=" + local.ProgramsDir(), "CITIBIKE_DATA_DIR=" + p.DataDir, "GORACE=atexit_sleep_ms=0 log_path=" + races,
	}
	return p
}

// Command prepares one run. No setting of the person who runs the tests reaches it.
func (p *Program) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.Path, args...)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "CITIBIKE_") || strings.HasPrefix(variable, "CITIBIKE_POSTGRES_BIN=") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, p.Env...)
	return cmd
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a command to its end.
func (p *Program) Run(t testing.TB, args ...string) Result {
	t.Helper()
	return p.Start(t, args...).Wait(t)
}

// OK runs a command that must succeed, and returns its standard output.
func (p *Program) OK(t testing.TB, args ...string) string {
	t.Helper()
	result := p.Run(t, args...)
	if result.Code != 0 {
		t.Fatalf("%v: exit %d\n%s%s", args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Connect waits until the program's servers are up, and connects to them.
func (p *Program) Connect(t testing.TB) *db.Servers {
	t.Helper()
	var at db.Endpoints
	Eventually(t, "the servers", func() error {
		result := p.Run(t, "dsn", "postgres")
		if at.Postgres = strings.TrimSpace(result.Stdout); result.Code != 0 {
			return errors.New(result.Stderr)
		}
		return nil
	})
	at.ClickHouse = strings.TrimSpace(p.OK(t, "dsn", "clickhouse"))
	servers, err := db.Open(at)
	Must(t, err)
	t.Cleanup(servers.Close)
	return servers
}

// ServerPIDs returns the main processes of the embedded servers in this program's own data folder,
// by the names postgres and clickhouse.
func (p *Program) ServerPIDs(t testing.TB) map[string]int {
	t.Helper()
	out, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,args=").Output()
	Must(t, err)
	pids := map[string]int{}
	for line := range strings.Lines(string(out)) {
		pid, _ := strconv.Atoi(strings.Fields(line)[0])
		if strings.HasSuffix(line, "citibike.store="+p.DataDir+"\n") {
			pids["postgres"] = pid
		} else if strings.Contains(line, filepath.Join(p.DataDir, "clickhouse", "config.xml")) {
			pids["clickhouse"] = pid
		}
	}
	return pids
}

// Process is a command that is running. It is killed when the test ends.
type Process struct {
	*os.Process
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// Start runs a command in the background.
func (p *Program) Start(t testing.TB, args ...string) *Process {
	t.Helper()
	process := &Process{cmd: p.Command(args...), exited: make(chan struct{})}
	process.cmd.Stdout, process.cmd.Stderr = &process.stdout, &process.stderr
	Must(t, process.cmd.Start())
	process.Process = process.cmd.Process
	go func() {
		defer close(process.exited)
		_ = process.cmd.Wait() // Wait reports the exit code
	}()
	t.Cleanup(func() {
		_ = process.Kill() // it may have ended
		if <-process.exited; t.Failed() && process.cmd.ProcessState.ExitCode() < 0 {
			t.Logf("%v wrote:\n%s", args, process.Stderr())
		}
	})
	return process
}

// Stderr is what the command has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Exited is closed when the command has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the command's end. Code is -1 when a signal ended it.
func (p *Process) Wait(t testing.TB) Result {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * Patience):
		t.Fatalf("%v has not ended; it wrote:\n%s", p.cmd.Args[1:], p.Stderr())
	}
	return Result{Code: p.cmd.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.Stderr()}
}

// Terminate sends SIGTERM and waits.
func (p *Process) Terminate(t testing.TB) Result {
	t.Helper()
	Must(t, p.Signal(syscall.SIGTERM))
	return p.Wait(t)
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
