package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/logview"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
	"github.com/citibike-tui/citibike-tui/tui/internal/walk"
)

// tab is a screen's place in the header.
type tab struct {
	scope keymap.Scope
	show  *keymap.Action
}

var tabs = []tab{
	{keymap.Pipeline, keymap.ShowPipeline},
	{keymap.Query, keymap.ShowQuery},
	{keymap.Stations, keymap.ShowStations},
	{keymap.Checks, keymap.ShowChecks},
	{keymap.Teardown, keymap.ShowTeardown},
	{keymap.Log, keymap.ShowLog},
}

// model is the frame around the screens: it routes keys and messages, and draws
// the header, the footer and the dialogs.
type model struct {
	ctx  context.Context
	kit  ui.Kit
	copy func(string)
	size layout.Size

	// Until the engine is open, screens holds only the log, and splash stands in for the others.
	engine  backend
	screens map[keymap.Scope]ui.Screen
	splash  *splash
	walk    *walk.Model
	active  keymap.Scope
	dialogs []ui.Dialog

	status   status.Status
	poll     poller
	notice   ui.Notice
	noticeAt time.Time
	// failure is why the engine could not open.
	failure error
}

func newModel(ctx context.Context, kit ui.Kit, clipboard func(string)) *model {
	return &model{
		ctx: ctx, kit: kit, copy: clipboard, active: keymap.Pipeline, splash: newSplash(kit),
		screens: map[keymap.Scope]ui.Screen{keymap.Log: logview.New(kit)},
		poll:    poller{touched: kit.Now()},
	}
}

// opened is the outcome of opening the engine.
type opened struct {
	engine backend
	err    error
}

func (m *model) Init() tea.Cmd { return m.splash.spin() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return m, m.handle(msg) }

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		return tea.Batch(m.touch(), m.press(msg))
	case tea.MouseMsg:
		return tea.Batch(m.touch(), m.point(msg))
	case tea.WindowSizeMsg:
		m.size = layout.Size{W: msg.Width, H: msg.Height}
	case tea.ResumeMsg:
		// Bubble Tea turns the mouse off to suspend, and does not turn it back on.
		return tea.EnableMouseCellMotion
	case opened:
		return m.attach(msg)
	case pollDue:
		return m.pollIfDue(msg)
	case status.Status:
		m.status = msg
		return tea.Batch(m.broadcast(msg), m.pollLater(), m.quitIfSlotGone())
	case ui.Dialog:
		m.dialogs = append(m.dialogs, msg)
	default:
		return m.serve(msg)
	}
	return nil
}

// serve does what a component has asked of the frame.
func (m *model) serve(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Chain:
		return tea.Batch(m.handle(msg.First), msg.Next)
	case ui.Notice:
		m.say(msg)
		return nil
	case ui.Changed:
		m.say(msg.Notice)
		return tea.Batch(m.pollNow(), m.broadcast(msg))
	case ui.Show:
		return m.show(msg.Screen)
	case ui.Copy:
		return m.toClipboard(msg)
	}
	return m.broadcast(msg)
}

func (m *model) toClipboard(c ui.Copy) tea.Cmd {
	// Terminals drop an OSC 52 sequence past about a megabyte without a word, and base64 adds a third.
	const most = 700 << 10
	size := text.Bytes(int64(len(c.Text)))
	if len(c.Text) > most {
		return ui.Say(ui.Warning, "That is "+size+", and a terminal's clipboard takes "+text.Bytes(int64(most))+" at most. Save it instead.")
	}
	return func() tea.Msg {
		m.copy(c.Text)
		return ui.Notice{Level: ui.Fine, Text: "Sent " + c.What + " to the terminal's clipboard (" + size + ")."}
	}
}

func (m *model) broadcast(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	if m.splash != nil {
		cmds = append(cmds, m.splash.Update(msg))
	} else {
		cmds = append(cmds, m.walk.Update(msg))
	}
	for _, screen := range m.screens {
		cmds = append(cmds, screen.Update(msg))
	}
	return tea.Batch(cmds...)
}

func (m *model) attach(o opened) tea.Cmd {
	if o.err != nil {
		m.failure = o.err
		return tea.Quit
	}
	m.engine, m.splash = o.engine, nil
	m.addScreens()
	return tea.Batch(m.pollNow(), m.show(m.active))
}

func (m *model) show(scope keymap.Scope) tea.Cmd {
	m.active = scope
	return m.broadcast(ui.Shown{Screen: scope})
}

// screen returns the screen in view.
func (m *model) screen() ui.Screen {
	if screen, ok := m.screens[m.active]; ok {
		return screen
	}
	return m.splash
}

// focus returns the component that has the keyboard.
func (m *model) focus() ui.Component {
	if n := len(m.dialogs); n > 0 {
		return m.dialogs[n-1]
	}
	return m.screen()
}
