// Package teardown is the Teardown screen: the engine's checklist, probed again
// with every status while the screen is in view, and the keys that work through it.
package teardown

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Engine is what the screen asks of the engine.
type Engine interface {
	Checklist(ctx context.Context, options engine.TeardownOptions) status.Checklist
	TeardownStep(ctx context.Context, id string, options engine.TeardownOptions) error
	Teardown(ctx context.Context, options engine.TeardownOptions) error
	DropSlot(ctx context.Context, name string) error
}

// Model is the Teardown screen.
type Model struct {
	*field.Filter
	ctx    context.Context
	kit    ui.Kit
	engine Engine
	status status.Status

	options engine.TeardownOptions
	list    status.Checklist
	// edition rises whenever the list may have changed, and listed is the edition
	// that it was probed for. Nothing is confirmed from a list that is behind.
	edition, listed int
	inView, probing bool
	// cancel is set while a step runs.
	cancel context.CancelFunc
	cursor scroll.Cursor
}

type probed struct {
	list    status.Checklist
	edition int
}

type ended struct{ ui.Changed }

// New returns the screen, with nothing probed yet.
func New(ctx context.Context, kit ui.Kit, e Engine) *Model {
	m := &Model{ctx: ctx, kit: kit, engine: e, edition: 1}
	m.Filter = field.NewFilter(func() { m.cursor.Select(0) })
	return m
}

// Update keeps the checklist live.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Shown:
		if m.inView = msg.Screen == keymap.Teardown; m.inView {
			return m.outdate()
		}
	case status.Status:
		if m.status.Store.TearingDown && !msg.Store.TearingDown {
			// The pipeline has been started again, so what was chosen for the last teardown lapses.
			m.options = engine.TeardownOptions{}
			m.edition++
		}
		m.status = msg
		return m.probe()
	case probed:
		before, _ := m.list.Next()
		m.list, m.listed, m.probing = msg.list, msg.edition, false
		if next, _ := m.list.Next(); next.ID != before.ID {
			m.selectStep(next.ID)
		}
		if m.listed != m.edition {
			return m.probe()
		}
	case ended:
		m.cancel = nil
		return tea.Batch(ui.Send(msg.Changed), m.outdate())
	}
	return nil
}

func (m *Model) outdate() tea.Cmd {
	m.edition++
	return m.probe()
}

func (m *Model) probe() tea.Cmd {
	if m.probing || !m.inView {
		return nil
	}
	m.probing = true
	options, edition := m.options, m.edition
	return func() tea.Msg { return probed{m.engine.Checklist(m.ctx, options), edition} }
}

func (m *Model) selectStep(id string) {
	if i := slices.IndexFunc(m.shown().Steps, func(s status.Step) bool { return s.ID == id }); i >= 0 {
		m.cursor.Select(i)
	}
}

// shown is the lines that match the filter. The keys that run steps go by the whole list.
func (m *Model) shown() status.Checklist {
	return status.Checklist{
		Steps:      slices.DeleteFunc(slices.Clone(m.list.Steps), func(s status.Step) bool { return !text.Matches(s.Title+" "+s.Detail, m.Value()) }),
		OtherSlots: slices.DeleteFunc(slices.Clone(m.list.OtherSlots), func(s status.Slot) bool { return !text.Matches("slot "+s.Name, m.Value()) }),
	}
}

// lines counts the steps shown and, after them, the slots that are not ours.
func (m *Model) lines() int {
	shown := m.shown()
	return len(shown.Steps) + len(shown.OtherSlots)
}

// selectedSlot returns the slot under the cursor, if that is on one.
func (m *Model) selectedSlot() (status.Slot, bool) {
	shown := m.shown()
	if i := m.cursor.At(m.lines()) - len(shown.Steps); i >= 0 && i < len(shown.OtherSlots) {
		return shown.OtherSlots[i], true
	}
	return status.Slot{}, false
}
