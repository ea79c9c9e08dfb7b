package dialog

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Prompt asks for one line of text.
type Prompt struct {
	Kit   ui.Kit
	Title string
	// Body explains what is asked for, in lines of at most width cells.
	Body  func(width int) []string
	Label string
	Field field.Field
	// Submit takes the answer. An error keeps the prompt open and is shown in it.
	Submit func(answer string) (tea.Cmd, error)

	closer
	page    scroll.Page
	refusal string
}

// Typed returns a prompt that goes on only when word is typed, for what cannot be undone.
func Typed(kit ui.Kit, title string, body func(width int) []string, word string, proceed func() tea.Cmd) *Prompt {
	return &Prompt{
		Kit: kit, Title: title, Body: body, Field: field.New(""),
		Label: "This cannot be undone. Type " + kit.Bold(text.Clean(word)) + " to go on:",
		Submit: func(answer string) (tea.Cmd, error) {
			if answer != word {
				return nil, fmt.Errorf("that is not %q, so nothing was done", word)
			}
			return proceed(), nil
		},
	}
}

// Typing is always true: the answer has the keyboard.
func (p *Prompt) Typing() bool { return true }

// Type edits the answer.
func (p *Prompt) Type(key tea.KeyMsg) (bool, tea.Cmd) {
	used := p.Field.Type(key)
	if used {
		p.refusal = ""
	}
	return used, nil
}

// Offers lists submitting, cancelling and scrolling the explanation.
func (p *Prompt) Offers() []ui.Offer {
	return append(p.page.Offers(),
		ui.Offer{Action: keymap.Open, Hint: "confirm", Run: p.submit},
		ui.Offer{Action: keymap.Back, Hint: "cancel", Run: p.closing(nil)})
}

func (p *Prompt) submit() tea.Cmd {
	cmd, err := p.Submit(strings.TrimSpace(p.Field.Value()))
	if err != nil {
		p.refusal = err.Error()
		return nil
	}
	p.closed = true
	return cmd
}

// View draws the prompt. The explanation scrolls; the field is always in view.
func (p *Prompt) View(screen layout.Size) []string {
	k, size := p.Kit, room(screen, 88)
	width := size.Inner().W
	ask := []string{"", p.Label, k.Accent("› ") + p.Field.View(k, width-2)}
	if p.refusal != "" {
		ask = append(ask, text.Wrap("✗ "+p.refusal, width, k.Bad)...)
	}
	body := p.page.Window(p.Body(width), size.Inner().H-len(ask))
	return snug(k, layout.Box{Title: p.Title, Foot: k.Dim(p.page.Place())}, size, append(body, ask...))
}
