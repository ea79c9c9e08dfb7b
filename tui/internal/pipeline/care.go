package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// backfilled is the outcome of a backfill that this console began.
type backfilled struct{ ui.Changed }

// careOffers lists what can be done for the pipeline as a whole.
func (m *Model) careOffers() []ui.Offer {
	return append(m.backfillOffers(), m.resyncOffer(), ui.Offer{
		Action: keymap.Merge, Hint: "merge", Disabled: m.blocked(),
		Run: func() tea.Cmd {
			return ui.Attempt("Merging the row versions of stations…", "Merged the row versions of stations.", func() error { return m.engine.MergeStations(m.ctx) })
		},
	})
}

// resyncOffer rebuilds at once a mirror that cannot go on, and otherwise asks which table to copy.
func (m *Model) resyncOffer() ui.Offer {
	mirror := m.status.Mirror.Value
	resync := func(what string, tables ...string) func() tea.Cmd {
		return func() tea.Cmd {
			return ui.Attempt("Copying "+what+" afresh…", "Resynced "+what+".", func() error { return m.engine.Resync(m.ctx, tables...) })
		}
	}
	offer := ui.Offer{Action: keymap.Resync, Hint: "resync", Disabled: m.blocked(), Run: resync("every table")}
	if m.lost() {
		return offer
	}
	offer.Disabled = cmp.Or(offer.Disabled, ui.Unless(len(mirror.Tables) > 0, "No table is mirrored yet."))
	offer.Open = func() ui.Dialog {
		const about = "It is copied beside the old copy, which can be read until the two are swapped."
		var stopped, others []dialog.Choice
		for _, t := range mirror.Tables {
			choice := dialog.Choice{Label: t.Name, Aside: t.State, About: cmp.Or(t.Error, about), Pick: resync(t.Name, t.Name)}
			if t.Error != "" {
				stopped = append(stopped, choice)
			} else {
				others = append(others, choice)
			}
		}
		return dialog.NewPicker(m.kit, "Resync", append(append(stopped, others...), dialog.Choice{Label: "Every table", Pick: offer.Run}))
	}
	return offer
}

func (m *Model) lost() bool {
	for _, w := range m.status.Warnings {
		if w.Kind == status.WarnSlotLost {
			return true
		}
	}
	return false
}

func (m *Model) backfillOffers() []ui.Offer {
	running := m.cancelBackfill != nil || m.status.Trips.Value.Backfill != nil
	start := ui.Offer{Action: keymap.Backfill, Hint: "backfill", Open: m.askDays, Disabled: cmp.Or(m.blocked(),
		ui.Unless(!m.status.Store.Adopted, "This deployment was adopted, so it has no trip model."),
		ui.Unless(!running, "A backfill is running."))}
	cancel := ui.Offer{Action: keymap.CancelBackfill, Disabled: "This console has no backfill running."}
	if m.cancelBackfill != nil {
		start.Hint = ""
		cancel = ui.Offer{Action: keymap.CancelBackfill, Hint: "cancel backfill", Run: func() tea.Cmd {
			m.cancelBackfill()
			return nil
		}}
	}
	return []ui.Offer{start, cancel}
}

func (m *Model) askDays() ui.Dialog {
	return &dialog.Prompt{
		Kit: m.kit, Title: "Backfill", Label: "How many days?", Field: field.New(""),
		Body: dialog.Prose(m.kit, "This adds simulated trips for past days to sim_trips, a day per transaction. Days that are already filled are skipped, and the trips route stands aside meanwhile."),
		Submit: func(answer string) (tea.Cmd, error) {
			days, err := strconv.Atoi(answer)
			if err != nil || days < 1 {
				return nil, errors.New("give a whole number of days, such as 7")
			}
			return m.backfill(days), nil
		},
	}
}

func (m *Model) backfill(days int) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	m.cancelBackfill = cancel
	return ui.Then(ui.Say(ui.Note, "Backfilling "+text.Plural(days, "day")+"."), func() tea.Msg {
		defer cancel()
		// The status shows its progress, as it does for a backfill in any process.
		done, err := m.engine.Backfill(ctx, days, func(status.Backfill) {})
		if err != nil && ctx.Err() != nil {
			return backfilled{ui.Outcome("Cancelled the backfill. Its finished days stay, and the next goes on from there.", nil)}
		}
		news := fmt.Sprintf("Backfilled %s with %s.", text.Plural(done.Done, "day"), text.Plural(done.Trips, "simulated trip"))
		if done.Skipped > 0 {
			news += " Skipped " + text.Plural(done.Skipped, "day") + " filled before."
		}
		return backfilled{ui.Outcome(news, err)}
	})
}
