package tui

import (
	"os"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

const remotePath, localPath = "query ny_citibike_ch, ny_citibike", "query ny_citibike"

func TestOneKeyTogglesSearchPathAndRunsTheQueryAgain(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("2", byHour, "enter", "t")
		d.see(`(?s)search_path  ny_citibike  Postgres alone.*Nothing was sent.* local `)
		d.press("t")
		d.amend(func(s *status.Status) { s.Routes[4].State = status.Stopped })
		d.press("t")
		d.see(`The pushdown route is stopped`)
		d.press("r")
		d.called(remotePath, localPath, remotePath, localPath)
	})
}

func TestAnEmptyEditorLetsTheScreenKeysThroughAndAFullOneDoesNot(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("2", "4")
		d.see(`Selected check`)
		d.press("2", "select 4 as q from station_st", "tab")
		d.see(`select 4 as q from station_status`)
		if d.quit {
			t.Error("it quit")
		}
	})
}

func TestEscCancelsARunningQuery(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.engine.hang = true
		d.press("2", byHour, "enter")
		d.wait(2)
		d.see(`running for 2.00 s`)
		d.press("esc")
		d.see(`The query was cancelled`)
	})
}

func TestHistoryReachesEarlierRunsAndGivesBackTheDraft(t *testing.T) {
	driveOpen(t, func(d *driver) {
		d.press("2", "up", "up")
		d.see(`1 select 'older'`)
		d.press("ctrl+l", "select 'draft'", "ctrl+p")
		d.see(`1 select 'newer'`)
		d.press("ctrl+n")
		d.see(`1 select 'draft'`)
		d.press("ctrl+y", "older", "enter", "ctrl+p")
		d.see(`1 select 'draft'`)
	})
}

func TestResultsAreCopiedAndSavedWithoutReplacingAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	driveOpen(t, func(d *driver) {
		d.press("2", byHour, "enter", "l", "l", "enter")
		d.see(`┃ 東京駅 八重洲口 +┃`)
		d.press("y", "esc", "Y")
		if cell, all := <-d.clipboard, <-d.clipboard; cell != d.engine.name || !strings.HasPrefix(all, "hour,bikes,busiest\n0,18.0,東京駅") {
			t.Errorf("copied %q and %q", cell, all)
		}
		d.press("s", "ctrl+u", "out.txt", "enter")
		d.see(`end the name in .csv or .json`)
		d.press("ctrl+u", "out.JSON", "enter")
		d.see(`Saved 24 rows`)
		d.press("t", "s", "ctrl+u", "out.JSON", "enter")
		d.see(`exists already`)
		if saved, err := os.ReadFile("out.JSON"); err != nil || !strings.Contains(string(saved), `"pushed"`) {
			t.Errorf("saved %s, %v", saved, err)
		}
	})
}
