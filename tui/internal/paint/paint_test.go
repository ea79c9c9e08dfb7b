package paint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/charmbracelet/x/ansi"
)

func TestFramesArePaintedByTheirChangesAndOnlyOnTheAlternateScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file, err := os.Create(filepath.Join(t.TempDir(), "terminal"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		s, frames, read := &screen{terminal: file}, make(chan string), 0
		go s.follow(t.Context(), frames)
		for _, step := range []struct{ frame, mode, want string }{
			{frame: "a\nb"},
			{mode: ansi.SetModeAltScreenSaveCursor, want: "ab"},
			{frame: "a\nc", want: "c"},
			{frame: "a\nc"},
			{frame: "a\nc\nd", want: "acd"},
			{mode: ansi.EraseEntireScreen, want: "acd"},
			{mode: ansi.ResetModeAltScreenSaveCursor},
			{frame: "a\nc\ne"},
			{mode: ansi.SetModeAltScreenSaveCursor, want: "ace"},
		} {
			if step.mode == "" {
				frames <- step.frame
			} else if _, err := s.Write([]byte(step.mode)); err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
			all, _ := os.ReadFile(file.Name())
			if got := string(all[read:]); !strings.Contains(got, step.mode) || ansi.Strip(got) != step.want {
				t.Errorf("%+q wrote %q", step, got)
			}
			read = len(all)
		}
	})
}
