package tui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

const (
	pollEvery = time.Second
	// A console that nobody has touched for idleAfter asks the servers less often.
	idlePollEvery = 5 * time.Second
	idleAfter     = 30 * time.Second
)

// poller keeps one status read in flight at most, however many are asked for.
type poller struct {
	turn         int
	busy, wanted bool
	idle         bool
	touched      time.Time
}

// pollDue is the timer of one turn. A later turn makes it void.
type pollDue int

func (m *model) pollNow() tea.Cmd {
	if m.engine == nil {
		return nil
	}
	if m.poll.busy {
		m.poll.wanted = true
		return nil
	}
	m.poll.busy, m.poll.wanted = true, false
	m.poll.turn++
	return func() tea.Msg { return m.engine.Status(m.ctx) }
}

func (m *model) pollIfDue(due pollDue) tea.Cmd {
	if int(due) != m.poll.turn {
		return nil
	}
	return m.pollNow()
}

func (m *model) pollLater() tea.Cmd {
	m.poll.busy = false
	if m.poll.wanted {
		return m.pollNow()
	}
	wait, turn := pollEvery, pollDue(m.poll.turn)
	if m.poll.idle = m.kit.Now().Sub(m.poll.touched) > idleAfter; m.poll.idle {
		wait = idlePollEvery
	}
	return tea.Tick(wait, func(time.Time) tea.Msg { return turn })
}

// touch notes that the user is there, and ends an idle wait.
func (m *model) touch() tea.Cmd {
	m.poll.touched = m.kit.Now()
	if !m.poll.idle {
		return nil
	}
	m.poll.idle = false
	return m.pollNow()
}
