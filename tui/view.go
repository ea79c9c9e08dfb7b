package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

// smallest is the least terminal in which the panes still make sense.
var smallest = layout.Size{W: 60, H: 18}

func (m *model) View() string {
	if m.size.W < smallest.W || m.size.H < smallest.H {
		return strings.Join(layout.Middle(m.size, "The terminal is too small.",
			fmt.Sprintf("It is %dx%d and needs %dx%d.", m.size.W, m.size.H, smallest.W, smallest.H)), "\n")
	}
	var below []string
	if m.walk != nil {
		below = m.walk.View(m.size.W)
	}
	news := m.news()
	below = slices.Concat(below, layout.Fill(text.Hang(" ", news), layout.Size{W: m.size.W, H: len(news)}), []string{m.hints()})
	room := layout.Size{W: m.size.W, H: m.size.H - 1 - len(below)}
	body := m.screen().View(room)
	for _, d := range m.dialogs {
		top := d.View(room)
		body = layout.Over(m.faded(body), top, (room.W-text.Width(top[0]))/2, (room.H-len(top))/2)
	}
	return strings.Join(slices.Concat([]string{m.header()}, body, below), "\n")
}

func (m *model) faded(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = m.kit.Border(ansi.Strip(line))
	}
	return out
}

// hints lists the keys that matter now, as many as fit. The ways to the
// palette, the help and the exit are always kept.
func (m *model) hints() string {
	k, typing := m.kit, m.typing()
	var own, global []string
	var seen []*keymap.Action
	for _, offer := range m.offers() {
		key := k.Keys.Key(offer.Action, typing)
		shadowed := slices.Contains(seen, offer.Action)
		if seen = append(seen, offer.Action); shadowed || offer.Hint == "" || key == "" {
			continue
		}
		hint := k.Accent(key) + " " + k.Dim(offer.Hint)
		if offer.Disabled != "" {
			hint = k.Border(key + " " + offer.Hint)
		}
		if offer.Action.Scope == keymap.Everywhere {
			global = append(global, hint)
		} else {
			own = append(own, hint)
		}
	}
	if typing && len(global) > 1 {
		global = global[1:2] // the help alone: a field's own keys are longer to write
	}
	right := strings.Join(global, "  ") + " "
	for len(own) > 0 && text.Width(strings.Join(own, "  ")+right)+3 > m.size.W {
		own = own[:len(own)-1]
	}
	return text.Spread(" "+strings.Join(own, "  "), right, m.size.W)
}
