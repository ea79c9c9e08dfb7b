// Package paint puts each frame on the terminal as soon as it is made.
//
// Bubble Tea v1 paints only on a ticker. One fast enough to show a key within
// 16 ms uses most of what an idle console may spend, just by waking. So Bubble
// Tea keeps the terminal's modes and is shown a blank view, and the frames go
// through here.
package paint

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Program returns a program on the alternate screen of terminal, which is painted until ctx ends.
// Each line of the model's view must fill the terminal's width.
func Program(ctx context.Context, terminal *os.File, model tea.Model, options ...tea.ProgramOption) *tea.Program {
	s := &screen{terminal: terminal}
	frames := make(chan string, 1)
	go s.follow(ctx, frames)
	program := tea.NewProgram(diverted{model, frames}, append(options, tea.WithOutput(s), tea.WithAltScreen(), tea.WithFPS(1))...)
	go reportSize(ctx, terminal, program)
	return program
}

// reportSize stands in for Bubble Tea's own watch on the size, which races with its return from a suspension.
func reportSize(ctx context.Context, terminal *os.File, program *tea.Program) {
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH, syscall.SIGCONT)
	defer signal.Stop(changes)
	for {
		if width, height, err := term.GetSize(int(terminal.Fd())); err == nil {
			program.Send(tea.WindowSizeMsg{Width: width, Height: height})
		}
		select {
		case <-ctx.Done():
			return
		case <-changes:
		}
	}
}

// diverted is a model whose views go to a channel.
type diverted struct {
	tea.Model
	frames chan string
}

func (d diverted) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	d.Model, cmd = d.Model.Update(msg)
	return d, cmd
}

// View never waits for a slow terminal: a frame that has not been painted gives way to the next.
func (d diverted) View() string {
	frame := d.Model.View()
	select {
	case <-d.frames:
	default:
	}
	d.frames <- frame
	return ""
}

// screen is the terminal, shared between the frames and Bubble Tea.
type screen struct {
	terminal *os.File

	mu sync.Mutex
	// alternate is false before the program starts, while it is suspended, and once it has ended.
	alternate bool
	lines     []string
}

func (s *screen) follow(ctx context.Context, frames <-chan string) {
	for {
		select {
		case <-ctx.Done():
			return
		case frame := <-frames:
			s.mu.Lock()
			before := s.lines
			s.lines = strings.Split(frame, "\n")
			if changes := s.changes(before); changes != "" {
				_, _ = s.terminal.WriteString(changes) // a terminal that has gone ends the program through its input
			}
			s.mu.Unlock()
		}
	}
}

// Write passes on Bubble Tea's output. That is rare, and may erase anything, so the whole frame follows it.
func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := string(p)
	if strings.Contains(text, ansi.SetModeAltScreenSaveCursor) {
		s.alternate = true
	} else if strings.Contains(text, ansi.ResetModeAltScreenSaveCursor) {
		// After a resize, tmux would carry part of the last frame over to the main screen.
		s.alternate, text = false, ansi.CursorHomePosition+ansi.EraseScreenBelow+text
	}
	n, err := s.terminal.WriteString(text + s.changes(nil))
	return min(n, len(p)), err
}

// changes draws the lines that differ from before.
func (s *screen) changes(before []string) string {
	var out strings.Builder
	for i, line := range s.lines {
		if len(before) != len(s.lines) || line != before[i] {
			out.WriteString(ansi.CursorPosition(1, i+1))
			out.WriteString(line)
		}
	}
	if !s.alternate || out.Len() == 0 {
		return ""
	}
	// A line that the terminal finds wider than it was measured must not wrap, or the screen would scroll.
	return ansi.ResetModeAutoWrap + out.String() + ansi.SetModeAutoWrap
}
