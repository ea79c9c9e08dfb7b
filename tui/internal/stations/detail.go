package stations

import (
	"fmt"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/chart"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/sqltext"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

// part draws one part of the detail, or what stands in for it while it loads or after it has failed.
func part[T any](m *Model, p status.Pane[T], width int, draw func(T) []string) []string {
	switch k := m.kit; {
	case m.detailKey != m.list.selectedKey():
		return []string{k.Dim("reading…")}
	case p.Stale():
		return text.Hang(k.Bad("✗ "), text.Wrap(p.Error, width-2, k.Bad))
	}
	return draw(p.Value)
}

// strip is the selected station in three lines.
func (m *Model) strip(size layout.Size) []string {
	const margin = 9
	k, e, width := m.kit, m.list.selected(), size.Inner().W-margin
	if e == nil {
		return layout.Box{Title: "Station"}.Draw(k.Theme, size, nil)
	}
	line := func(label string, lines []string) string { return k.Dim(text.Fit(label, margin)) + lines[0] }
	return layout.Box{Title: e.label, Badge: m.figures(e)}.Draw(k.Theme, size, []string{
		line("last day", part(m, m.detail.Day, width, func(day status.StationDay) []string {
			bikes := make([]float64, min(len(day.Samples), width-10))
			for i := range bikes {
				bikes[i] = float64(day.Samples[i*len(day.Samples)/len(bikes)].Bikes)
			}
			return []string{text.Spread(k.Accent(chart.Spark(bikes, width)), k.Dim(string(day.Verdict)), width)}
		})),
		line("nearest", m.neighbours(min(width, 56))),
		line("changed", m.versions(width)),
	})
}

func (m *Model) figures(e *entry) string {
	k := m.kit
	return k.Dim("bikes ") + count(e.Bikes) + k.Dim(" · free docks ") + count(e.Docks) + k.Dim(" · capacity ") + count(e.Capacity)
}

// summary is the selected station at length.
func (m *Model) summary(room layout.Size, chartHeight int) []string {
	k, e := m.kit, m.list.selected()
	if e == nil {
		return layout.Middle(room, k.Dim("No station is selected."))
	}
	place := "no position"
	if e.Located {
		place = fmt.Sprintf("%.5f, %.5f", e.Lat, e.Lon)
	}
	return slices.Concat([]string{k.Bold(e.label), m.figures(e), k.Dim(place + " · id " + text.Clean(e.ID))},
		k.Section("Bikes over its last day", m.day(e, layout.Size{W: room.W, H: chartHeight})),
		k.Section("Nearest stations with bikes", m.neighbours(min(room.W, 64))),
		k.Section("Recent row versions", m.versions(room.W)))
}

// page is the summary with the SQL behind it.
func (m *Model) page(room layout.Size) []string {
	sql := sqltext.DrawAll(m.kit.Theme, slices.Concat(m.detail.Day.SQL, m.detail.Neighbours.SQL, m.detail.Versions.SQL), room.W)
	return append(m.summary(room, min(max(room.H/4, 5), 12)), m.kit.Section("The SQL behind it", sql)...)
}

func (m *Model) day(e *entry, size layout.Size) []string {
	k := m.kit
	// The chart's room is kept while it loads, so that what is below it stays still.
	return layout.Fill(part(m, m.detail.Day, size.W, func(day status.StationDay) []string {
		line := chart.Line{Unit: text.Count[float64], Ceiling: float64(orNegative(e.Capacity)), Ink: k.Accent}
		for _, s := range day.Samples {
			line.Points = append(line.Points, chart.Point{At: s.At, Value: float64(s.Bikes)})
		}
		how := text.Join(" · ", string(day.Verdict), text.Elapsed(day.Elapsed), text.Plural(len(day.Samples), "point"), text.Clean(day.Note))
		return append(line.Draw(k.Theme, size, k.Now().Location()), k.Dim(how))
	}), layout.Size{W: size.W, H: size.H + 1})
}

func (m *Model) neighbours(width int) []string {
	return part(m, m.detail.Neighbours, width, func(near []status.Neighbour) (lines []string) {
		for _, n := range near {
			lines = append(lines, text.Spread(text.Clean(n.Name), m.kit.Dim(text.Count(n.Meters)+" m")+text.Right(text.Plural(n.Bikes, "bike"), 10), width))
		}
		if lines == nil {
			return []string{m.kit.Dim("none")}
		}
		return lines
	})
}

func (m *Model) versions(width int) []string {
	k := m.kit
	value := func(v *string) string {
		if v == nil {
			return "NULL"
		}
		return text.Clean(*v)
	}
	return part(m, m.detail.Versions, width, func(versions []status.StationVersion) (lines []string) {
		for _, v := range versions {
			changes := []string{k.Warn("rewritten with nothing changed")}
			if len(v.Changes) > 0 {
				changes = nil
			}
			for _, c := range v.Changes {
				changes = append(changes, k.Accent(text.Clean(c.Column))+" "+value(c.Old)+k.Dim(" → ")+value(c.New))
			}
			lines = append(lines, text.Hang(k.Dim(text.Clock(v.At, k.Now()))+"  ", changes)...)
		}
		if lines == nil {
			return []string{k.Dim("no rewrite is logged")}
		}
		return lines
	})
}
