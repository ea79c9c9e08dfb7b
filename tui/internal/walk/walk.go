// Package walk causes the demo's four failures, and walks the user to each fix.
//
// A failure is real: the engine stalls the feed, strands the slot or rewrites
// the rows. A walk is a list of steps, each of which ends when the status shows
// that it has, so the text never runs ahead of the panes.
package walk

import (
	"cmp"
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Engine is what the walks ask of the engine.
type Engine interface {
	StallDemoFeed(ctx context.Context, on bool) error
	StrandDemoSlot(ctx context.Context, on bool) error
	RewriteDemoStations(ctx context.Context, on bool) error
}

// Model is the walk in progress, if there is one.
type Model struct {
	ctx    context.Context
	kit    ui.Kit
	drills []*drill
	seen   evidence

	current *drill
	step    int
}

// failed says that a drill's failure could not be caused.
type failed struct{ ui.Changed }

// New returns a model with no walk in progress.
func New(ctx context.Context, kit ui.Kit, engine Engine) *Model {
	return &Model{ctx: ctx, kit: kit, drills: drills(kit.Keys, engine)}
}

// Update moves the walk on as the evidence comes in.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case status.Status:
		first := m.seen.At.IsZero()
		if m.seen.Status = msg; first {
			m.resume()
		}
	case ui.Shown:
		if m.current != nil && !m.underWay() {
			m.current = nil
		}
	case ui.Answered:
		m.seen.verdict = msg.Verdict
	case failed:
		m.current = nil
		return ui.Send(msg.Changed)
	}
	for m.underWay() && m.current.steps[m.step].done(m.seen) {
		m.step++
	}
	return nil
}

// underWay reports whether a walk is open and has not reached its last step.
func (m *Model) underWay() bool { return m.current != nil && m.step < len(m.current.steps)-1 }

// resume takes up a failure that an earlier console left switched on.
func (m *Model) resume() {
	for _, d := range m.drills {
		if d.lingers != nil && d.lingers(m.seen) {
			m.current = d
		}
	}
}

// Offers lists the four failures, and what can be done during a walk.
func (m *Model) Offers() []ui.Offer {
	busy := m.underWay()
	var offers []ui.Offer
	for _, d := range m.drills {
		offers = append(offers, ui.Offer{Action: d.action, Run: func() tea.Cmd { return m.begin(d) }, Disabled: cmp.Or(
			ui.Unless(m.seen.Store.MadeUp, "Failures are caused only in the demo. Open it with --feed demo."),
			ui.ReadOnly(m.seen.Status),
			ui.Unless(!busy, "A walkthrough is open: finish it, or "+m.kit.Keys.Press(keymap.EndWalk)+" to close it."),
			d.unready(m.seen))})
	}
	none := ui.Unless(m.current != nil, "No walkthrough is open.")
	return append(offers,
		ui.Offer{Action: keymap.Fix, Run: m.fix, Disabled: cmp.Or(none, ui.Unless(busy && m.current.steps[m.step].fixable, "This step has nothing to fix."))},
		ui.Offer{Action: keymap.EndWalk, Run: m.end, Disabled: none})
}

func (m *Model) begin(d *drill) tea.Cmd {
	m.current, m.step, m.seen.verdict = d, 0, ""
	if d.set == nil {
		return ui.Then(ui.Send(ui.Show{Screen: keymap.Query}), ui.Send(ui.CounterExample{}))
	}
	return tea.Batch(ui.Send(ui.Show{Screen: keymap.Pipeline}), ui.Send(d.reveal), ui.Then(ui.Say(ui.Busy, "Causing the failure…"), func() tea.Msg {
		err := d.set(m.ctx, true)
		if err != nil {
			return failed{ui.Outcome("", err)}
		}
		return ui.Changed{}
	}))
}

func (m *Model) fix() tea.Cmd {
	d := m.current
	if d.set == nil {
		return ui.Then(ui.Send(ui.Show{Screen: keymap.Query}), ui.Send(ui.CounterExample{Mended: true}))
	}
	return ui.Attempt("Ending the failure…", "Ended the failure.", func() error { return d.set(m.ctx, false) })
}

// end closes the walk, and does not leave its failure running.
func (m *Model) end() tea.Cmd {
	defer func() { m.current = nil }()
	if m.current.set != nil && m.underWay() {
		return m.fix()
	}
	return nil
}

// View draws the present step, and nothing outside a walk.
func (m *Model) View(width int) []string {
	if m.current == nil {
		return nil
	}
	k, steps := m.kit, m.current.steps
	badge := k.Caution(fmt.Sprintf("step %d of %d", m.step+1, len(steps)-1))
	if !m.underWay() {
		badge = k.Success("FIXED")
	}
	body := text.Wrap(steps[m.step].text, width-4, k.Plain)
	box := layout.Box{Title: "Walkthrough: " + m.current.title, Badge: badge, Foot: k.Dim(k.Keys.Press(keymap.EndWalk) + " to close")}
	return box.Draw(k.Theme, layout.Size{W: width, H: min(len(body), 3) + 2}, body)
}
