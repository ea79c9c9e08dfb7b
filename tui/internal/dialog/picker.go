package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Choice is one entry of a Picker.
type Choice struct {
	// Label is the entry and Aside stands at its right. About is shown below
	// the list while the entry is selected. The search covers all three.
	Label, Aside, About string
	// Disabled says why the entry cannot be picked, and is empty if it can.
	Disabled string
	Pick     func() tea.Cmd
}

// Picker is a list that narrows as the user types.
type Picker struct {
	closer
	kit     ui.Kit
	title   string
	choices []Choice
	shown   []Choice
	search  field.Field
	cursor  scroll.Cursor
}

// NewPicker returns a picker on its first choice.
func NewPicker(kit ui.Kit, title string, choices []Choice) *Picker {
	return &Picker{kit: kit, title: title, choices: choices, shown: choices, search: field.New("")}
}

// Typing is always true: the search has the keyboard.
func (p *Picker) Typing() bool { return true }

// Type edits the search. Choices whose label matches come first.
func (p *Picker) Type(key tea.KeyMsg) (bool, tea.Cmd) {
	if !p.search.Type(key) {
		return false, nil
	}
	var byLabel, byRest []Choice
	for _, c := range p.choices {
		if text.Matches(c.Label, p.search.Value()) {
			byLabel = append(byLabel, c)
		} else if text.Matches(c.Label+" "+c.Aside+" "+c.About, p.search.Value()) {
			byRest = append(byRest, c)
		}
	}
	p.shown = append(byLabel, byRest...)
	p.cursor.Select(0)
	return true, nil
}

// Offers lists picking, closing and moving.
func (p *Picker) Offers() []ui.Offer {
	pick := ui.Offer{Action: keymap.Open, Hint: "pick", Disabled: "Nothing matches."}
	if len(p.shown) > 0 {
		chosen := p.shown[p.cursor.At(len(p.shown))]
		pick.Disabled, pick.Run = chosen.Disabled, p.closing(chosen.Pick)
	}
	return append(p.cursor.Offers(len(p.shown)), pick, ui.Offer{Action: keymap.Back, Hint: "close", Run: p.closing(nil)})
}

// View draws the search, the list and a note on the selected choice. Its height
// does not follow the search, so the box stays still while the user types.
func (p *Picker) View(screen layout.Size) []string {
	const chrome, aboutLines = 5, 2
	k, size := p.kit, room(screen, 76)
	width, n := size.Inner().W, len(p.shown)
	list := layout.Size{W: width, H: max(min(len(p.choices), size.Inner().H-chrome, 20), 1)}
	rows := p.cursor.Rows(k, n, width, list.H, func(i int) string {
		c, ink := p.shown[i], k.Plain
		if c.Disabled != "" {
			c.Label, ink = c.Label+" (disabled)", k.Dim
		}
		return text.Spread(ink(text.Clean(c.Label)), k.Dim(text.Clean(c.Aside)), width-2)
	})
	var about []string
	if n == 0 {
		rows = layout.Middle(list, k.Dim("Nothing matches."))
	} else if c := p.shown[p.cursor.At(n)]; c.Disabled != "" {
		about = text.Wrap(c.Disabled, width, k.Warn)
	} else {
		about = text.Wrap(text.Clean(c.About), width, k.Dim)
	}
	body := append([]string{k.Accent("› ") + p.search.View(k, width-2), ""}, layout.Fill(rows, list)...)
	body = append(append(body, ""), layout.Fill(about, layout.Size{W: width, H: aboutLines})...)
	return snug(k, layout.Box{Title: p.title, Foot: k.Dim(p.cursor.Place(n))}, size, body)
}
