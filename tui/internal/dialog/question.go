package dialog

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Answer is one button of a Question. Its label's first letter picks it.
type Answer struct {
	Label string
	// Pick may be nil for an answer that only closes the question.
	Pick func() tea.Cmd
}

// Question asks the user to choose among a few answers. Esc gives the last.
type Question struct {
	Kit     ui.Kit
	Title   string
	Body    func(width int) []string
	Answers []Answer
	// Selected is the index of the answer that Enter gives.
	Selected int

	closer
	page scroll.Page
}

// Prose returns a body of plain, wrapped text.
func Prose(kit ui.Kit, s string) func(width int) []string {
	return func(width int) []string { return text.Wrap(s, width, kit.Plain) }
}

// Typing is always true: letters pick answers.
func (q *Question) Typing() bool { return true }

// Type picks the answer that begins with the letter typed.
func (q *Question) Type(key tea.KeyMsg) (bool, tea.Cmd) {
	for _, a := range q.Answers {
		if strings.EqualFold(key.String(), a.Label[:1]) {
			return true, q.closing(a.Pick)()
		}
	}
	return false, nil
}

// Offers lists choosing and scrolling.
func (q *Question) Offers() []ui.Offer {
	n := len(q.Answers)
	step := func(by int) func() tea.Cmd { return ui.Do(func() { q.Selected = (q.Selected + by + n) % n }) }
	return append(q.page.Offers(),
		ui.Offer{Action: keymap.Open, Hint: strings.ToLower(q.Answers[q.Selected].Label), Run: q.closing(q.Answers[q.Selected].Pick)},
		ui.Offer{Action: keymap.NextPane, Hint: "next answer", Run: step(1)},
		ui.Offer{Action: keymap.Right, Run: step(1)},
		ui.Offer{Action: keymap.Left, Run: step(-1)},
		ui.Offer{Action: keymap.Back, Hint: strings.ToLower(q.Answers[n-1].Label), Run: q.closing(q.Answers[n-1].Pick)})
}

// View draws the question over its answers.
func (q *Question) View(screen layout.Size) []string {
	k, size := q.Kit, room(screen, 88)
	buttons := make([]string, len(q.Answers))
	for i, a := range q.Answers {
		label := "[" + strings.ToLower(a.Label[:1]) + "] " + a.Label
		if buttons[i] = " " + label + " "; i == q.Selected {
			buttons[i] = k.Tab(label)
		}
	}
	body := q.page.Window(q.Body(size.Inner().W), size.Inner().H-2)
	body = append(body, "", text.Centre(strings.Join(buttons, "  "), size.Inner().W))
	return snug(k, layout.Box{Title: q.Title, Foot: k.Dim(q.page.Place())}, size, body)
}
