// Package checks is the Checks screen: what `doctor` reports, with each remedy.
package checks

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Engine is what the screen asks of the engine.
type Engine interface {
	Checks(ctx context.Context) []status.Check
}

// Model is the Checks screen. The checks run each time that it comes into view.
type Model struct {
	*field.Filter
	ctx    context.Context
	kit    ui.Kit
	engine Engine

	all, shown []status.Check
	at         time.Time
	running    bool
	cursor     scroll.Cursor
}

type finished struct {
	checks []status.Check
	asked  bool
}

// New returns the screen, with nothing checked yet.
func New(ctx context.Context, kit ui.Kit, engine Engine) *Model {
	m := &Model{ctx: ctx, kit: kit, engine: engine}
	m.Filter = field.NewFilter(m.narrow)
	return m
}

// Update runs the checks and takes their results.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Shown:
		if msg.Screen == keymap.Checks && !m.running {
			return m.run(false)
		}
	case finished:
		m.all, m.at, m.running = msg.checks, m.kit.Now(), false
		worstFirst := []status.Outcome{status.Fail, status.Warn, status.Pass, status.Skip}
		slices.SortStableFunc(m.all, func(a, b status.Check) int {
			return slices.Index(worstFirst, a.Outcome) - slices.Index(worstFirst, b.Outcome)
		})
		if m.narrow(); msg.asked {
			return ui.Say(ui.Fine, "Ran "+text.Plural(len(m.all), "check")+".")
		}
	}
	return nil
}

func (m *Model) run(asked bool) tea.Cmd {
	m.running = true
	return func() tea.Msg { return finished{m.engine.Checks(m.ctx), asked} }
}

func (m *Model) narrow() {
	m.shown = slices.DeleteFunc(slices.Clone(m.all), func(c status.Check) bool {
		return !text.Matches(string(c.Outcome)+" "+c.Title+" "+c.Detail, m.Value())
	})
}

// Offers lists the screen's actions.
func (m *Model) Offers() []ui.Offer {
	return slices.Concat([]ui.Offer{
		{Action: keymap.Recheck, Hint: "check again", Disabled: ui.Unless(!m.running, "The checks are running."), Run: func() tea.Cmd {
			return ui.Then(ui.Say(ui.Busy, "Checking…"), m.run(true))
		}},
	}, m.Filter.Offers(), m.cursor.Offers(len(m.shown)), []ui.Offer{
		{Action: keymap.Open, Hint: "details", Disabled: ui.Unless(len(m.shown) > 0, "No check is selected."), Open: func() ui.Dialog {
			return &dialog.Page{Kit: m.kit, Title: "Check", Body: func(room layout.Size) []string { return m.explain(room.W) }}
		}},
	})
}

func (m *Model) mark(outcome status.Outcome, label string) string {
	return m.kit.Mark(map[status.Outcome]ui.Level{status.Pass: ui.Fine, status.Warn: ui.Warning, status.Fail: ui.Failure}[outcome], label)
}

func (m *Model) explain(width int) []string {
	if len(m.shown) == 0 {
		return nil
	}
	k, c := m.kit, m.shown[m.cursor.At(len(m.shown))]
	lines := append([]string{m.mark(c.Outcome, k.Bold(text.Clean(c.Title)))}, text.Wrap(c.Detail, width, k.Plain)...)
	if c.Remedy != "" {
		lines = append(lines, text.Hang(k.Bold(k.Accent("Remedy  ")), text.Wrap(c.Remedy, width-8, k.Plain))...)
	}
	return lines
}

func (m *Model) tally() string {
	var parts []string
	for _, outcome := range []status.Outcome{status.Fail, status.Warn, status.Pass} {
		others := slices.DeleteFunc(slices.Clone(m.all), func(c status.Check) bool { return c.Outcome == outcome })
		if n := len(m.all) - len(others); n > 0 {
			parts = append(parts, m.mark(outcome, fmt.Sprint(n, " ", outcome)))
		}
	}
	return text.Join("  ", parts...)
}

// View draws the list over the selected check's explanation.
func (m *Model) View(size layout.Size) []string {
	k, n := m.kit, len(m.shown)
	list := layout.Size{W: size.W, H: min(size.H-7, max(len(m.all), 12)+2)}
	inner, titles := list.Inner(), 0
	for _, c := range m.shown {
		titles = max(titles, text.Width(c.Title))
	}
	body := m.cursor.Rows(k, n, inner.W, inner.H, func(i int) string {
		c := m.shown[i]
		return m.mark(c.Outcome, text.Fit(string(c.Outcome), 6)) + text.Fit(text.Clean(c.Title), titles+2) + k.Dim(text.Clean(c.Detail))
	})
	foot := text.Join(" · ", m.cursor.Place(n), "checked "+text.Ago(m.at, k.Now()))
	if m.running {
		foot = "checking…"
	}
	if m.at.IsZero() {
		body = layout.Middle(inner, k.Dim("Checking the servers…"))
	} else if n == 0 {
		body = layout.Middle(inner, k.Dim("No check matches the filter."))
	}
	box := layout.Box{Title: "Checks", Badge: text.Join("  ", m.Badge(k), m.tally()), Foot: k.Dim(foot), Focused: true}
	below := layout.Size{W: size.W, H: size.H - list.H}
	return append(box.Draw(k.Theme, list, body), layout.Box{Title: "Selected check"}.Draw(k.Theme, below, m.explain(inner.W))...)
}
