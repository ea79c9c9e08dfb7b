package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
)

// Level is how good or bad a piece of news is.
type Level int

// The levels, from the least pressing to the most.
const (
	Note Level = iota
	Busy
	Fine
	Warning
	Failure
)

// Mark draws s behind the level's symbol, so that a level shows without colour.
func (k Kit) Mark(level Level, s string) string {
	return k.Ink(level)([...]string{"· ", "◌ ", "✓ ", "▲ ", "✗ "}[level] + s)
}

// Ink returns the level's colour.
func (k Kit) Ink(level Level) func(string) string {
	return [...]func(string) string{k.Plain, k.Info, k.Good, k.Warn, k.Bad}[level]
}

// Section draws a heading over a body, after a blank line. It draws nothing for an empty body.
func (k Kit) Section(title string, body []string) []string {
	if len(body) == 0 {
		return nil
	}
	return append([]string{"", k.Bold(k.Accent(title))}, body...)
}

// Notice is a line of feedback for the footer.
type Notice struct {
	Level Level
	Text  string
}

// Shown says which screen has come into view.
type Shown struct{ Screen keymap.Scope }

// Show asks for a screen to come into view.
type Show struct{ Screen keymap.Scope }

// Changed says that an action has taken effect, so the status is worth reading at once.
type Changed struct{ Notice }

// Copy asks for text to be put on the terminal's clipboard.
type Copy struct{ What, Text string }

// Reveal asks the Pipeline screen to select a route, and to scroll to the pane of a kind of warning.
type Reveal struct{ Route, Warning string }

// CounterExample asks the Query screen to run the preset that drags its rows, as it is or mended.
type CounterExample struct{ Mended bool }

// Answered says that a query has returned, and with which verdict.
type Answered struct{ Verdict status.Verdict }

// Send returns a command that delivers msg.
func Send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// Say returns a command that puts a notice in the footer.
func Say(level Level, text string) tea.Cmd { return Send(Notice{level, text}) }

// Attempt answers at once with doing, runs work off the interface's goroutine,
// and answers again with done or with the error.
func Attempt(doing, done string, work func() error) tea.Cmd {
	return Then(Say(Busy, doing), func() tea.Msg { return Outcome(done, work()) })
}

// Outcome reports done, or the error if there is one.
func Outcome(done string, err error) Changed {
	if err != nil {
		return Changed{Notice{Failure, err.Error()}}
	}
	return Changed{Notice{Fine, done}}
}

// Chain is a message to deliver now, and a command to start once it has been.
type Chain struct {
	First tea.Msg
	Next  tea.Cmd
}

// Then runs next after the message of first has been handled.
func Then(first, next tea.Cmd) tea.Cmd {
	return func() tea.Msg { return Chain{first(), next} }
}
