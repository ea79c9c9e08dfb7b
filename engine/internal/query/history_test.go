package query

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestHistoryKeepsTheNewestOfEachQueryPastADamagedLine(t *testing.T) {
	h := History(filepath.Join(t.TempDir(), "history.jsonl"))
	var file strings.Builder
	for i := range historyEntries {
		fmt.Fprintf(&file, "\"SELECT %d\"\n", i)
	}
	testbed.Must(t, os.WriteFile(string(h), []byte(file.String()+`"cut o`), 0o600))
	for _, sql := range []string{"SELECT\n  'é'", "  ", " SELECT 7\n"} {
		testbed.Must(t, h.Add(sql))
	}
	got, err := h.Read()
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(len(got), historyEntries))
	testbed.Must(t, testbed.Equal([3]string{got[0], got[len(got)-2], got[len(got)-1]}, [3]string{"SELECT 1", "SELECT\n  'é'", "SELECT 7"}))
	testbed.Must(t, testbed.Equal(slices.Index(got, "SELECT 7"), len(got)-1))
}

func TestHistoryLosesNothingToConsolesThatWriteAtOnce(t *testing.T) {
	h := History(filepath.Join(t.TempDir(), "new", "history.jsonl"))
	var consoles errgroup.Group
	for i := range 8 {
		consoles.Go(func() error { return h.Add(fmt.Sprint("SELECT ", i)) })
	}
	testbed.Must(t, consoles.Wait())
	got, err := h.Read()
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(len(got), 8))
}
