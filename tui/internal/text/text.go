// Package text makes strings fit for a terminal: safe, measured in cells, and
// cut or wrapped to a width. Anything that a feed, a server or a file wrote
// passes through Clean or Lines before it is drawn.
package text

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Clean returns s as one line that cannot act on the terminal. Line breaks and
// tabs become spaces; other controls, direction overrides and invalid bytes
// become the replacement character.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~':
			return r
		case r == '\n', r == '\t', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Lines is Clean for text whose line breaks matter.
func Lines(s string) []string {
	lines := strings.Split(strings.ReplaceAll(s, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Clean(strings.TrimSuffix(line, "\r"))
	}
	return lines
}

// Cut shortens s to width cells, marking the cut with an ellipsis.
func Cut(s string, width int) string { return ansi.Truncate(s, max(width, 0), "…") }

// Fit cuts or pads s to exactly width cells.
func Fit(s string, width int) string {
	s, gap := within(s, width)
	return s + Spaces(gap)
}

// Right is Fit with the padding in front.
func Right(s string, width int) string {
	s, gap := within(s, width)
	return Spaces(gap) + s
}

// Centre is Fit with the padding shared between both sides.
func Centre(s string, width int) string {
	s, gap := within(s, width)
	return Spaces(gap/2) + s + Spaces(gap-gap/2)
}

func within(s string, width int) (cut string, gap int) {
	if w := Width(s); w <= width {
		return s, width - w
	}
	s = Cut(s, width)
	return s, width - Width(s)
}

// Spread puts left and right at the two ends of a line. Left is cut first.
func Spread(left, right string, width int) string {
	if right == "" {
		return Fit(left, width)
	}
	return Fit(Fit(left, width-Width(right)-1)+" "+right, width)
}

// Spaces returns n spaces, or none for a negative n.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Wrap cleans unstyled text and breaks it into lines of at most width cells,
// each drawn with ink.
func Wrap(s string, width int, ink func(string) string) []string {
	var out []string
	for _, line := range Lines(s) {
		for _, part := range Break(line, width) {
			out = append(out, ink(part))
		}
	}
	return out
}

// Break splits a clean line into parts of at most width cells, between words where it can.
func Break(line string, width int) []string {
	width = max(width, 1)
	// ansi.Wrap lets a hyphen stand past the width.
	return strings.Split(ansi.Hardwrap(ansi.Wrap(line, width, ""), width, true), "\n")
}

// Hang puts label before the first of lines and indents the others to match.
func Hang(label string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = label + line
		label = Spaces(Width(label))
	}
	return out
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Matches reports whether s holds every word of a filter, in any letter case.
func Matches(s, filter string) bool { return Matcher(filter)(strings.ToLower(s)) }

// Matcher is Matches for a long list whose lines are in lower case already.
func Matcher(filter string) func(lower string) bool {
	words := strings.Fields(strings.ToLower(filter))
	return func(lower string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(lower, word) })
	}
}
