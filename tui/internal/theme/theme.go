// Package theme is the console's one palette. Components name a role, such as
// Warn or Dim, and never a colour, so the same view serves light and dark
// backgrounds and terminals with no colour at all.
package theme

import (
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Ink styles one line of text. It undoes only what it set, so inks of
// different kinds nest: coloured text keeps the background of its row.
type Ink func(string) string

// Theme holds an ink for each role.
type Theme struct {
	Plain, Bold, Dim, Border       Ink
	Accent, Good, Warn, Bad, Info  Ink
	Selected, Cursor               Ink
	Tab, Caution, Alarm, Success   Ink
	Keyword, Function, Text, Digit Ink
}

// Detect returns the theme for this terminal, honouring NO_COLOR.
func Detect() *Theme {
	return New(lipgloss.ColorProfile(), lipgloss.HasDarkBackground())
}

// New returns the theme for a colour profile and background. Without colour,
// bold and reverse video still mark the cursor and the badges.
func New(profile termenv.Profile, dark bool) *Theme {
	p := palette{profile, dark}
	// Colours are numbers of the 256: termenv rounds a dark grey in hex to black.
	accent := lipgloss.AdaptiveColor{Light: "25", Dark: "75"}
	good := lipgloss.AdaptiveColor{Light: "28", Dark: "78"}
	warn := lipgloss.AdaptiveColor{Light: "130", Dark: "221"}
	bad := lipgloss.AdaptiveColor{Light: "160", Dark: "203"}
	info := lipgloss.AdaptiveColor{Light: "30", Dark: "80"}
	t := &Theme{
		Plain:    func(s string) string { return s },
		Bold:     attribute("1", "22"),
		Cursor:   attribute("7", "27"),
		Dim:      p.foreground(lipgloss.AdaptiveColor{Light: "242", Dark: "246"}),
		Border:   p.foreground(lipgloss.AdaptiveColor{Light: "248", Dark: "240"}),
		Accent:   p.foreground(accent),
		Good:     p.foreground(good),
		Warn:     p.foreground(warn),
		Bad:      p.foreground(bad),
		Info:     p.foreground(info),
		Selected: p.background(lipgloss.AdaptiveColor{Light: "254", Dark: "236"}),
		Keyword:  p.foreground(lipgloss.AdaptiveColor{Light: "91", Dark: "177"}),
		Digit:    p.foreground(lipgloss.AdaptiveColor{Light: "130", Dark: "215"}),
	}
	t.Function, t.Text = t.Accent, t.Good
	badge := func(colour Ink) Ink {
		return func(s string) string { return colour(t.Bold(t.Cursor(" " + s + " "))) }
	}
	t.Tab, t.Caution, t.Alarm, t.Success = badge(t.Accent), badge(t.Warn), badge(t.Bad), badge(t.Good)
	return t
}

type palette struct {
	profile termenv.Profile
	dark    bool
}

func (p palette) foreground(c lipgloss.AdaptiveColor) Ink {
	return attribute(p.colour(c).Sequence(false), "39")
}

// background gives way to bold below 256 colours, where no shade is faint
// enough to sit behind text.
func (p palette) background(c lipgloss.AdaptiveColor) Ink {
	if p.profile == termenv.ANSI || p.profile == termenv.Ascii {
		return attribute("1", "22")
	}
	return attribute(p.colour(c).Sequence(true), "49")
}

func (p palette) colour(c lipgloss.AdaptiveColor) termenv.Color {
	if p.dark {
		return p.profile.Color(c.Dark)
	}
	return p.profile.Color(c.Light)
}

func attribute(on, off string) Ink {
	return func(s string) string {
		if on == "" || s == "" {
			return s
		}
		return termenv.CSI + on + "m" + s + termenv.CSI + off + "m"
	}
}
