package pane

import (
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/sqltext"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Detail is the long form of a pane or a route.
type Detail struct {
	Figures, Chart  []string
	Warnings        []status.Warning
	Meaning, Remedy string
	SQL             []string
}

// ChartSize is the size for a Detail's chart in a page of this size.
func ChartSize(room layout.Size) layout.Size {
	return layout.Size{W: room.W, H: min(max(room.H/4, 5), 12)}
}

// Draw lays the sections out for a page.
func (d Detail) Draw(k ui.Kit, width int) []string {
	lines := d.Figures
	for _, w := range d.Warnings {
		lines = append(lines, text.Hang(k.Warn("▲ "), text.Wrap(text.Join(". ", w.Message, w.Remedy), width-2, k.Warn))...)
	}
	return slices.Concat(lines, []string{""}, d.Chart,
		k.Section("What it means", text.Wrap(d.Meaning, width, k.Plain)),
		k.Section("When it is bad", text.Wrap(d.Remedy, width, k.Plain)),
		k.Section("The SQL behind it", sqltext.DrawAll(k.Theme, d.SQL, width)))
}

// Detail draws the pane's long form.
func (m *Model) Detail(room layout.Size) []string {
	return Detail{
		Figures: m.body(room.W, true), Chart: m.chart(remembered, ChartSize(room)), Warnings: m.warnings(),
		Meaning: m.meaning, Remedy: m.remedy(m.kit), SQL: m.probe(m.status).sql,
	}.Draw(m.kit, room.W)
}
