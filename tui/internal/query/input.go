package query

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/editor"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Typing reports whether the editor or the filter has the keyboard.
func (m *Model) Typing() bool { return m.focus == onEditor || m.filter.Typing() }

// Type gives a key to the editor or the filter.
func (m *Model) Type(key tea.KeyMsg) (bool, tea.Cmd) {
	if m.filter.Typing() {
		return m.filter.Type(key)
	}
	browsing := m.editor.Empty() || m.history.back > 0
	switch {
	case m.reserved(key):
		return false, nil
	case key.Type == tea.KeyEnter && m.editor.Terminated():
		return true, m.start(false)
	case key.Type == tea.KeyUp && browsing:
		m.recall(1)
	case key.Type == tea.KeyDown && browsing:
		m.recall(-1)
	case m.editor.Type(key):
		m.history.back = 0
	default:
		return true, ui.Say(ui.Warning, "A query here holds at most "+text.Count(editor.MaxLength)+" characters. Run a longer one with `citibike-tui query`.")
	}
	return true, nil
}

// reserved reports whether a key is an action's even in the editor. While that
// is empty, so are the keys that change screen or quit: no statement begins with one.
func (m *Model) reserved(key tea.KeyMsg) bool {
	return slices.ContainsFunc(keymap.All(), func(a *keymap.Action) bool {
		if !m.kit.Keys.Is(key, a) {
			return false
		}
		if keymap.IsText(keymap.Name(key)) {
			return a.Scope == keymap.Everywhere && m.editor.Empty()
		}
		return a.Scope == keymap.Everywhere || a.Scope == keymap.Query || a == keymap.Back || a == keymap.NextPane || a == keymap.PreviousPane
	})
}

// Offers lists the screen's actions.
func (m *Model) Offers() []ui.Offer {
	if m.filter.Typing() {
		return append(m.filter.Offers(), m.rowMoves()...)
	}
	return slices.Concat(m.firstOffers(), m.runOffers(), m.editOffers(), m.answerOffers(), m.paneOffers())
}

// firstOffers lists what Esc and Tab mean just now, ahead of what they usually do.
func (m *Model) firstOffers() (offers []ui.Offer) {
	switch {
	case m.running != nil:
		offers = append(offers, ui.Offer{Action: keymap.Back, Hint: "cancel", Run: ui.Do(m.interrupt)})
	case m.focus == onEditor:
		offers = append(offers, ui.Offer{Action: keymap.Back, Hint: "leave", Run: m.focusOn(onRows)})
	case m.outcome.measuring():
		offers = append(offers, ui.Offer{Action: keymap.Back, Hint: "stop measuring", Run: ui.Do(m.interrupt)})
	}
	if m.focus == onEditor && len(m.editor.Suggestions()) > 0 {
		offers = append(offers, ui.Offer{Action: keymap.NextPane, Run: ui.Do(m.editor.Complete)})
	}
	return offers
}

func (m *Model) focusOn(f focus) func() tea.Cmd { return ui.Do(func() { m.focus = f }) }

func (m *Model) runOffers() []ui.Offer {
	empty := ui.Unless(!m.editor.Empty(), "The editor is empty: type a query or pick a preset.")
	return []ui.Offer{
		{Action: keymap.RunQuery, Hint: "run", Disabled: empty, Run: func() tea.Cmd { return m.start(false) }},
		{Action: keymap.Edit, Hint: "edit", Run: m.focusOn(onEditor)},
		{Action: keymap.Presets, Hint: "presets", Open: m.pickPreset},
		{Action: keymap.Compare, Hint: "compare", Disabled: cmp.Or(empty, m.whyLocal()), Run: func() tea.Cmd { return m.start(true) }},
		{Action: keymap.TogglePath, Disabled: m.whyLocal(), Run: m.togglePath},
	}
}

func (m *Model) editOffers() []ui.Offer {
	none := ui.Unless(len(m.history.queries) > 0, "No query has been run yet.")
	return []ui.Offer{
		{Action: keymap.History, Disabled: none, Open: m.pickHistory},
		{Action: keymap.Older, Disabled: none, Run: ui.Do(func() { m.recall(1) })},
		{Action: keymap.Newer, Disabled: ui.Unless(m.history.back > 0, "This is the newest query."), Run: ui.Do(func() { m.recall(-1) })},
		{Action: keymap.Clear, Run: ui.Do(func() {
			m.replace("")
			m.focus = onEditor
		})},
	}
}

func (m *Model) answerOffers() []ui.Offer {
	none := ui.Unless(m.answered(), "There is no result yet: run a query first.")
	return []ui.Offer{
		{Action: keymap.Plan, Hint: "plan", Disabled: none, Run: ui.Do(func() { m.showPlan = !m.showPlan })},
		{Action: keymap.Chart, Hint: "chart", Run: ui.Do(func() { m.showChart = !m.showChart }),
			Disabled: cmp.Or(none, ui.Unless(m.answered() && m.grids()[0].Chartable(), "A chart needs a label in the first column and a number in a later one."))},
		{Action: keymap.Save, Hint: "save", Disabled: none, Open: m.askWhereToSave},
		{Action: keymap.CopyCell, Hint: "copy", Disabled: none, Run: m.copySelection},
		{Action: keymap.CopyResult, Disabled: none, Run: m.copyResult},
	}
}

// paneOffers lists moving within the focused pane, and between panes.
func (m *Model) paneOffers() []ui.Offer {
	offers := []ui.Offer{
		{Action: keymap.NextPane, Hint: "pane", Run: m.focusOn((m.focus + 1) % focuses)},
		{Action: keymap.PreviousPane, Run: m.focusOn((m.focus + focuses - 1) % focuses)},
	}
	arrow := func(a *keymap.Action, key tea.KeyType) ui.Offer {
		return ui.Offer{Action: a, Run: ui.Do(func() { m.editor.Type(tea.KeyMsg{Type: key}) })}
	}
	switch {
	case m.focus == onEditor:
		return append(offers, arrow(keymap.Up, tea.KeyUp), arrow(keymap.Down, tea.KeyDown))
	case m.outcome == nil:
		return append(offers, ui.Offer{Action: keymap.Open, Run: m.focusOn(onEditor)})
	case m.focus == onSent || !m.answered():
		return append(append(offers, m.sent.Offers()...), ui.Offer{Action: keymap.Open, Hint: "details", Open: m.details})
	}
	_, _, onCell := m.grids()[0].Cell()
	return slices.Concat(offers, m.filter.Offers(), m.rowMoves(),
		[]ui.Offer{{Action: keymap.Open, Hint: "cell", Disabled: ui.Unless(onCell, "There are no rows."), Open: m.fullCell}})
}

// rowMoves moves through both sides of a comparison together.
func (m *Model) rowMoves() []ui.Offer {
	offers := m.grids()[0].Offers()
	for i := range offers {
		offers[i].Run = ui.Do(func() {
			for _, g := range m.grids() {
				g.Offers()[i].Run()
			}
		})
	}
	return offers
}
