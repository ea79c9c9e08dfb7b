package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// press gives a key to the text field that has the keyboard, if that can use
// it, and otherwise to the first action on offer that it is bound to.
func (m *model) press(key tea.KeyMsg) tea.Cmd {
	defer m.dropClosedDialogs()
	if key.Type == tea.KeyRunes && len(key.Runes) > 1 && !key.Paste {
		return m.pressEach(key)
	}
	if key.Type == tea.KeyCtrlC && len(m.dialogs) > 0 {
		return m.quitFromDialog()
	}
	if m.typing() {
		if used, cmd := m.focus().(ui.Typist).Type(key); used {
			return cmd
		}
	}
	for _, offer := range m.offers() {
		if m.kit.Keys.Is(key, offer.Action) {
			return m.take(offer)
		}
	}
	// Ctrl-C is the way out of every terminal program, whatever has been rebound.
	if key.Type == tea.KeyCtrlC {
		return tea.Quit
	}
	return nil
}

// pressEach splits letters that were typed fast enough to arrive in one read.
func (m *model) pressEach(key tea.KeyMsg) tea.Cmd {
	var cmds []tea.Cmd
	for _, r := range key.Runes {
		cmds = append(cmds, m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
	}
	return tea.Batch(cmds...)
}

// point handles the mouse: the wheel moves, and a click on a tab shows its screen.
func (m *model) point(mouse tea.MouseMsg) tea.Cmd {
	if mouse.Button == tea.MouseButtonLeft && mouse.Action == tea.MouseActionPress && mouse.Y == 0 && len(m.dialogs) == 0 {
		if t, ok := m.tabAt(mouse.X); ok {
			return m.show(t.scope)
		}
	}
	action := map[tea.MouseButton]*keymap.Action{
		tea.MouseButtonWheelUp: keymap.Up, tea.MouseButtonWheelDown: keymap.Down,
		tea.MouseButtonWheelLeft: keymap.Left, tea.MouseButtonWheelRight: keymap.Right,
	}[mouse.Button]
	if offer, ok := find(m.offers(), action); ok {
		return m.take(offer)
	}
	return nil
}

func (m *model) take(offer ui.Offer) tea.Cmd {
	if offer.Disabled != "" {
		m.say(ui.Notice{Level: ui.Warning, Text: offer.Disabled})
		return nil
	}
	if m.notice.Level != ui.Busy {
		m.notice = ui.Notice{}
	}
	if offer.Open != nil {
		m.dialogs = append(m.dialogs, offer.Open())
		return nil
	}
	return offer.Run()
}

func (m *model) dropClosedDialogs() {
	m.dialogs = slices.DeleteFunc(m.dialogs, ui.Dialog.Closed)
}

func (m *model) typing() bool {
	typist, ok := m.focus().(ui.Typist)
	return ok && typist.Typing()
}

// offers lists what a key can do now.
func (m *model) offers() []ui.Offer {
	own := m.focus().Offers()
	if len(m.dialogs) == 0 {
		return append(own, m.globalOffers()...)
	}
	// In a dialog, the key that would quit closes it, as in a pager.
	quit, _ := find(own, keymap.Back)
	quit.Action, quit.Hint = keymap.Quit, ""
	return append(own, quit, suspend)
}

var suspend = ui.Offer{Action: keymap.Suspend, Run: func() tea.Cmd { return tea.Suspend }}

func (m *model) globalOffers() []ui.Offer {
	step := func(by int) func() tea.Cmd {
		at := slices.IndexFunc(tabs, func(t tab) bool { return t.scope == m.active })
		return func() tea.Cmd { return m.show(tabs[(at+by+len(tabs))%len(tabs)].scope) }
	}
	offers := []ui.Offer{
		{Action: keymap.Palette, Hint: "actions", Open: m.palette},
		{Action: keymap.Help, Hint: "help", Open: m.help},
		m.quit(),
		{Action: keymap.Warnings, Disabled: ui.Unless(len(m.status.Warnings) > 0, "There are no warnings."), Open: m.warnings},
		{Action: keymap.NextScreen, Run: step(1)},
		{Action: keymap.PreviousScreen, Run: step(-1)},
		suspend,
	}
	for _, t := range tabs {
		offers = append(offers, ui.Offer{Action: t.show, Run: func() tea.Cmd { return m.show(t.scope) }})
	}
	if m.walk != nil {
		offers = append(offers, m.walk.Offers()...)
	}
	return offers
}

func find(offers []ui.Offer, action *keymap.Action) (ui.Offer, bool) {
	i := slices.IndexFunc(offers, func(o ui.Offer) bool { return o.Action == action })
	if i < 0 {
		return ui.Offer{}, false
	}
	return offers[i], true
}
