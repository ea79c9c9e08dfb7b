// Package query is the Query screen: an editor, the text that ClickHouse was
// sent beside it, the verdict, and the rows.
package query

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/editor"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Engine is what the screen asks of the engine.
type Engine interface {
	Query(ctx context.Context, q engine.Query) (status.Result, error)
	Compare(ctx context.Context, q engine.Query) (status.BothPaths, error)
	RowsCrossed(ctx context.Context, result status.Result) (int64, error)
	Relations(ctx context.Context) ([]status.Relation, error)
	History() ([]string, error)
	Remember(sql string) error
}

type focus int

const (
	onEditor focus = iota
	onRows
	onSent
	focuses
)

// Model is the Query screen.
type Model struct {
	ctx    context.Context
	kit    ui.Kit
	engine Engine
	// pushdown is route 5 as last seen.
	pushdown status.Route

	focus   focus
	editor  *editor.Model
	history history
	local   bool

	running *run
	outcome *outcome
	filter  *field.Filter
	sent    scroll.Page

	showPlan, showChart bool
}

// names is the columns of each table, for completion.
type names map[string][]string

// New returns the screen with an empty editor.
func New(ctx context.Context, kit ui.Kit, e Engine) *Model {
	m := &Model{ctx: ctx, kit: kit, engine: e, editor: editor.New()}
	m.filter = field.NewFilter(func() {
		for _, g := range m.grids() {
			g.Narrow(m.filter.Value())
		}
	})
	return m
}

// Update takes the engine's answers.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case status.Status:
		if i := slices.IndexFunc(msg.Routes, func(r status.Route) bool { return r.Name == status.RoutePushdown }); i >= 0 {
			m.pushdown = msg.Routes[i]
		}
	case ui.Shown:
		if msg.Screen == keymap.Query {
			return m.arrive()
		}
	case names:
		m.editor.SetNames(msg)
	case earlier:
		m.history.load(msg)
	case ui.CounterExample:
		return m.counterExample(msg.Mended)
	case *outcome:
		return m.finish(msg)
	case measured:
		msg.of.measured(msg.rows, msg.err)
	case ticked:
		if msg.run == m.running {
			return m.running.tick()
		}
	}
	return nil
}

// arrive leaves the keyboard with the editor only if that is empty, so that
// someone passing through the screens never types into a query by mistake.
func (m *Model) arrive() tea.Cmd {
	if m.focus = onRows; m.editor.Empty() {
		m.focus = onEditor
	}
	return tea.Batch(m.loadNames, m.loadHistory())
}

func (m *Model) loadNames() tea.Msg {
	relations, err := m.engine.Relations(m.ctx)
	if err != nil {
		return ui.Notice{Level: ui.Warning, Text: "Names cannot be completed: " + err.Error()}
	}
	tables := names{}
	for _, r := range relations {
		tables[r.Name] = append(tables[r.Name], r.Columns...)
	}
	return tables
}

// whyLocal says why queries cannot take route 5, and is empty if they can.
func (m *Model) whyLocal() string {
	switch {
	case m.pushdown.Unavailable != "":
		return m.pushdown.Unavailable
	case m.pushdown.State == status.Stopped:
		return "The pushdown route is stopped, so queries run in Postgres alone. Start it on the Pipeline screen."
	}
	return ""
}

// runsLocally reports whether the next query will have the local search_path.
func (m *Model) runsLocally() bool { return m.local || m.whyLocal() != "" }
