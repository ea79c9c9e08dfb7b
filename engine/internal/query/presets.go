package query

import (
	"io/fs"
	"path"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/sql"
)

// Presets reads the files sql/presets/NN_name.sql, in order. Each starts with comment lines: the
// title, and then the description.
func Presets() []status.Preset {
	files, _ := fs.Glob(sql.Files, "presets/*.sql") // the pattern is well formed
	presets := make([]status.Preset, len(files))
	for i, file := range files {
		_, name, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".sql"), "_")
		text := db.PG(file)
		var comments []string
		for strings.HasPrefix(text, "-- ") {
			var line string
			line, text, _ = strings.Cut(text, "\n")
			comments = append(comments, strings.TrimPrefix(line, "-- "))
		}
		presets[i] = status.Preset{
			Name: strings.ReplaceAll(name, "_", "-"), Title: comments[0], About: strings.Join(comments[1:], " "),
			SQL: text, Simulated: strings.Contains(text, "sim_trips"),
		}
	}
	return presets
}
