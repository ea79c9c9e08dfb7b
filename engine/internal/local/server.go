// Package local runs a private Postgres and a private ClickHouse as child processes.
//
// [Programs] finds or installs them, a [Server] is one of them, and a [Store] is a data folder with
// its lock, its ports and its passwords. The servers listen on loopback only, and end with this
// process even when it is killed.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

const (
	pollEvery     = 15 * time.Millisecond
	stopTimeout   = 30 * time.Second
	yieldNiceness = 5
	logFileMB     = 10
	logFiles      = 3
)

// LogFile returns a writer that rotates the file at path, and keeps a few old ones.
func LogFile(path string) io.WriteCloser {
	return &lumberjack.Logger{Filename: path, MaxSize: logFileMB, MaxBackups: logFiles}
}

// flavour is what differs between the two servers.
type flavour interface {
	// command prepares the data and configuration, and returns the server's command. The caller
	// closes its ExtraFiles.
	command(ctx context.Context) (*exec.Cmd, error)
	ping(ctx context.Context) error
	// shutDown asks for a clean stop.
	shutDown(ctx context.Context, process *os.Process) error
	// lastResort ends the server and all its children at once.
	lastResort() syscall.Signal
}

// Server is one embedded server. Start, Stop and Kill are not for concurrent use.
type Server struct {
	name    string
	dir     string // the store's folder
	flavour flavour
	log     *slog.Logger
	output  io.WriteCloser
	// yields lowers the server's claim on the CPU.
	yields bool

	mu      sync.Mutex
	process *os.Process
	exited  chan struct{}
}

func newServer(name, dir string, f flavour, log *slog.Logger) *Server {
	s := &Server{name: name, dir: dir, flavour: f, log: log, exited: make(chan struct{})}
	s.output = LogFile(s.logPath())
	close(s.exited)
	return s
}

func (s *Server) logPath() string { return filepath.Join(s.dir, "log", s.name+".log") }

// Start returns when the server answers. It does nothing to one that is running.
func (s *Server) Start(ctx context.Context) error {
	if s.Running() {
		return nil
	}
	alive, err := s.awaitPredecessor(ctx)
	if err != nil {
		return err
	}
	defer alive.Close()
	cmd, err := s.flavour.command(ctx)
	if err != nil {
		return fmt.Errorf("prepare the embedded %s in %s: %w", s.name, s.dir, err)
	}
	defer closeAll(cmd.ExtraFiles)
	cmd.ExtraFiles = append(cmd.ExtraFiles, alive)
	tail := &lastWords{}
	cmd.Stdout = io.MultiWriter(tail, forgiving{s.output})
	cmd.Stderr = cmd.Stdout
	exited, err := spawn(cmd, s.flavour.lastResort())
	if err != nil {
		return fmt.Errorf("start the embedded %s: %w", s.name, err)
	}
	if s.yields {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, yieldNiceness) // it may be nicer already
	}
	s.mu.Lock()
	s.process, s.exited = cmd.Process, exited
	s.mu.Unlock()
	for s.flavour.ping(ctx) != nil {
		select {
		case <-exited:
			return fmt.Errorf("the embedded %s stopped while starting: %s\n%s", s.name, tail, advice(tail.String(), s.logPath()))
		case <-ctx.Done():
			s.abort()
			return fmt.Errorf("the embedded %s has not answered yet; see %s: %w", s.name, s.logPath(), ctx.Err())
		case <-time.After(pollEvery):
		}
	}
	return nil
}

func advice(output, logPath string) string {
	if strings.Contains(output, "No space left on device") {
		return "The disk is full. Free some space and start again; nothing committed is lost."
	}
	return "Its whole log is " + logPath + "."
}

// awaitPredecessor returns a locked file for the server to inherit. Each of its processes then holds
// the lock until it ends, so having the lock proves that none from an earlier run is left.
func (s *Server) awaitPredecessor(ctx context.Context) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(s.dir, s.name+".alive"), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	slow := time.AfterFunc(2*time.Second, func() { s.log.Info("waiting for the processes of an earlier run to end", "server", s.name) })
	defer slow.Stop()
	for syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		if err := pace.Sleep(ctx, pollEvery); err != nil {
			return nil, errors.Join(fmt.Errorf("an earlier %s still uses %s: %w", s.name, s.dir, err), file.Close())
		}
	}
	return file, nil
}

// spawn starts cmd so that it gets the signal when this process ends, and returns a channel that is
// closed when cmd has.
func spawn(cmd *exec.Cmd, signal syscall.Signal) (chan struct{}, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true // Ctrl-C and Ctrl-Z are for the console alone
	cmd.WaitDelay = 100 * time.Millisecond
	started, exited := make(chan error), make(chan struct{})
	go func() {
		defer close(exited)
		// Linux sends the parent-death signal when the starting thread ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		release, err := startTethered(cmd, signal)
		started <- err
		if err == nil {
			_ = cmd.Wait() // callers read the cause from its output
			release()
		}
	}()
	return exited, <-started
}

// Exited is closed once the server's current run has ended.
func (s *Server) Exited() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.exited
}

// Running reports whether the server's process is alive.
func (s *Server) Running() bool {
	select {
	case <-s.Exited():
		return false
	default:
		return true
	}
}

// Stop shuts the server down cleanly, and by force if that takes too long.
func (s *Server) Stop() {
	defer s.output.Close()
	if !s.Running() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if s.flavour.shutDown(ctx, s.process) == nil {
		select {
		case <-s.Exited():
		case <-ctx.Done():
		}
	}
	s.abort()
}

// Kill ends the server's main process as a crash would.
func (s *Server) Kill() { s.end(syscall.SIGKILL) }

func (s *Server) abort() { s.end(s.flavour.lastResort()) }

func (s *Server) end(signal syscall.Signal) {
	if s.Running() {
		_ = s.process.Signal(signal) // it may have ended meanwhile
		<-s.Exited()
	}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // only read
	}
}

// forgiving keeps a log that cannot be written, as on a full disk, from breaking a server's pipe.
type forgiving struct{ io.Writer }

func (f forgiving) Write(p []byte) (int, error) {
	_, _ = f.Writer.Write(p)
	return len(p), nil
}

// lastWords keeps the end of a process's output, for error messages.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (l *lastWords) Write(p []byte) (int, error) {
	const keep = 4096
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	l.text = l.text[max(0, len(l.text)-keep):]
	return len(p), nil
}

func (l *lastWords) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(stackFrames.ReplaceAllString(string(l.text), "")), "\n")
	return strings.Join(lines[max(0, len(lines)-6):], "\n")
}

// stackFrames matches the stack traces in ClickHouse's errors, which would push out the cause.
var stackFrames = regexp.MustCompile(`, Stack trace \(.*\n|(?m)^\d+\. .*\n`)
