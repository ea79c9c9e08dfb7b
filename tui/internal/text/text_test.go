package text

import (
	"flag"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line can still give another

func TestCleanDisarmsControlSequences(t *testing.T) {
	for in, want := range map[string]string{
		"W 21 St & 6 Ave":          "W 21 St & 6 Ave",
		"東京駅":                      "東京駅",
		"\x1b[2Jgone":              "�[2Jgone",
		"\x1b]52;c;aGk=\a":         "�]52;c;aGk=�",
		"eight-bit \u009b31m":      "eight-bit �31m",
		"Pla\xe7a":                 "Pla�a",
		"two\nlines\tand\rreturn":  "two lines and�return",
		"turned \u202eabout\u2069": "turned �about�",
	} {
		if got := Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestAnyBytesFitTheirWidthAndHoldNoControl(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "東", "🚲", "é", "\x1b", "\x9b", "\r", "\n", "[31m"}))
		s, width := strings.Join(pieces.Draw(t, "text"), ""), rapid.IntRange(2, 30).Draw(t, "width")
		for _, line := range []string{Fit(Clean(s), width), Right(Clean(s), width), Spread(Clean(s), "end", width)} {
			if Width(line) != width || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
				t.Fatalf("%q became %q at width %d", s, line, width)
			}
		}
	})
}

func TestTimesAreWrittenInTheirTwoLargestUnits(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", 59 * time.Second: "59s", time.Minute: "1m", 1890 * time.Second: "31m 30s",
		113*time.Hour + time.Minute: "4d 17h", 2000 * day: "2,000d",
	} {
		if got := Span(d); got != want {
			t.Errorf("Span(%v) = %q, want %q", d, got, want)
		}
	}
}

func TestClockGivesTheDateUnlessItIsToday(t *testing.T) {
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.FixedZone("New York", -5*3600))
	if got := Clock(time.Date(2026, 3, 2, 13, 0, 0, 0, time.UTC), now); got != "08:00:00" {
		t.Errorf("today is written %q", got)
	}
	if got := Clock(time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC), now); got != "2026-03-01 22:00:00" {
		t.Errorf("last night is written %q", got)
	}
}
