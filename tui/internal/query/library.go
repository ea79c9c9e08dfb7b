package query

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// history is the queries that have been run, oldest first, and a place in them.
type history struct {
	queries []string
	loaded  bool
	// back counts the steps taken from the newest, and draft is the text that they replaced.
	back  int
	draft string
}

// earlier is the history of earlier runs of the console.
type earlier []string

func (h *history) load(queries earlier) { h.queries = slices.Concat(queries, h.queries) }

func (m *Model) loadHistory() tea.Cmd {
	if m.history.loaded {
		return nil
	}
	m.history.loaded = true
	return func() tea.Msg {
		queries, err := m.engine.History()
		if err != nil {
			return ui.Notice{Level: ui.Warning, Text: "The history cannot be read: " + err.Error()}
		}
		return earlier(queries)
	}
}

func (m *Model) remember(sql string) tea.Cmd {
	h := &m.history
	h.back = 0
	h.queries = append(slices.DeleteFunc(h.queries, func(old string) bool { return old == sql }), sql)
	return func() tea.Msg {
		if err := m.engine.Remember(sql); err != nil {
			return ui.Notice{Level: ui.Warning, Text: "The history cannot be saved: " + err.Error()}
		}
		return nil
	}
}

// recall steps back through the history, or forward for a negative step.
func (m *Model) recall(step int) {
	h := &m.history
	if h.back == 0 {
		h.draft = m.editor.Value()
		if n := len(h.queries); step > 0 && n > 1 && h.queries[n-1] == h.draft {
			step++
		}
	}
	if h.back = min(max(h.back+step, 0), len(h.queries)); h.back == 0 {
		m.editor.Set(h.draft)
	} else {
		m.editor.Set(h.queries[len(h.queries)-h.back])
	}
}

// replace puts other text in the editor. What stood there joins this run's history, so it is not lost.
func (m *Model) replace(sql string) {
	if h := &m.history; !m.editor.Empty() && !slices.Contains(h.queries, m.editor.Value()) {
		h.queries = append(h.queries, m.editor.Value())
	}
	m.history.back = 0
	m.editor.Set(sql)
}

func (m *Model) pickHistory() ui.Dialog {
	var choices []dialog.Choice
	for _, sql := range slices.Backward(m.history.queries) {
		line := strings.Join(strings.Fields(sql), " ")
		choices = append(choices, dialog.Choice{Label: line, About: line, Pick: ui.Do(func() {
			m.replace(sql)
			m.focus = onEditor
		})})
	}
	return dialog.NewPicker(m.kit, "History", choices)
}

func (m *Model) pickPreset() ui.Dialog {
	var choices []dialog.Choice
	for _, preset := range engine.Presets() {
		choice := dialog.Choice{Label: preset.Title, About: preset.About, Pick: func() tea.Cmd {
			m.replace(preset.SQL)
			return m.start(false)
		}}
		if preset.Simulated {
			choice.Aside = "simulated trips"
		}
		choices = append(choices, choice)
	}
	return dialog.NewPicker(m.kit, "Presets", choices)
}

// counterExample runs the preset that names a local table. Mended, it leaves that name to search_path.
func (m *Model) counterExample(mended bool) tea.Cmd {
	presets := engine.Presets()
	sql := presets[slices.IndexFunc(presets, func(p status.Preset) bool { return p.Name == "counter-example" })].SQL
	if mended {
		sql = strings.ReplaceAll(sql, engine.SearchPath(true)+".", "")
	}
	m.replace(sql)
	m.local = false
	return m.start(false)
}
