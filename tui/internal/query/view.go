package query

import (
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/grid"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/sqltext"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// View draws search_path, the two statements side by side, the verdict and the rows.
func (m *Model) View(size layout.Size) []string {
	const leastRows, leastTop = 5, 4
	verdict := m.verdict(size.W-2, max(size.H/12, 1))
	verdict = verdict[:min(len(verdict), max(size.H-1-leastRows-leastTop, 1), 6)]
	verdict = layout.Fill(text.Hang(" ", verdict), layout.Size{W: size.W, H: len(verdict)})
	left := size.H - 1 - len(verdict)
	top := layout.Size{W: size.W, H: min(size.H*9/20, 20, left-leastRows)}
	if m.answered() && m.focus != onEditor && !m.showPlan {
		// While both are only read, the statements and the result each leave the other what they do not need.
		half := layout.Size{W: size.W / 2, H: size.H}.Inner()
		typed, _ := m.editor.View(m.kit.Theme, half, false)
		sent := sqltext.DrawAll(m.kit.Theme, m.outcome.result.RemoteSQL, half.W)
		top.H = min(max(len(typed)+2, len(sent)+2, leastTop), max(top.H, left-max(len(m.outcome.result.Rows)+3, leastRows)))
	}
	return slices.Concat([]string{m.pathLine(size.W)}, m.statements(top), verdict, m.answer(layout.Size{W: size.W, H: left - top.H}))
}

func (m *Model) pathLine(width int) string {
	k := m.kit
	path := k.Success(engine.SearchPath(false)) + " " + k.Dim(text.Clean(m.pushdown.Detail))
	if m.runsLocally() {
		path = k.Caution(engine.SearchPath(true)) + k.Dim(" Postgres alone")
	}
	toggle := text.Join(" ", k.Accent(k.Keys.Key(keymap.TogglePath, m.Typing())), k.Dim("toggle "))
	if m.whyLocal() != "" {
		toggle = k.Warn("■ route 5 is not running ")
	}
	return text.Spread(" search_path "+path, toggle, width)
}

// statements gives a narrow screen to the one that has the keyboard, or to the plan.
func (m *Model) statements(size layout.Size) []string {
	if narrow := size.W < 120; narrow && m.focus == onEditor {
		return m.editorBox(size)
	} else if narrow && (m.focus == onSent || m.showPlan && m.answered()) {
		return m.sentBox(size)
	}
	return layout.Beside(m.editorBox(layout.Size{W: size.W / 2, H: size.H}), m.sentBox(layout.Size{W: size.W - size.W/2, H: size.H}))
}

func (m *Model) editorBox(size layout.Size) []string {
	k, editing := m.kit, m.focus == onEditor
	body, below := m.editor.View(k.Theme, size.Inner(), editing)
	box := layout.Box{Title: "Postgres SQL", Focused: editing}
	if below > 0 {
		box.Foot = k.Dim("+" + text.Plural(below, "line"))
	}
	if m.editor.Value() == "" {
		body[0] += k.Dim(" Type a query. A final ; and enter runs it.")
	}
	if m.outcome != nil && m.running == nil && m.outcome.query.SQL != m.editor.Value() {
		box.Badge = k.Dim("edited since its run")
	}
	if names := m.editor.Suggestions(); editing && len(names) > 0 {
		box.Foot = k.Accent(k.Keys.Key(keymap.NextPane, true)) + " " + k.Bold(text.Clean(names[0])) + k.Dim(text.Clean(strings.Join(append([]string{""}, names[1:]...), "  ")))
	}
	return box.Draw(k.Theme, size, body)
}

func (m *Model) sentBox(size layout.Size) []string {
	k, inner := m.kit, size.Inner()
	box := layout.Box{Title: "Sent to ClickHouse", Focused: m.focus == onSent}
	var body []string
	switch {
	case !m.answered():
		body = layout.Middle(inner, k.Dim("What ClickHouse receives"), k.Dim("shows here."))
	case m.showPlan:
		box.Title, body = "Plan", planTree(k, m.outcome.result, inner.W)
	case len(m.outcome.result.RemoteSQL) == 0:
		body = layout.Middle(inner, k.Dim("Nothing was sent:"), k.Dim("Postgres answered alone."))
	default:
		box.Badge, body = k.Dim(m.outcome.result.Transport), sqltext.DrawAll(k.Theme, m.outcome.result.RemoteSQL, inner.W)
	}
	body = m.sent.Window(body, inner.H)
	box.Foot = k.Dim(m.sent.Place())
	return box.Draw(k.Theme, size, body)
}

// planTree wraps each line of the plan under its own indent, and picks out the foreign scans.
func planTree(k ui.Kit, result status.Result, width int) (lines []string) {
	for _, line := range result.Plan {
		node := strings.TrimLeft(line, " │├└─")
		indent, ink := text.Cut(line[:len(line)-len(node)], width/2), k.Plain
		if strings.Contains(node, "Foreign Scan") {
			ink = k.Good
		} else if label, _, found := strings.Cut(node, ": "); found && !strings.Contains(label, "(") {
			ink = k.Dim
		}
		lines = append(lines, text.Hang(k.Border(indent), text.Wrap(node, width-text.Width(indent), ink))...)
	}
	return lines
}

func (m *Model) answer(size layout.Size) []string {
	k, o := m.kit, m.outcome
	box := layout.Box{Title: "Result", Focused: m.focus == onRows}
	switch {
	case o == nil && m.running != nil:
		return box.Draw(k.Theme, size, layout.Middle(size.Inner(), k.Dim("Waiting for the rows…")))
	case o == nil:
		return box.Draw(k.Theme, size, layout.Middle(size.Inner(), k.Dim("No query has been run."),
			k.Accent(k.Keys.Key(keymap.Presets, m.Typing()))+k.Dim(" picks one of the presets.")))
	case o.err != nil:
		return box.Draw(k.Theme, size, o.explain(k, size.Inner().W))
	case o.compare:
		return layout.Beside(
			m.rowsBox("Through route 5, "+text.Elapsed(o.both.Remote.Elapsed), o.both.Remote, o.grids[0], layout.Size{W: size.W / 2, H: size.H}),
			m.rowsBox("Postgres alone, "+text.Elapsed(o.both.Local.Elapsed), o.both.Local, o.grids[1], layout.Size{W: size.W - size.W/2, H: size.H}))
	}
	return m.rowsBox("Result", o.result, o.grids[0], size)
}

func (m *Model) rowsBox(title string, result status.Result, g *grid.Model, size layout.Size) []string {
	k := m.kit
	box := layout.Box{Title: title, Focused: m.focus == onRows, Badge: m.filter.Badge(k)}
	var body []string
	if m.showChart && g.Chartable() {
		body = g.Bars(size.Inner())
	} else {
		body = g.Table(size.Inner(), box.Focused)
	}
	if box.Foot = k.Dim(g.Place()); result.Truncated {
		box.Foot += " " + k.Mark(ui.Warning, "cut off at "+text.Plural(len(result.Rows), "row"))
	}
	return box.Draw(k.Theme, size, body)
}
