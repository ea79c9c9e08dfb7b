package rescue

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// ending, when set, makes the test binary a program that takes the terminal and then ends that way.
const ending = "RESCUE_TEST_ENDING"

func TestMain(m *testing.M) {
	if os.Getenv(ending) == "" {
		os.Exit(m.Run())
	}
	release, err := Watch(os.Stdin)
	if err != nil {
		panic(err)
	}
	if os.Getenv(ending) == "release" && release() == nil {
		return
	}
	if _, err := term.MakeRaw(0); err != nil {
		os.Exit(3)
	}
	go panic("in another goroutine")
	select {}
}

func run(t *testing.T, how string) (output string, modesKept bool) {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = master.Close() })
	before, _ := term.GetState(int(master.Fd()))
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stdin = append(os.Environ(), ending+"="+how), tty
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = tty.Close()
	written, _ := io.ReadAll(master) // it ends with an error once the last holder of the terminal has gone
	_ = cmd.Wait()
	after, _ := term.GetState(int(master.Fd()))
	return string(written), *before == *after
}

func TestAPanicInAnyGoroutineRestoresTheTerminalAndShowsItsTrace(t *testing.T) {
	output, modesKept := run(t, "panic")
	_, onMainScreen, _ := strings.Cut(output, "\x1b[?1049l")
	if !modesKept || !strings.Contains(onMainScreen, "panic: in another goroutine") {
		t.Errorf("modes kept: %t, output: %q", modesKept, output)
	}
}

func TestAnOrderlyEndWritesNothing(t *testing.T) {
	if output, _ := run(t, "release"); output != "" {
		t.Errorf("wrote %q", output)
	}
}
