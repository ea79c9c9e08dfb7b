//go:build soak

package e2e

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// family returns a process and all that descend from it.
func family(t *testing.T, pid int) []int {
	out, err := exec.Command("ps", "-A", "-o", "pid=,ppid=").Output()
	testbed.Must(t, err)
	pids := []int{pid}
	for line := range strings.Lines(string(out)) {
		if ids := strings.Fields(line); ids[1] == strconv.Itoa(pid) {
			child, _ := strconv.Atoi(ids[0])
			pids = append(pids, family(t, child)...)
		}
	}
	return pids
}

// A sleep is every process standing still while the clock goes on. It lasts longer than the timeouts of
// the leader's session and of Postgres's WAL sender.
func TestSoakEverythingResumesAfterASleep(t *testing.T) {
	p := onPublisher(t)
	run := p.Start(t, "run")
	awaitRoundTrip(t, p)
	pids := family(t, run.Pid)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGSTOP) // a backend may have ended
	}
	time.Sleep(75 * time.Second)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
	awaitRoundTrip(t, p)
	p.OK(t, "verify")
	testbed.Must(t, testbed.Equal(run.Terminate(t).Code, 0))
}
