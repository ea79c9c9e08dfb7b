package tui

import (
	"log/slog"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/logview"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

const (
	stillStarting = "The servers are still starting."
	splashSteps   = 8
)

// splash stands in for the screens while the engine installs and starts its
// servers, and shows the steps that it logs.
type splash struct {
	kit     ui.Kit
	began   time.Time
	spinner spinner.Model
	steps   []logview.Entry
}

func newSplash(kit ui.Kit) *splash {
	return &splash{kit: kit, began: kit.Now(), spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot))}
}

func (s *splash) spin() tea.Cmd { return s.spinner.Tick }

func (s *splash) Update(msg tea.Msg) (cmd tea.Cmd) {
	entries, _ := msg.([]logview.Entry)
	for _, e := range entries {
		if e.Level >= slog.LevelInfo {
			s.steps = append(s.steps[max(len(s.steps)-splashSteps+1, 0):], e)
		}
	}
	s.spinner, cmd = s.spinner.Update(msg)
	return cmd
}

func (s *splash) Offers() []ui.Offer {
	return []ui.Offer{{Action: keymap.ToggleRoute, Disabled: stillStarting}, {Action: keymap.Open, Disabled: stillStarting}}
}

func (s *splash) View(size layout.Size) []string {
	k := s.kit
	body := []string{"", k.Accent(s.spinner.View()) + " " + k.Bold("Getting Postgres and ClickHouse ready"), ""}
	for _, step := range s.steps {
		body = append(body, step.Draw(k))
	}
	box := layout.Box{Title: "Start-up", Badge: k.Dim(text.Span(k.Now().Sub(s.began)))}
	return layout.Middle(size, box.Draw(k.Theme, layout.Size{W: min(size.W, 110), H: splashSteps + 6}, body)...)
}
