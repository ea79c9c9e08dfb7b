package tui

import (
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

const noticeLasts = 8 * time.Second

// news is the line above the hints: the answer to the last action while that
// is fresh, and otherwise the first thing that needs attention. An answer may take two lines.
func (m *model) news() []string {
	k := m.kit
	if m.notice.Text != "" && (m.notice.Level == ui.Busy || k.Now().Sub(m.noticeAt) < noticeLasts) {
		lines := text.Break(text.Clean(m.notice.Text), m.size.W-4)
		if len(lines) == 1 || len(m.dialogs) > 0 {
			return []string{k.Mark(m.notice.Level, text.Clean(m.notice.Text))}
		}
		return []string{k.Mark(m.notice.Level, lines[0]), "  " + k.Ink(m.notice.Level)(strings.Join(lines[1:], " "))}
	}
	warnings := m.status.Warnings
	if len(warnings) == 0 {
		return []string{""}
	}
	first := k.Mark(ui.Warning, text.Clean(warnings[0].Message)) + "  " + k.Dim(text.Clean(warnings[0].Remedy))
	if m.status.Store.TearingDown {
		first = k.Mark(ui.Note, "A teardown has begun. To rebuild, "+k.Keys.Press(keymap.StartAll)+" on the Pipeline screen.")
	}
	all := text.Join(" ", k.Accent(k.Keys.Key(keymap.Warnings, m.typing())), k.Dim(text.Plural(len(warnings), "warning")+" "))
	return []string{text.Spread(first, all, m.size.W-1)}
}

// say puts a notice in the footer. A failure too long for it opens as a page,
// so that its remedy is never cut off.
func (m *model) say(n ui.Notice) {
	m.notice, m.noticeAt = n, m.kit.Now()
	if n.Level == ui.Failure && text.Width(n.Text) > m.size.W-4 {
		m.dialogs = append(m.dialogs, &dialog.Page{Kit: m.kit, Title: "That did not work", Body: func(room layout.Size) []string {
			return text.Wrap(n.Text, room.W, m.kit.Plain)
		}})
	}
}

// warnings is every warning in full, with its remedy.
func (m *model) warnings() ui.Dialog {
	k := m.kit
	return &dialog.Page{Kit: k, Title: "Warnings", Body: func(room layout.Size) (lines []string) {
		for _, w := range m.status.Warnings {
			both := append(text.Wrap(w.Message, room.W-2, k.Warn), text.Wrap(w.Remedy, room.W-2, k.Plain)...)
			lines = append(append(lines, ""), text.Hang(k.Warn("▲ "), both)...)
		}
		if lines == nil {
			return []string{k.Mark(ui.Fine, "The warnings have cleared.")}
		}
		return lines[1:]
	}}
}
