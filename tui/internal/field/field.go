// Package field has the console's one-line inputs: a plain Field, and the
// Filter that "/" opens on a list.
package field

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

const maxLength = 1024

// Field is one line of text with readline's editing keys.
type Field struct{ input textinput.Model }

// New returns a field that holds value, with the cursor at its end.
func New(value string) Field {
	input := textinput.New()
	input.CharLimit = maxLength
	input.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program; the terminal's own paste works
	input.Cursor.SetMode(cursor.CursorStatic)
	input.Focus()
	input.SetValue(value)
	return Field{input}
}

// Value returns the text.
func (f *Field) Value() string { return f.input.Value() }

// Type edits the text, and reports whether the key was one that edits.
func (f *Field) Type(key tea.KeyMsg) bool {
	switch key.Type {
	case tea.KeyRunes, tea.KeySpace, tea.KeyBackspace, tea.KeyDelete, tea.KeyLeft, tea.KeyRight,
		tea.KeyHome, tea.KeyEnd, tea.KeyCtrlA, tea.KeyCtrlE, tea.KeyCtrlH, tea.KeyCtrlK, tea.KeyCtrlU, tea.KeyCtrlW:
		f.input, _ = f.input.Update(key)
		return true
	default:
		return false
	}
}

// View draws the text and its cursor, scrolled to keep the cursor within width.
func (f *Field) View(kit ui.Kit, width int) string {
	runes, at := []rune(text.Clean(f.Value())+" "), f.input.Position()
	before, under := string(runes[:at]), string(runes[at])
	before = ansi.TruncateLeft(before, text.Width(before+under)-width, "")
	return text.Cut(before+kit.Cursor(under)+string(runes[at+1:]), width)
}
