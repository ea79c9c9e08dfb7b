// Package editor is the SQL editor. The bubbles textarea keeps the text and
// supplies the editing keys; it has no hook for colour, so drawing is done here.
package editor

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"
)

// MaxLength is the longest query, in characters, that the editor holds.
const MaxLength = 32_000

const noFault = -1

// Model is the editor.
type Model struct {
	area textarea.Model
	// fault is the offset of the character that an error points at.
	fault int
	top   int

	tables     map[string][]string
	completing completion
}

// New returns an empty editor.
func New() *Model {
	area := textarea.New()
	area.CharLimit, area.MaxHeight, area.MaxWidth = 0, 0, 0
	// Wide enough never to wrap, so that its rows and columns are the text's own.
	area.SetWidth(4 * MaxLength)
	area.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program; the terminal's own paste works
	area.KeyMap.WordForward.SetKeys("alt+right", "alt+f", "ctrl+right")
	area.KeyMap.WordBackward.SetKeys("alt+left", "alt+b", "ctrl+left")
	area.Cursor.SetMode(cursor.CursorStatic)
	area.Focus()
	return &Model{area: area, fault: noFault}
}

// Value returns the text.
func (m *Model) Value() string { return m.area.Value() }

// Empty reports whether there is no text but white space.
func (m *Model) Empty() bool { return strings.TrimSpace(m.Value()) == "" }

// Set replaces the text, and leaves the cursor at its end and the view at its start.
func (m *Model) Set(sql string) {
	m.area.SetValue(sql)
	m.fault, m.top, m.completing = noFault, 0, completion{}
}

// Type edits the text. It changes nothing and returns false if the key would
// take the text past MaxLength.
func (m *Model) Type(key tea.KeyMsg) bool {
	before := m.Value()
	if len(key.Runes) > 0 && utf8.RuneCountInString(before)+len(key.Runes) > MaxLength {
		return false
	}
	if key.Paste {
		key.Runes = []rune(strings.ReplaceAll(string(key.Runes), "\r\n", "\n"))
	}
	m.area, _ = m.area.Update(key)
	m.completing = completion{}
	if m.Value() != before {
		m.fault = noFault
		m.suggest()
	}
	return true
}

// Terminated reports whether the cursor stands after a final semicolon, where
// Enter runs the query as it does in psql.
func (m *Model) Terminated() bool {
	runes, at := []rune(m.Value()), m.offset()
	return strings.HasSuffix(strings.TrimSpace(string(runes[:at])), ";") && strings.TrimSpace(string(runes[at:])) == ""
}

// Point marks the character at a position, counted from 1 as Postgres does,
// moves the cursor there, and returns its line and column.
func (m *Model) Point(position int) (line, column int) {
	runes := []rune(m.Value())
	m.fault = min(max(position-1, 0), len(runes))
	before := string(runes[:m.fault])
	line, column = strings.Count(before, "\n"), utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])
	for range m.area.Line() - line {
		m.area.CursorUp()
	}
	for range line - m.area.Line() {
		m.area.CursorDown()
	}
	m.area.SetCursor(column)
	return line + 1, column + 1
}

// offset is the number of characters before the cursor.
func (m *Model) offset() int {
	at := m.area.LineInfo().ColumnOffset
	for _, line := range strings.Split(m.Value(), "\n")[:m.area.Line()] {
		at += utf8.RuneCountInString(line) + 1
	}
	return at
}
