package tui

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// driver plays Bubble Tea's part on a simulated clock, so that each frame is settled and repeatable.
type driver struct {
	t         *testing.T
	model     *model
	engine    *fake
	inbox     chan tea.Msg
	clipboard chan string
	quit      bool
}

// drive runs a test on a console of 80x24 whose engine is not yet open.
func drive(t *testing.T, rebound map[string][]string, test func(d *driver)) {
	synctest.Test(t, func(t *testing.T) {
		keys, err := keymap.New(rebound)
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(14 * time.Hour)
		ctx, cancel := context.WithCancel(context.Background())
		d := &driver{t: t, engine: &fake{name: "東京駅 八重洲口"}, inbox: make(chan tea.Msg, 1024), clipboard: make(chan string, 1024)}
		kit := ui.Kit{Theme: theme.New(termenv.TrueColor, true), Keys: keys, Now: func() time.Time { return time.Now().UTC() }}
		d.model = newModel(ctx, kit, func(s string) { d.clipboard <- s })
		defer time.Sleep(time.Minute) // lets the timers that are still set run out
		defer cancel()
		d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
		test(d)
	})
}

// driveOpen is drive once the engine has opened.
func driveOpen(t *testing.T, test func(d *driver)) {
	drive(t, nil, func(d *driver) {
		d.send(opened{engine: d.engine})
		test(d)
	})
}

func (d *driver) send(msg tea.Msg) {
	for d.inbox <- msg; len(d.inbox) > 0; synctest.Wait() {
		switch msg := (<-d.inbox).(type) {
		case tea.QuitMsg:
			d.quit = true
		case tea.BatchMsg:
			for _, cmd := range msg {
				d.start(cmd)
			}
		case nil:
		default:
			d.start(d.model.handle(msg))
		}
	}
	d.model.View()
}

func (d *driver) start(cmd tea.Cmd) {
	if cmd != nil {
		go func() { d.inbox <- cmd() }()
	}
}

func (d *driver) wait(seconds int) {
	for range seconds {
		time.Sleep(time.Second)
		synctest.Wait()
		d.send(nil)
	}
}

// press sends each named key, and types anything else.
func (d *driver) press(keys ...string) {
	for _, key := range keys {
		msg := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(key)}
		for t := tea.KeyF20; t <= tea.KeyBackspace; t++ {
			if t != tea.KeyRunes && key == keymap.Name(tea.KeyMsg{Type: t}) {
				msg = tea.KeyMsg{Type: t}
			}
		}
		d.send(msg)
	}
}

func (d *driver) screen() string { return ansi.Strip(d.model.View()) }

func (d *driver) see(pattern string) {
	d.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(d.screen()) {
		d.t.Fatalf("%s is not on this screen:\n%s", pattern, d.screen())
	}
}

// called checks the engine's calls since the last check.
func (d *driver) called(want ...string) {
	d.t.Helper()
	d.engine.change(func() {
		if !slices.Equal(d.engine.calls, want) {
			d.t.Errorf("the engine got %q, want %q, on this screen:\n%s", d.engine.calls, want, strings.TrimSpace(d.screen()))
		}
		d.engine.calls = nil
	})
}
