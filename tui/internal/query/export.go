package query

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

func (m *Model) copySelection() tea.Cmd {
	if m.focus == onSent && m.showPlan {
		return ui.Send(ui.Copy{What: "the plan", Text: strings.Join(m.outcome.result.Plan, "\n")})
	} else if m.focus == onSent {
		return ui.Send(ui.Copy{What: "the SQL", Text: strings.Join(m.outcome.result.RemoteSQL, ";\n")})
	}
	if _, value, _ := m.grids()[0].Cell(); value != nil {
		return ui.Send(ui.Copy{What: "the cell", Text: *value})
	}
	return ui.Say(ui.Warning, "The cell is NULL, so there is nothing to copy.")
}

func (m *Model) copyResult() tea.Cmd {
	result := m.outcome.result
	return func() tea.Msg {
		var csv strings.Builder
		if err := engine.WriteResult(&csv, result, "csv"); err != nil {
			return ui.Notice{Level: ui.Failure, Text: err.Error()}
		}
		return ui.Copy{What: extent(result), Text: csv.String()}
	}
}

func extent(result status.Result) string {
	if result.Truncated {
		return "the first " + text.Plural(len(result.Rows), "row")
	}
	return text.Plural(len(result.Rows), "row")
}

func (m *Model) askWhereToSave() ui.Dialog {
	result := m.outcome.result
	return &dialog.Prompt{
		Kit: m.kit, Title: "Save", Label: "File name:", Field: field.New(m.kit.Now().Format("query-20060102-150405.csv")),
		Body: dialog.Prose(m.kit, "This writes "+extent(result)+" to a new file. A name that ends in .csv gives CSV, and one in .json gives JSON."),
		Submit: func(path string) (tea.Cmd, error) {
			format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
			if format != "csv" && format != "json" {
				return nil, errors.New("end the name in .csv or .json")
			}
			return ui.Attempt("Saving…", "Saved "+extent(result)+" to "+path+".", func() error { return save(result, path, format) }), nil
		},
	}
}

// save never replaces a file, and leaves none behind when it fails.
func save(result status.Result, path, format string) error {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		path = filepath.Join(home, rest)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already and was left alone. Save under another name", path)
	} else if err != nil {
		return fmt.Errorf("the result was not saved: %w. Name a file in a folder that you can write to", err)
	}
	if err := errors.Join(engine.WriteResult(file, result, format), file.Close()); err != nil {
		return fmt.Errorf("the result was not saved: %w", errors.Join(err, os.Remove(path)))
	}
	return nil
}
