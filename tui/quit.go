package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

const slotStays = "A slot stays behind"

// quit leaves at once, unless that would strand a slot on someone's own server.
func (m *model) quit() ui.Offer {
	offer := ui.Offer{Action: keymap.Quit, Hint: "quit", Run: func() tea.Cmd { return tea.Quit }}
	if slot, stranded := leftBehind(m.status); stranded {
		offer.Open = func() ui.Dialog {
			return &dialog.Question{Kit: m.kit, Title: slotStays, Body: dialog.Prose(m.kit, growth(slot, m.status.Slots.Value)), Answers: []dialog.Answer{
				{Label: "Teardown", Pick: func() tea.Cmd { return m.show(keymap.Teardown) }},
				{Label: "Quit anyway", Pick: offer.Run},
				{Label: "Cancel"},
			}}
		}
	}
	return offer
}

// quitFromDialog is Ctrl-C while a dialog is open. Pressed on the warning about the slot, it insists.
func (m *model) quitFromDialog() tea.Cmd {
	if m.warningOfSlot() {
		return tea.Quit
	}
	return m.take(m.quit())
}

// quitIfSlotGone goes on with a quit that the warning held up. Just after a teardown, the warning
// can come from a status that was read before the slot was dropped.
func (m *model) quitIfSlotGone() tea.Cmd {
	if m.warningOfSlot() && !slices.ContainsFunc(m.status.Slots.Value.Slots, func(s status.Slot) bool { return s.Ours }) {
		return tea.Quit
	}
	return nil
}

func (m *model) warningOfSlot() bool {
	question, ok := m.focus().(*dialog.Question)
	return ok && question.Title == slotStays
}

// leftBehind returns the mirror's slot if it will have no reader once this
// process has gone, on a Postgres that will go on writing WAL.
func leftBehind(s status.Status) (status.Slot, bool) {
	own := slices.ContainsFunc(s.Servers, func(s status.Server) bool { return s.Name == "postgres" && !s.Embedded })
	readHere := s.Store.Leader && s.Store.Driver == "builtin"
	// Some drivers poll their slot, which then looks inactive while they run.
	stopped := slices.ContainsFunc(s.Routes, func(r status.Route) bool {
		return r.Name == status.RouteMirror && r.State != status.Running && r.State != status.Starting
	})
	for _, slot := range s.Slots.Value.Slots {
		if own && !s.Store.ReadOnly && slot.Ours && (readHere || !slot.Active && stopped) {
			return slot, true
		}
	}
	return status.Slot{}, false
}

func growth(slot status.Slot, all status.Slots) string {
	const secondsPerDay = 24 * 60 * 60
	story := fmt.Sprintf("The slot %s stays on your Postgres server with nothing to read it. It retains %s now, and will keep all WAL that the server writes, for any database.\n\n",
		slot.Name, text.Bytes(slot.RetainedBytes))
	rate := max(all.WALBytesPerSecond, slot.BytesPerSecond)
	if rate <= 0 {
		story += "The server has written no WAL while this console watched. "
	} else {
		story += fmt.Sprintf("At the present rate it grows by %s a minute, or %s a day. ", text.Bytes(60*rate), text.Bytes(secondsPerDay*rate))
	}
	switch room := float64(slot.LimitBytes - slot.RetainedBytes); {
	case slot.LimitBytes == 0:
		story += "The server sets no limit, so the slot can fill its disk."
	case rate > 0:
		story += fmt.Sprintf("It would be lost at its %s limit in about %s.", text.Bytes(slot.LimitBytes), text.Span(text.Seconds(room/rate)))
	default:
		story += fmt.Sprintf("It is lost once it retains %s.", text.Bytes(slot.LimitBytes))
	}
	return story + "\n\nThe teardown drops it."
}
