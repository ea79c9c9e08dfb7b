package field

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Filter narrows a list as the user types. Enter keeps it and Esc clears it.
type Filter struct {
	field   Field
	typing  bool
	changed func()
}

// NewFilter returns an empty filter that calls changed after each edit.
func NewFilter(changed func()) *Filter { return &Filter{field: New(""), changed: changed} }

// Value returns the words to match.
func (f *Filter) Value() string { return f.field.Value() }

// Typing reports whether the filter has the keyboard.
func (f *Filter) Typing() bool { return f.typing }

// Type edits the filter.
func (f *Filter) Type(key tea.KeyMsg) (bool, tea.Cmd) {
	before := f.Value()
	used := f.field.Type(key)
	if f.Value() != before {
		f.changed()
	}
	return used, nil
}

// Clear empties the filter and hands back the keyboard.
func (f *Filter) Clear() {
	f.field, f.typing = New(""), false
	f.changed()
}

// Offers lists the filter's actions. They go before those of its list.
func (f *Filter) Offers() []ui.Offer {
	var offers []ui.Offer
	if f.typing {
		offers = append(offers, ui.Offer{Action: keymap.Open, Hint: "keep filter", Run: ui.Do(func() { f.typing = false })})
	}
	if f.typing || f.Value() != "" {
		offers = append(offers, ui.Offer{Action: keymap.Back, Hint: "clear filter", Run: ui.Do(f.Clear)})
	}
	return append(offers, ui.Offer{Action: keymap.Filter, Hint: "filter", Run: ui.Do(func() { f.typing = true })})
}

// Badge draws the filter for a box's edge. It is empty while there is none.
func (f *Filter) Badge(kit ui.Kit) string {
	const width = 24
	switch {
	case f.typing:
		return kit.Accent("/") + f.field.View(kit, width)
	case f.Value() != "":
		return kit.Accent("/" + text.Cut(text.Clean(f.Value()), width))
	}
	return ""
}
