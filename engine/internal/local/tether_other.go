//go:build !linux

package local

import (
	"errors"
	"os/exec"
	"strconv"
	"syscall"
)

// startTethered starts cmd so that it gets the signal when this process ends. With no parent-death
// signal, a shell waits for the end of a pipe that only this process holds open.
func startTethered(cmd *exec.Cmd, signal syscall.Signal) (release func(), err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	watcher := exec.Command("/bin/sh", "-c", `read -r _; kill -"$0" "$1"`, strconv.Itoa(int(signal)), strconv.Itoa(cmd.Process.Pid))
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill())
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = pipe.Close()
		_ = watcher.Wait()
	}, nil
}

// socketDir is empty: only Linux has socket names that leave no file behind.
func socketDir(string) string { return "" }
