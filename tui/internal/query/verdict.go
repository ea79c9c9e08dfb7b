package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/sqltext"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var meanings = map[status.Verdict]string{
	status.Pushed:  "Every join and aggregate ran in ClickHouse. Postgres at most sorted or formatted the answer.",
	status.Partial: "ClickHouse aggregated, and Postgres joined or aggregated those results further.",
	status.Dragged: "Unaggregated rows crossed, to be filtered, joined or counted in Postgres.",
	status.Local:   "No foreign table took part.",
}

// verdict says where the query ran and why, the most important line first.
// Of the notes it gives the last few, since those about rewrites come before those about the data.
func (m *Model) verdict(width, notes int) []string {
	k, o := m.kit, m.outcome
	switch {
	case m.running != nil:
		return []string{k.Mark(ui.Busy, "running for "+text.Elapsed(k.Now().Sub(m.running.began)))}
	case o == nil:
		return []string{""}
	case errors.Is(o.err, context.Canceled):
		return []string{k.Caution("cancelled")}
	case o.err != nil:
		return []string{text.Join(" ", k.Alarm("failed"), o.place, k.Dim("· "+k.Keys.Key(keymap.Edit, false)+" to edit"))}
	}
	lines := []string{o.headline(k)}
	if o.compare {
		lines = append(lines, o.agreement(k, width)...)
	}
	lines = slices.Concat(lines, labelled(k, "Cause", o.result.Cause, width), labelled(k, "Fix", o.result.Fix, width))
	for _, note := range o.result.Notes[max(len(o.result.Notes)-notes, 0):] {
		lines = append(lines, labelled(k, "Note", note, width)...)
	}
	return lines
}

func (o *outcome) headline(k ui.Kit) string {
	r := o.result
	badge := map[status.Verdict]func(string) string{status.Pushed: k.Success, status.Partial: k.Caution, status.Dragged: k.Alarm}[r.Verdict]
	if badge == nil {
		badge = k.Tab
	}
	crossed := k.Info("measuring rows crossed…")
	if r.RowsCrossed != nil {
		crossed = k.Bold(text.Plural(*r.RowsCrossed, "row")) + " crossed"
	} else if o.unmeasured != nil {
		crossed = k.Warn("rows crossed not measured")
	}
	simulated := ""
	if r.Simulated {
		simulated = k.Warn("simulated trips")
	}
	return badge(string(r.Verdict)) + " " + text.Join(k.Dim(" · "), k.Bold(text.Elapsed(r.Elapsed)), crossed, text.Count(len(r.Rows))+" returned", simulated)
}

func (o *outcome) agreement(k ui.Kit, width int) []string {
	speed := fmt.Sprintf("%.1f× faster", o.both.Speedup)
	if o.both.Speedup > 0 && o.both.Speedup < 1 {
		speed = fmt.Sprintf("%.1f× slower", 1/o.both.Speedup)
	}
	level, words := ui.Warning, string(o.both.Agreement)
	switch o.both.Agreement {
	case status.Match:
		level, words = ui.Fine, "answers match"
	case status.Differ:
		level, words = ui.Failure, "answers differ"
	case status.Lagging:
		words = "answers differ by mirror lag"
	}
	lines := []string{k.Bold(speed) + " through route 5" + k.Dim(" · ") + k.Mark(level, words)}
	if level != ui.Fine {
		lines = append(lines, text.Wrap(o.both.Detail, width, k.Dim)...)
	}
	return lines
}

// details is all that is known of the latest run, with nothing cut short.
func (m *Model) details() ui.Dialog {
	return &dialog.Page{Kit: m.kit, Title: "How the query ran", Body: func(room layout.Size) []string {
		k, o := m.kit, m.outcome
		if o.err != nil {
			return o.explain(k, room.W)
		}
		lines := m.verdict(room.W, len(o.result.Notes))
		if o.unmeasured != nil {
			lines = append(lines, labelled(k, "Count", o.unmeasured.Error(), room.W)...)
		}
		return slices.Concat(lines,
			k.Section("What it means", text.Wrap(meanings[o.result.Verdict], room.W, k.Plain)),
			k.Section("What Postgres ran, with search_path = "+o.result.SearchPath, sqltext.Draw(k.Theme, o.result.Ran, room.W)),
			k.Section("What ClickHouse received", sqltext.DrawAll(k.Theme, o.result.RemoteSQL, room.W)),
			k.Section("The plan", planTree(k, o.result, room.W)))
	}}
}

func (m *Model) fullCell() ui.Dialog {
	// A megabyte of text would make every frame slow; copying and saving take the whole value.
	const mostShown = 64 << 10
	k := m.kit
	name, value, _ := m.grids()[0].Cell()
	return &dialog.Page{
		Kit: k, Title: name,
		Actions: func() []ui.Offer { return []ui.Offer{{Action: keymap.CopyCell, Hint: "copy", Run: m.copySelection}} },
		Body: func(room layout.Size) []string {
			switch {
			case value == nil:
				return []string{k.Dim("NULL")}
			case len(*value) > mostShown:
				return append(text.Wrap(strings.ToValidUTF8((*value)[:mostShown], ""), room.W, k.Plain),
					k.Mark(ui.Warning, "Cut off at "+text.Bytes(int64(mostShown))+" of "+text.Bytes(int64(len(*value)))+". Save the result to see it all."))
			}
			return text.Wrap(*value, room.W, k.Plain)
		},
	}
}
