package sqltext

import (
	"flag"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line can still give another

func TestGeneratedSQLBreaksBeforeClausesButNotInsideCalls(t *testing.T) {
	got := Draw(theme.New(termenv.Ascii, true), "SELECT extract(hour FROM t), 'a FROM b' FROM s WHERE x GROUP BY 1", 60)
	want := []string{"SELECT extract(hour FROM t), 'a FROM b' ", "FROM s ", "WHERE x ", "GROUP BY 1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWrappingLosesNoTextAndKeepsToItsWidth(t *testing.T) {
	colours := theme.New(termenv.TrueColor, true)
	word := rapid.SampledFrom([]string{"select", "from", " ", "\n", "(", ")", "'", "--", "/*", "東京", "a_very_long_identifier_indeed", "1.5"})
	rapid.Check(t, func(t *rapid.T) {
		sql, width := strings.Join(rapid.SliceOf(word).Draw(t, "sql"), ""), rapid.IntRange(10, 40).Draw(t, "width")
		lines := Draw(colours, sql, width)
		for _, line := range lines {
			if text.Width(strings.TrimRight(ansi.Strip(line), " ")) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if got, want := strings.Join(strings.Fields(ansi.Strip(strings.Join(lines, ""))), ""), strings.Join(strings.Fields(sql), ""); got != want {
			t.Fatalf("%q became %q", want, got)
		}
	})
}
