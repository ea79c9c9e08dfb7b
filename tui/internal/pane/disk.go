package pane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var disk = spec{
	title: "Disk",
	probe: func(s status.Status) probe { return probeOf(s.Disk) },
	draw:  drawDisk,
	figure: func(s status.Status) (total float64) {
		for _, t := range s.Disk.Value.Tables {
			total += float64(t.Bytes)
		}
		return total
	},
	charted: "All tables on both engines",
	unit:    text.Bytes[float64],
	meaning: "Each table's size on each engine, with its indexes and partitions, and its growth per day as measured over at most the last day. " +
		"The ratio is ClickHouse's uncompressed size over what it stores. The time until full divides the free room on the embedded store's disk by that growth.",
	remedy: func(ui.Kit) string {
		return "Facts are kept for ever unless [retention] in the configuration says otherwise. With an age set there, old rows are removed on both " +
			"engines in small batches. If the disk fills faster than the tables grow, look for a slot that retains WAL."
	},
}

func drawDisk(s scene) []string {
	d := s.Disk.Value
	if len(d.Tables) == 0 {
		return []string{s.Dim("There are no tables yet.")}
	}
	tables := slices.SortedStableFunc(slices.Values(d.Tables), func(a, b status.TableSize) int { return cmp.Compare(b.Bytes, a.Bytes) })
	rows := [][]string{{s.Dim("table"), "", s.Dim("size"), s.Dim("a day"), s.Dim("ratio")}}
	for _, t := range tables {
		engine, growth, ratio := s.Accent("PG"), "", ""
		if t.Engine == "clickhouse" {
			engine = s.Digit("CH")
		}
		if t.BytesPerDay >= 1 {
			growth = "+" + text.Bytes(t.BytesPerDay)
		} else if t.BytesPerDay <= -1 {
			growth = "-" + text.Bytes(-t.BytesPerDay)
		}
		if t.Compression > 0 {
			ratio = fmt.Sprintf("%.1f×", t.Compression)
		}
		rows = append(rows, []string{text.Clean(strings.TrimPrefix(t.Name, ownSchema)), engine, text.Bytes(t.Bytes), growth, ratio})
	}
	align := "llrrr"
	if s.width < 44 {
		align = "llrr"
	}
	return append(freeRoom(s, d), layout.Columns(rows, align, s.width)...)
}

func freeRoom(s scene, d status.Disk) []string {
	const soon, secondsPerDay = 7, 24 * 60 * 60
	free := s.Bold(text.Bytes(d.FreeBytes)) + s.Dim(" free")
	switch {
	case d.FreeBytes == 0:
		return nil
	case d.GrowthSeconds == 0:
		return []string{free + s.Dim(", growth not known yet")}
	case d.DaysUntilFull == nil:
		return []string{free + s.Dim(", not growing")}
	case *d.DaysUntilFull < soon:
		return []string{free + "  " + s.Mark(ui.Warning, "full in "+span(*d.DaysUntilFull*secondsPerDay))}
	}
	return []string{free + s.Dim(", full in ") + text.Count(*d.DaysUntilFull) + " days"}
}
