package teardown

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Offers lists the screen's actions.
func (m *Model) Offers() []ui.Offer {
	blocked := cmp.Or(ui.ReadOnly(m.status),
		ui.Unless(m.cancel == nil, "A step is running: "+m.kit.Keys.Press(keymap.Back)+" to stop waiting for it."),
		ui.Unless(m.listed == m.edition, "The checklist is being probed. Try again once it shows."))
	next, left := m.list.Next()
	runnable := cmp.Or(blocked, ui.Unless(left, "No step is left to run."))
	skippable := slices.ContainsFunc(m.list.Steps, func(s status.Step) bool { return s.Skippable && !s.Settled() })
	embedded := slices.ContainsFunc(m.status.Servers, func(s status.Server) bool { return s.Embedded })
	_, onSlot := m.selectedSlot()

	if m.Typing() {
		return append(m.Filter.Offers(), m.cursor.Offers(m.lines())...)
	}
	var offers []ui.Offer
	if m.cancel != nil {
		offers = append(offers, ui.Offer{Action: keymap.Back, Hint: "interrupt", Run: ui.Do(m.cancel)})
	}
	offers = append(offers, []ui.Offer{
		{Action: keymap.NextStep, Hint: "next step", Disabled: runnable, Open: func() ui.Dialog { return m.confirmStep(next) }},
		{Action: keymap.AllSteps, Hint: "all steps", Disabled: runnable, Open: m.confirmAll},
		m.skipOffer(cmp.Or(blocked, ui.Unless(skippable || m.options.SkipDelivery, "The mirror has nothing left to deliver, so there is nothing to skip."))),
		{Action: keymap.DeleteData, Hint: "data", Disabled: cmp.Or(blocked, ui.Unless(embedded, "No server is embedded: delete your own servers' data yourself.")), Run: m.toggleData},
		{Action: keymap.DropSlot, Hint: "drop slot", Disabled: cmp.Or(blocked, ui.Unless(onSlot, "Select a slot that is not ours first. They are listed after the steps.")), Open: m.confirmDrop},
		{Action: keymap.Open, Disabled: ui.Unless(m.lines() > 0, "No line is selected."), Open: func() ui.Dialog {
			return &dialog.Page{Kit: m.kit, Title: "Teardown", Body: func(room layout.Size) []string { return m.explain(room.W) }}
		}},
	}...)
	return slices.Concat(offers, m.Filter.Offers(), m.cursor.Offers(m.lines()))
}

func (m *Model) skipOffer(disabled string) ui.Offer {
	set := func(skip bool, news string) func() tea.Cmd {
		return func() tea.Cmd {
			m.options.SkipDelivery = skip
			return tea.Batch(ui.Say(ui.Note, news), m.outdate())
		}
	}
	if m.options.SkipDelivery {
		return ui.Offer{Action: keymap.SkipDrain, Hint: "unskip", Disabled: disabled, Run: set(false, "The teardown will wait for the mirror.")}
	}
	return ui.Offer{Action: keymap.SkipDrain, Hint: "skip", Disabled: disabled, Open: func() ui.Dialog {
		return &dialog.Question{
			Kit: m.kit, Title: "Skip waiting for the mirror?",
			Body:    dialog.Prose(m.kit, "What Postgres has committed and the mirror has not yet delivered will never reach ClickHouse. It stays in Postgres."),
			Answers: []dialog.Answer{{Label: "Yes", Pick: set(true, "The teardown will not wait for the mirror.")}, {Label: "No"}},
		}
	}}
}

func (m *Model) toggleData() tea.Cmd {
	news := ui.Say(ui.Note, "The embedded servers' data will be kept.")
	if m.options.DeleteData = !m.options.DeleteData; m.options.DeleteData {
		news = ui.Say(ui.Warning, "The last step will now delete the embedded servers' data.")
	}
	return tea.Batch(news, m.outdate())
}

func (m *Model) confirmStep(step status.Step) ui.Dialog {
	options := m.options
	return m.confirm("Run the next step?", []status.Step{step}, func() tea.Cmd {
		return m.run("Running the step…", "Done: "+step.Title, func(ctx context.Context) error { return m.engine.TeardownStep(ctx, step.ID, options) })
	})
}

func (m *Model) confirmAll() ui.Dialog {
	options := m.options
	return m.confirm("Run all remaining steps?", slices.DeleteFunc(slices.Clone(m.list.Steps), status.Step.Settled), func() tea.Cmd {
		return m.run("Tearing down…", "Every step that can run from here is done.", func(ctx context.Context) error { return m.engine.Teardown(ctx, options) })
	})
}

// confirm shows what the steps will execute. If any cannot be undone, the word
// of the last such step, which is the gravest, must be typed.
func (m *Model) confirm(title string, steps []status.Step, proceed func() tea.Cmd) ui.Dialog {
	word := ""
	var final []string
	for _, step := range steps {
		if step.Confirm != "" {
			word, final = step.Confirm, append(final, step.Title+".")
		}
	}
	body := func(width int) (lines []string) {
		// The gravest steps come last, where a small screen would hide them.
		if len(steps) > 1 && word != "" {
			lines = append(text.Hang(m.kit.Warn("▲ "), text.Wrap("Once this has run: "+strings.Join(final, " "), width-2, m.kit.Warn)), "")
		}
		for _, step := range steps {
			lines = append(append(lines, m.kit.Bold(text.Clean(step.Title))), m.executes(step, width)...)
		}
		return lines
	}
	if word != "" {
		return dialog.Typed(m.kit, title, body, word, proceed)
	}
	return &dialog.Question{Kit: m.kit, Title: title, Body: body, Answers: []dialog.Answer{{Label: "Yes", Pick: proceed}, {Label: "No"}}}
}

func (m *Model) confirmDrop() ui.Dialog {
	slot, _ := m.selectedSlot()
	body := dialog.Prose(m.kit, "This executes pg_drop_replication_slot for "+slot.Name+", which is not the mirror's slot. Whatever reads it loses its place and must copy its tables again.")
	return dialog.Typed(m.kit, "Drop someone else's slot?", body, slot.Name, func() tea.Cmd {
		return m.run("Dropping "+slot.Name+"…", "Dropped "+slot.Name+".", func(ctx context.Context) error { return m.engine.DropSlot(ctx, slot.Name) })
	})
}

func (m *Model) run(doing, done string, work func(context.Context) error) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	m.cancel = cancel
	return ui.Then(ui.Say(ui.Busy, doing), func() tea.Msg {
		defer cancel()
		err := work(ctx)
		if err != nil && ctx.Err() != nil {
			return ended{ui.Changed{Notice: ui.Notice{Level: ui.Warning, Text: "Interrupted. The teardown goes on from the first line that is not ticked."}}}
		}
		return ended{ui.Outcome(done, err)}
	})
}
