package testbed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// Keys that [Terminal.Press] takes besides plain text.
const (
	Enter = "\r"
	Tab   = "\t"
	Esc   = "\x1b"
	Down  = "\x1b[B"
	CtrlC = "\x03"
	CtrlZ = "\x1a"
)

// Terminal is a program running in an emulated terminal, which answers its queries as a real one does.
type Terminal struct {
	*session
	t testing.TB
}

// For returns the same terminal, reporting to a subtest.
func (s *Terminal) For(t testing.TB) *Terminal { return &Terminal{s.session, t} }

type session struct {
	// Process is the program.
	Process *os.Process

	pty     *os.File
	before  *term.State
	exited  chan struct{}
	exitErr error

	mu       sync.Mutex
	emulator *vt.Emulator
	// painted is closed, and replaced, each time that the program writes.
	painted chan struct{}
	// arrived is when the latest output on the screen came from the program.
	arrived time.Time
}

// InTerminal starts cmd in a terminal of this size, and ends it with the test.
func InTerminal(t testing.TB, cmd *exec.Cmd, width, height uint16) *Terminal {
	t.Helper()
	master, tty, err := pty.Open()
	Must(t, err)
	Must(t, pty.Setsize(master, &pty.Winsize{Cols: width, Rows: height}))
	before, err := term.GetState(int(master.Fd()))
	Must(t, err)
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	Must(t, errors.Join(cmd.Start(), tty.Close()))

	s := &session{
		Process: cmd.Process, pty: master, before: before, exited: make(chan struct{}),
		emulator: vt.NewEmulator(int(width), int(height)), painted: make(chan struct{}),
	}
	// Both end when the terminal closes, which is no error of the program's.
	go func() { _, _ = io.Copy(master, s.emulator) }()
	go s.read()
	go func() {
		s.exitErr = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it has usually quit by now
		<-s.exited
		Must(t, errors.Join(master.Close(), s.emulator.InputPipe().(io.Closer).Close()))
	})
	return &Terminal{s, t}
}

// read takes the program's output as fast as it comes, so that the emulator's own work holds nothing up.
func (s *session) read() {
	type chunk struct {
		bytes []byte
		at    time.Time
	}
	chunks := make(chan chunk, 1024)
	defer close(chunks)
	go func() {
		for c := range chunks {
			s.mu.Lock()
			close(s.painted)
			s.painted, s.arrived = make(chan struct{}), c.at
			_, _ = s.emulator.Write(c.bytes) // it fails only once it is closed
			s.mu.Unlock()
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := s.pty.Read(buffer)
		if err != nil {
			return
		}
		chunks <- chunk{bytes.Clone(buffer[:n]), time.Now()}
	}
}

// Press sends keys. Wait for the effect of an Esc before the next key, or the two arrive as Alt and that key.
func (s *Terminal) Press(keys ...string) {
	s.t.Helper()
	_, err := s.pty.WriteString(strings.Join(keys, ""))
	Must(s.t, err)
}

// Resize changes the terminal's size.
func (s *Terminal) Resize(width, height uint16) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulator.Resize(int(width), int(height))
	Must(s.t, pty.Setsize(s.pty, &pty.Winsize{Cols: width, Rows: height}))
}

// Until waits for the text on the screen to pass a check, looking after each write.
// It returns when the program had written that screen.
func (s *Terminal) Until(what string, check func(screen string) bool) time.Time {
	s.t.Helper()
	deadline := time.After(Patience)
	for {
		s.mu.Lock()
		screen, painted, arrived := s.emulator.String(), s.painted, s.arrived
		s.mu.Unlock()
		if check(screen) {
			return arrived
		}
		select {
		case <-painted:
		case <-deadline:
			s.t.Fatalf("waiting for %s on this screen:\n%s", what, screen)
		}
	}
}

// See waits for a regular expression to match the screen, and returns its groups.
func (s *Terminal) See(pattern string) (groups []string) {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	s.Until(pattern, func(screen string) bool {
		groups = re.FindStringSubmatch(screen)
		return groups != nil
	})
	return groups
}

// Gone waits for a regular expression to match the screen no longer.
func (s *Terminal) Gone(pattern string) {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	s.Until("the end of "+pattern, func(screen string) bool { return !re.MatchString(screen) })
}

// Restored is an error unless the terminal is as the program found it.
func (s *Terminal) Restored() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, err := term.GetState(int(s.pty.Fd()))
	if err != nil {
		return err
	}
	if alternate, hidden := s.emulator.IsAltScreen(), s.emulator.CursorHidden(); alternate || hidden || *now != *s.before {
		return fmt.Errorf("alternate screen: %t, cursor hidden: %t, modes changed: %t", alternate, hidden, *now != *s.before)
	}
	return nil
}

// Wait waits for the program to end, and returns an error unless it exited with 0.
func (s *Terminal) Wait() error {
	select {
	case <-s.exited:
		return s.exitErr
	case <-time.After(Patience):
		s.mu.Lock()
		defer s.mu.Unlock()
		return fmt.Errorf("the program is still running, and shows:\n%s", s.emulator.String())
	}
}
