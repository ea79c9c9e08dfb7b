package teardown

import (
	"fmt"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/sqltext"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// View draws the checklist over the selected line's explanation.
func (m *Model) View(size layout.Size) []string {
	k, shown, n := m.kit, m.shown(), m.lines()
	list := layout.Size{W: size.W, H: min(size.H-6, max(n, 9)+2)}
	inner, titles := list.Inner(), 0
	// On a narrow screen each detail follows its title at once, so that more of it shows.
	if size.W >= 110 {
		for _, step := range shown.Steps {
			titles = max(titles, text.Width(step.Title))
		}
	}
	body := m.cursor.Rows(k, n, inner.W, inner.H, func(i int) string {
		if i < len(shown.Steps) {
			return m.row(shown.Steps[i], titles)
		}
		slot := shown.OtherSlots[i-len(shown.Steps)]
		return "   " + k.Mark(ui.Warning, " slot "+text.Clean(slot.Name)+" is not ours") + k.Dim("  retains "+text.Bytes(slot.RetainedBytes))
	})
	if m.listed == 0 {
		body = layout.Middle(inner, k.Dim("Probing the servers…"))
	} else if n == 0 {
		body = layout.Middle(inner, k.Dim("No line matches the filter."))
	}
	box := layout.Box{Title: "Teardown", Badge: text.Join("  ", m.Badge(k), m.progress()), Foot: m.foot(), Focused: true}
	below := layout.Size{W: size.W, H: size.H - list.H}
	return append(box.Draw(k.Theme, list, body), layout.Box{Title: "Selected line"}.Draw(k.Theme, below, append(m.explain(inner.W), m.afterwards(inner.W)...))...)
}

func (m *Model) progress() string {
	steps := m.list.Steps
	left := len(slices.DeleteFunc(slices.Clone(steps), func(s status.Step) bool { return s.State == status.StepDone || s.State == status.StepSkipped }))
	switch {
	case m.cancel != nil:
		return m.kit.Mark(ui.Busy, "running")
	case m.listed != m.edition:
		return m.kit.Mark(ui.Busy, "probing")
	case left == 0:
		return m.kit.Success("TORN DOWN")
	}
	return m.kit.Dim(fmt.Sprintf("%d of %d done", len(steps)-left, len(steps)))
}

func (m *Model) foot() string {
	if !m.status.Store.TearingDown {
		return ""
	}
	return m.kit.Dim("to build it again, " + m.kit.Keys.Press(keymap.StartAll) + " on the Pipeline screen")
}

func (m *Model) row(step status.Step, titles int) string {
	k := m.kit
	box, ink, detail := "[ ]", k.Plain, text.Clean(step.Detail)
	switch step.State {
	case status.StepDone:
		box, ink = "[✓]", k.Good
	case status.StepSkipped:
		box, ink = "[–]", k.Warn
	case status.StepUnknown:
		box, ink = "[?]", k.Warn
	case status.StepManual:
		box, ink = "[!]", k.Info
	}
	if !step.LastSeen.IsZero() {
		detail = text.Join(": ", "last seen "+text.Clock(step.LastSeen, k.Now()), detail)
	}
	if next, _ := m.list.Next(); next.ID == step.ID {
		box, ink = "[→]", k.Accent
	}
	return k.Dim(fmt.Sprint(step.Stage)) + " " + ink(box+" "+text.Fit(text.Clean(step.Title), max(titles, text.Width(step.Title))+2)) + k.Dim(detail)
}

func (m *Model) explain(width int) []string {
	k := m.kit
	if slot, ok := m.selectedSlot(); ok {
		return text.Wrap(fmt.Sprintf("The slot %s belongs to something else and retains %s of WAL. It blocks nothing, and the teardown leaves it alone. To drop it, %s and type its name.",
			slot.Name, text.Bytes(slot.RetainedBytes), k.Keys.Press(keymap.DropSlot)), width, k.Plain)
	}
	if m.lines() == 0 {
		return nil
	}
	step := m.shown().Steps[m.cursor.At(m.lines())]
	state := map[status.StepState]string{status.StepToDo: "to do", status.StepManual: "yours to do", status.StepUnknown: "its probe got no answer"}[step.State]
	if state == "" {
		state = string(step.State)
	}
	if step.Confirm != "" && !step.Settled() {
		state += ", cannot be undone"
	}
	lines := []string{k.Bold(text.Clean(step.Title)) + k.Dim("  "+state)}
	if step.Detail != "" {
		lines = append(lines, text.Wrap(step.Detail, width, k.Plain)...)
	}
	if len(step.Executes) > 0 && !step.Settled() {
		lines = append(append(lines, k.Accent("It will execute")), m.executes(step, width)...)
	}
	return lines
}

// afterwards is what the steps below the selected one will execute.
func (m *Model) afterwards(width int) (lines []string) {
	steps := m.shown().Steps
	for _, step := range steps[min(m.cursor.At(m.lines())+1, len(steps)):] {
		if !step.Settled() && len(step.Executes) > 0 {
			lines = append(append(lines, "", m.kit.Dim("Then: ")+text.Clean(step.Title)), m.executes(step, width)...)
		}
	}
	return lines
}

func (m *Model) executes(step status.Step, width int) (lines []string) {
	for _, statement := range step.Executes {
		lines = append(lines, text.Hang("  ", sqltext.Draw(m.kit.Theme, statement, width-2))...)
	}
	return lines
}
