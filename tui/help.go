package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// scopes orders the keymap for the help and the palette: the screen in view first.
func (m *model) scopes() []keymap.Scope {
	scopes := []keymap.Scope{m.active, keymap.Everywhere, keymap.Moving, keymap.Demo}
	for _, t := range tabs {
		if t.scope != m.active {
			scopes = append(scopes, t.scope)
		}
	}
	return scopes
}

func (m *model) help() ui.Dialog {
	return &dialog.Page{Kit: m.kit, Title: "Keys", Body: func(room layout.Size) []string {
		const gap, leastWidth = 2, 37
		columns := make([][]string, min(max((room.W+gap)/(leastWidth+gap), 1), 2))
		width := (room.W+gap)/len(columns) - gap
		for _, scope := range m.scopes() {
			shortest := &columns[0]
			if last := &columns[len(columns)-1]; len(*last) < len(*shortest) {
				shortest = last
			}
			*shortest = append(*shortest, m.helpSection(scope, width)...)
		}
		height := max(len(columns[0]), len(columns[len(columns)-1])) - 1
		for i := range columns {
			columns[i] = layout.Fill(columns[i], layout.Size{W: width + gap*(len(columns)-1-i), H: height})
		}
		return layout.Beside(columns...)
	}}
}

func (m *model) helpSection(scope keymap.Scope, width int) []string {
	k := m.kit
	var keys, titles []string
	keyWidth := 0
	for _, a := range keymap.All() {
		if a.Scope == scope && len(k.Keys.Keys(a)) > 0 {
			keys, titles = append(keys, strings.Join(k.Keys.Keys(a), " ")), append(titles, a.Title)
			keyWidth = max(keyWidth, text.Width(keys[len(keys)-1]))
		}
	}
	lines := []string{k.Bold(string(scope))}
	for i := range keys {
		lines = append(lines, text.Hang(k.Accent(text.Fit(keys[i], keyWidth+2)), text.Wrap(titles[i], width-keyWidth-2, k.Plain))...)
	}
	return append(lines, "")
}

func (m *model) palette() ui.Dialog {
	var choices []dialog.Choice
	scopes := m.scopes()
	// The demo's failures have no keys, so the palette shows them without scrolling.
	scopes[1], scopes[3] = scopes[3], scopes[1]
	scopes = append(slices.Delete(scopes, 2, 3), keymap.Moving)
	for _, scope := range scopes {
		for _, a := range keymap.All() {
			if a.Scope == scope {
				choices = append(choices, m.choice(a))
			}
		}
	}
	return dialog.NewPicker(m.kit, "Actions", choices)
}

// choice is an action's entry in the palette. Picking one that belongs to
// another screen goes there first.
func (m *model) choice(a *keymap.Action) dialog.Choice {
	home := m.active
	if !a.Scope.Global() {
		home = a.Scope
	}
	current := func() ui.Offer {
		screen, ready := m.screens[home]
		if !ready {
			screen = m.splash
		}
		if offer, ok := find(append(screen.Offers(), m.globalOffers()...), a); ok {
			return offer
		}
		if !ready {
			return ui.Offer{Disabled: stillStarting}
		}
		return ui.Offer{Disabled: "There is nothing here for that to act on."}
	}
	return dialog.Choice{
		Label: a.Title, Aside: string(a.Scope) + " " + text.Right(m.kit.Keys.Key(a, false), 9),
		About: "Its name under [keys] is " + a.Name + ".", Disabled: current().Disabled,
		Pick: func() tea.Cmd {
			if home == m.active {
				return m.take(current())
			}
			return tea.Batch(m.show(home), m.take(current()))
		},
	}
}
