package local

import (
	"os/exec"
	"syscall"
)

// startTethered starts cmd so that it gets the signal when this process ends.
func startTethered(cmd *exec.Cmd, signal syscall.Signal) (release func(), err error) {
	cmd.SysProcAttr.Pdeathsig = signal
	return func() {}, cmd.Start()
}

// socketDir is where Postgres listens beside TCP: an abstract name, which leaves no file behind.
func socketDir(port string) string { return "@citibike-tui-" + port }
