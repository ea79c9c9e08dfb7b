package pane

import (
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
	meaning: "The room that each table takes on each engine.",
	remedy:  func(ui.Kit) string { return "Set a retention for facts in the configuration, or free some disk." },
}

func drawDisk(s scene) []string {
	var rows [][]string
	for _, t := range s.Disk.Value.Tables {
		rows = append(rows, []string{text.Clean(t.Name), t.Engine, text.Bytes(t.Bytes)})
	}
	return layout.Columns(rows, "llr", s.width)
}
