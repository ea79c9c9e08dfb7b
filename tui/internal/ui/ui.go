// Package ui is the vocabulary that screens, dialogs and the frame around them
// share. A component never reads a key to decide what to do: it lists what it
// can do as Offers, and the frame matches keys, palette entries and footer
// hints against that list.
package ui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

// Kit is what every component draws with. Nothing in it changes.
type Kit struct {
	*theme.Theme
	Keys *keymap.Map
	Now  func() time.Time
}

// Offer is an action as it stands at this moment.
type Offer struct {
	Action *keymap.Action
	// Hint labels the action in the footer. Without one it is not shown there.
	Hint string
	// Disabled says why the action cannot run now, and is empty if it can.
	Disabled string
	// An offer either runs or opens a dialog. The dialog is up before the next
	// key is read, so what is typed ahead goes to it and not to the screen.
	Run  func() tea.Cmd
	Open func() Dialog
}

// Do adapts a change that needs no command to Offer.Run.
func Do(change func()) func() tea.Cmd {
	return func() tea.Cmd {
		change()
		return nil
	}
}

// Unless returns reason when ok is false, for Offer.Disabled.
func Unless(ok bool, reason string) string {
	if ok {
		return ""
	}
	return reason
}

// ReadOnly says why nothing may be changed, and is empty if things may be.
func ReadOnly(s status.Status) string {
	return Unless(!s.Store.ReadOnly, "This console was opened with --read-only, so it changes nothing.")
}

// Component is a screen or a dialog.
type Component interface {
	// Offers lists the component's actions. Of two that share a key, the first wins.
	Offers() []Offer
	// View draws a screen at exactly this size, and a dialog at no more than it.
	View(size layout.Size) []string
}

// Screen is a component that follows the engine.
type Screen interface {
	Component
	// Update sees every message but keys, whether or not the screen is in view.
	Update(msg tea.Msg) tea.Cmd
}

// Dialog is a component that opens over the screen. The frame also opens any
// Dialog that it receives as a message.
type Dialog interface {
	Component
	// Closed reports whether the dialog is done with.
	Closed() bool
}

// Typist is a component with a text field.
type Typist interface {
	// Typing reports whether a field has the keyboard.
	Typing() bool
	// Type hands the field a key, and reports whether the field used it.
	Type(key tea.KeyMsg) (used bool, cmd tea.Cmd)
}
