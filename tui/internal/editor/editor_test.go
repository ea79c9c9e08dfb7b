package editor

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

func typed(s string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(s)} }

func TestCompletionOffersWhatFitsThePlace(t *testing.T) {
	for _, c := range []struct {
		typed string
		tabs  int
		want  string
	}{
		{"select * from s", 1, "select * from sim_trips"},
		{"select * from s", 2, "select * from stations"},
		{"select * from s", 3, "select * from sim_trips"},
		{"select * from ny_citibike.STA", 1, "select * from ny_citibike.stations"},
		{"select 1 from stations s where s.", 1, "select 1 from stations s where s.name"},
		{"select 1 from stations where sta", 1, "select 1 from stations where station_key"},
		{"select 1 from sim_trips where sta", 1, "select 1 from sim_trips where started_at"},
		{"select zz", 1, "select zz"},
	} {
		m := New()
		m.SetNames(map[string][]string{"stations": {"station_key", "name"}, "sim_trips": {"started_at"}})
		m.Type(typed(c.typed))
		for range c.tabs {
			m.Complete()
		}
		if m.Value() != c.want {
			t.Errorf("%q and %d tabs gave %q, want %q", c.typed, c.tabs, m.Value(), c.want)
		}
	}
}

func TestAnErrorIsPointedAtByCharacterNotByByte(t *testing.T) {
	m := New()
	m.Set("select '東京',\n  nope\nfrom stations")
	if line, column := m.Point(16); line != 2 || column != 3 {
		t.Errorf("pointed at line %d, column %d", line, column)
	}
	rows, _ := m.View(theme.New(termenv.Ascii, true), layout.Size{W: 40, H: 5}, false)
	if want := "2   \x1b[7mn\x1b[27mope"; rows[1] != want {
		t.Errorf("the line is %q, want %q", rows[1], want)
	}
	if m.Type(typed("x")); !strings.Contains(m.Value(), "  xnope") {
		t.Errorf("the cursor was elsewhere: %q", m.Value())
	}
}

func TestTheViewFollowsTheCursorThroughWrappedLines(t *testing.T) {
	m := New()
	m.Set(strings.Repeat("select 1 union all ", 30) + "\nlast")
	rows, below := m.View(theme.New(termenv.Ascii, true), layout.Size{W: 30, H: 4}, true)
	if len(rows) != 4 || below != 0 || !strings.HasPrefix(rows[3], "2 last\x1b[7m") {
		t.Errorf("%d rows below %q", below, rows)
	}
}

func TestAPasteKeepsItsLinesAndOneTooLongIsRefusedWhole(t *testing.T) {
	m := New()
	paste := typed("select 1\r\nfrom t;")
	paste.Paste = true
	if m.Type(paste); m.Value() != "select 1\nfrom t;" || !m.Terminated() {
		t.Errorf("the paste became %q", m.Value())
	}
	if m.Type(typed(strings.Repeat("x", MaxLength))) || m.Value() != "select 1\nfrom t;" {
		t.Errorf("the text grew to %d bytes", len(m.Value()))
	}
}
