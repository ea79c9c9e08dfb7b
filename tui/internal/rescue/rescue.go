// Package rescue gives the terminal back when the process dies without warning.
//
// Bubble Tea recovers from a panic in its own goroutines. One in any other ends
// the process on the spot, with the terminal raw and the trace on a screen that
// is about to vanish, and no deferred call runs. So a shell waits on the
// runtime's crash output, restores the terminal, and prints the trace again.
package rescue

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
)

//go:embed rescue.sh
var script string

// Watch notes the terminal's modes, and restores them if the process dies before release is called.
func Watch(terminal *os.File) (release func() error, err error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	shell := exec.Command("/bin/sh", "-c", script)
	shell.Stdin, shell.ExtraFiles = read, []*os.File{terminal}
	ready, err := shell.StdoutPipe()
	if err == nil {
		err = shell.Start()
	}
	if err = errors.Join(err, read.Close()); err != nil {
		return nil, errors.Join(fmt.Errorf("starting /bin/sh to watch the terminal: %w", err), write.Close())
	}
	release = func() error {
		_, err := write.WriteString("done\n")
		return errors.Join(err, debug.SetCrashOutput(nil, debug.CrashOptions{}), write.Close(), shell.Wait())
	}
	if _, err = bufio.NewReader(ready).ReadString('\n'); err == nil {
		err = debug.SetCrashOutput(write, debug.CrashOptions{})
	}
	if err != nil {
		return nil, errors.Join(err, release())
	}
	return release, nil
}
