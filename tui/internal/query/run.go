package query

import (
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/grid"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// run is one query from its start to the end of its background measurement.
type run struct {
	query   engine.Query
	compare bool
	began   time.Time
	ctx     context.Context
	cancel  context.CancelFunc
}

// ticked redraws the time that a run has taken so far.
type ticked struct{ run *run }

func (r *run) tick() tea.Cmd {
	return tea.Tick(100*time.Millisecond, func(time.Time) tea.Msg { return ticked{r} })
}

// outcome is how a run ended.
type outcome struct {
	*run
	err error
	// place is where in the editor the error is.
	place  string
	result status.Result
	both   status.BothPaths
	// grids holds the result's rows, and after a comparison the local rows too.
	grids []*grid.Model
	// unmeasured says why the rows crossed will stay unknown.
	unmeasured error
}

type measured struct {
	of   *outcome
	rows int64
	err  error
}

func (o *outcome) measured(rows int64, err error) {
	if o.unmeasured = err; err == nil {
		o.result.RowsCrossed = &rows
	}
}

func (o *outcome) measuring() bool {
	return o != nil && o.err == nil && o.result.RowsCrossed == nil && o.unmeasured == nil
}

func (m *Model) grids() []*grid.Model {
	if m.outcome == nil {
		return nil
	}
	return m.outcome.grids
}

func (m *Model) answered() bool { return len(m.grids()) > 0 }

// interrupt cancels the run or the measurement that is in flight.
func (m *Model) interrupt() {
	if m.running != nil {
		m.running.cancel()
	}
	if m.outcome != nil {
		m.outcome.cancel()
	}
}

func (m *Model) start(compare bool) tea.Cmd {
	m.interrupt()
	r := &run{query: engine.Query{SQL: m.editor.Value(), Local: m.runsLocally() && !compare}, compare: compare, began: m.kit.Now()}
	r.ctx, r.cancel = context.WithCancel(m.ctx)
	m.running, m.focus = r, onRows
	return tea.Batch(r.tick(), m.remember(r.query.SQL), func() tea.Msg { return execute(m.engine, m.kit, r) })
}

func execute(e Engine, kit ui.Kit, r *run) *outcome {
	o := &outcome{run: r}
	var results []status.Result
	if r.compare {
		o.both, o.err = e.Compare(r.ctx, r.query)
		o.result, results = o.both.Remote, []status.Result{o.both.Remote, o.both.Local}
	} else {
		o.result, o.err = e.Query(r.ctx, r.query)
		results = []status.Result{o.result}
	}
	if o.err == nil {
		for _, result := range results {
			o.grids = append(o.grids, grid.New(kit, result))
		}
	}
	return o
}

func (m *Model) finish(o *outcome) tea.Cmd {
	if o.run != m.running {
		return nil
	}
	m.running, m.outcome, m.sent = nil, o, scroll.Page{}
	m.filter.Clear()
	if fault, ok := errors.AsType[*engine.QueryError](o.err); ok && fault.Position > 0 && m.editor.Value() == o.query.SQL {
		line, column := m.editor.Point(fault.Position)
		o.place = fmt.Sprintf("line %d, column %d", line, column)
	}
	if o.err != nil {
		return nil
	}
	answered := ui.Send(ui.Answered{Verdict: o.result.Verdict})
	if !o.measuring() {
		return answered
	}
	result := o.result
	return tea.Batch(answered, func() tea.Msg {
		rows, err := m.engine.RowsCrossed(o.ctx, result)
		return measured{o, rows, err}
	})
}

// togglePath flips search_path, and runs the query again if an answer is in view.
func (m *Model) togglePath() tea.Cmd {
	m.local = !m.local
	said := ui.Say(ui.Note, "search_path = "+engine.SearchPath(m.local))
	if m.editor.Empty() || m.running == nil && (m.outcome == nil || m.outcome.query.SQL != m.editor.Value()) {
		return said
	}
	return tea.Batch(said, m.start(false))
}

// explain draws an error in full.
func (o *outcome) explain(k ui.Kit, width int) []string {
	if errors.Is(o.err, context.Canceled) {
		return []string{k.Mark(ui.Warning, "The query was cancelled.")}
	}
	fault, ok := errors.AsType[*engine.QueryError](o.err)
	if !ok {
		fault = &engine.QueryError{Message: o.err.Error()}
	}
	lines := text.Hang(k.Bad("✗ "), text.Wrap(fault.Message, width-2, k.Bad))
	for _, part := range [][2]string{{"At", o.place}, {"Detail", fault.Detail}, {"Hint", fault.Hint}, {"Code", fault.Code}} {
		lines = append(lines, labelled(k, part[0], part[1], width)...)
	}
	return lines
}

func labelled(k ui.Kit, label, body string, width int) []string {
	const margin = 7
	if body == "" {
		return nil
	}
	return text.Hang(k.Accent(text.Fit(label, margin)), text.Wrap(body, width-margin, k.Plain))
}
