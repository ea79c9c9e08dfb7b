// Package logview is the Log screen, and the slog handler that feeds it.
package logview

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Model lists the log. It follows new records while the cursor is on the last.
type Model struct {
	*field.Filter
	kit     ui.Kit
	entries []Entry
	shown   []Entry
	lowest  slog.Level
	cursor  scroll.Cursor
}

// New returns an empty log that shows Info and above.
func New(kit ui.Kit) *Model {
	m := &Model{kit: kit}
	m.Filter = field.NewFilter(m.narrow)
	return m
}

// Update takes new records.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	if entries, ok := msg.([]Entry); ok {
		following, reading := m.following(), m.selected()
		m.entries = latest(m.entries, entries...)
		m.narrow()
		if !following {
			m.cursor.Select(slices.Index(m.shown, reading))
		}
	}
	return nil
}

func (m *Model) following() bool { return m.cursor.At(len(m.shown)) >= len(m.shown)-1 }

func (m *Model) selected() Entry {
	if len(m.shown) == 0 {
		return Entry{}
	}
	return m.shown[m.cursor.At(len(m.shown))]
}

func (m *Model) narrow() {
	m.shown = m.shown[:0]
	for _, e := range m.entries {
		if e.Level >= m.lowest && (m.Value() == "" || text.Matches(e.Message+" "+e.Attrs, m.Value())) {
			m.shown = append(m.shown, e)
		}
	}
	m.cursor.Select(len(m.shown) - 1)
}

// Offers lists the screen's actions.
func (m *Model) Offers() []ui.Offer {
	return slices.Concat(m.Filter.Offers(), m.cursor.Offers(len(m.shown)), []ui.Offer{
		{Action: keymap.LogLevel, Hint: "level", Run: m.nextLevel},
		{Action: keymap.Open, Hint: "details", Disabled: ui.Unless(len(m.shown) > 0, "No record is selected."), Open: m.open},
	})
}

func (m *Model) nextLevel() tea.Cmd {
	if m.lowest += slog.LevelWarn - slog.LevelInfo; m.lowest > slog.LevelError {
		m.lowest = slog.LevelDebug
	}
	m.narrow()
	return ui.Say(ui.Note, "The log shows "+m.level()+".")
}

func (m *Model) level() string { return strings.ToLower(m.lowest.String()) + " and above" }

func (m *Model) open() ui.Dialog {
	e, k := m.selected(), m.kit
	return &dialog.Page{Kit: k, Title: e.Level.String() + " at " + text.Clock(e.At, k.Now()), Body: func(room layout.Size) []string {
		return append(text.Wrap(e.Message, room.W, k.Bold), text.Wrap(e.Attrs, room.W, k.Plain)...)
	}}
}

// View draws the log.
func (m *Model) View(size layout.Size) []string {
	k, inner, n := m.kit, size.Inner(), len(m.shown)
	body := m.cursor.Rows(k, n, inner.W, inner.H, func(i int) string { return m.shown[i].Draw(k) })
	foot := "following"
	switch {
	case len(m.entries) == 0:
		body = layout.Middle(inner, k.Dim("Nothing has been logged yet."))
	case n == 0:
		body = layout.Middle(inner, k.Dim("No record matches the filter and the level."))
	case !m.following():
		foot = m.cursor.Place(n) + " · " + k.Keys.Press(keymap.Bottom) + " to follow"
	}
	badge := text.Join("  ", m.Badge(k), k.Dim(m.level()))
	return layout.Box{Title: "Log", Badge: badge, Foot: k.Dim(foot), Focused: true}.Draw(k.Theme, size, body)
}

// Draw writes the entry on one line.
func (e Entry) Draw(k ui.Kit) string {
	ink := k.Dim
	switch {
	case e.Level >= slog.LevelError:
		ink = k.Bad
	case e.Level >= slog.LevelWarn:
		ink = k.Warn
	case e.Level >= slog.LevelInfo:
		ink = k.Info
	}
	at := e.At.In(k.Now().Location()).Format(time.TimeOnly)
	return k.Dim(at) + " " + ink(text.Fit(e.Level.String(), 5)) + " " + text.Join("  ", e.Message, k.Dim(e.Attrs))
}
