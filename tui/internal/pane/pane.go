// Package pane has the live panes of the Pipeline screen. Each is declared as a
// spec in a file of its own: what it reads from the status, how it draws that,
// and what it means. One Model gives them all the same loading, stale and failed
// states, the same history and the same detail view.
package pane

import (
	"slices"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/chart"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// A pane remembers so many readings for its detail view, and charts the latest of them itself.
const remembered, charted = 1800, 90

type spec struct {
	title string
	// absent, if set, says that this deployment has no use for the pane.
	absent func(status.Status) bool
	probe  func(status.Status) probe
	// warns lists the kinds of warning that belong to the pane.
	warns []string
	draw  func(scene) []string

	// figure is the number that the pane charts, under the name charted.
	figure  func(status.Status) float64
	charted string
	unit    func(float64) string
	// measured, if set, says whether this deployment has the figure.
	measured func(status.Status) bool

	meaning string
	remedy  func(ui.Kit) string
}

// probe is what every status.Pane has, whatever its value.
type probe struct {
	at  time.Time
	err string
	sql []string
}

func probeOf[T any](p status.Pane[T]) probe { return probe{p.At, p.Error, p.SQL} }

// scene is what a spec draws from.
type scene struct {
	ui.Kit
	status.Status
	width int
	trend []float64
	// full is true in the detail view, where nothing need be cut short.
	full bool
}

// since measures against the status's own clock, so that ages agree with its figures.
func (s scene) since(t time.Time) string { return text.Ago(t, s.At) }

func (s scene) spark(width int) string { return s.Accent(chart.Spark(s.trend, width)) }

// brief names a server that is down, where there is no room for its driver's words.
func (s scene) brief(message string) string {
	for _, server := range s.Servers {
		if !s.full && !server.Up && server.Error != "" && strings.Contains(message, server.Error) {
			return server.Name + " does not answer"
		}
	}
	return message
}

func (s scene) problem(message string) []string {
	if message == "" {
		return nil
	}
	lines := text.Hang(s.Bad("✗ "), text.Wrap(message, s.width-2, s.Bad))
	if s.full {
		return lines
	}
	return lines[:min(len(lines), 2)]
}

// Model is one pane.
type Model struct {
	spec
	kit     ui.Kit
	status  status.Status
	history []chart.Point
}

// All returns the panes in reading order.
func All(kit ui.Kit) []*Model {
	var panes []*Model
	for _, s := range []spec{refreshes, marks, slots, churn, jobs, tables, disk} {
		panes = append(panes, &Model{spec: s, kit: kit})
	}
	return panes
}

// Observe takes a new status.
func (m *Model) Observe(s status.Status) {
	m.status = s
	at := m.probe(s).at
	if at.IsZero() || len(m.history) > 0 && !at.After(m.history[len(m.history)-1].At) {
		return
	}
	m.history = append(m.latest(remembered-1), chart.Point{At: at, Value: m.figure(s)})
}

func (m *Model) latest(n int) []chart.Point { return m.history[max(len(m.history)-n, 0):] }

func (m *Model) warnings() []status.Warning {
	return slices.DeleteFunc(slices.Clone(m.status.Warnings), func(w status.Warning) bool { return !m.Shows(w.Kind) })
}

// Shows reports whether a kind of warning belongs to the pane.
func (m *Model) Shows(kind string) bool { return slices.Contains(m.warns, kind) }

// Troubled reports whether the pane is stale or has a warning.
func (m *Model) Troubled() bool { return m.probe(m.status).err != "" || len(m.warnings()) > 0 }

// Absent reports whether the deployment has no use for the pane.
func (m *Model) Absent() bool { return m.absent != nil && m.absent(m.status) }

// Title names the pane.
func (m *Model) Title() string { return m.title }

// View draws the pane, with its chart if there is room to spare.
func (m *Model) View(size layout.Size, box layout.Box) []string {
	const leastChart = 5
	k, inner, p := m.kit, size.Inner(), m.probe(m.status)
	body := m.body(inner.W, false)
	if spare := min(inner.H-len(body)-2, 14); spare >= leastChart && !p.at.IsZero() {
		body = layout.Fill(body, layout.Size{W: inner.W, H: inner.H - spare - 1})
		body = append(body, m.chart(charted, layout.Size{W: inner.W, H: spare})...)
	}
	box.Title = m.title
	if len(body) > inner.H && box.Foot == "" {
		box.Foot = k.Dim("+" + text.Plural(len(body)-inner.H, "line"))
	}
	switch {
	case p.err != "" && p.at.IsZero():
		box.Badge = k.Alarm("FAILED")
	case p.err != "":
		box.Badge = k.Caution("STALE " + text.Span(m.status.At.Sub(p.at)))
	case len(m.warnings()) > 0:
		box.Badge = k.Mark(ui.Warning, "warning")
	}
	return box.Draw(k.Theme, size, body)
}

func (m *Model) body(width int, full bool) []string {
	const trendLength = 24
	s := scene{Kit: m.kit, Status: m.status, width: width, full: full}
	for _, point := range m.latest(trendLength) {
		s.trend = append(s.trend, point.Value)
	}
	switch p := m.probe(m.status); {
	case p.at.IsZero() && p.err == "":
		return []string{m.kit.Dim("Waiting for the first reading…")}
	case p.at.IsZero():
		s.full = true
		return s.problem(p.err)
	default:
		return append(m.draw(s), s.problem(s.brief(p.err))...)
	}
}

func (m *Model) chart(readings int, size layout.Size) []string {
	k := m.kit
	if m.measured != nil && !m.measured(m.status) {
		return []string{k.Dim(m.charted + ": not measured here")}
	}
	line := chart.Line{Points: m.latest(readings), Unit: m.unit, Ink: k.Accent}
	if m.Troubled() {
		line.Ink = k.Warn
	}
	return append([]string{k.Dim(m.charted)}, line.Draw(k.Theme, size, k.Now().Location())...)
}

func span(seconds float64) string { return text.Span(text.Seconds(seconds)) }

func millis(ms float64) string { return text.Elapsed(text.Seconds(ms / 1000)) }
