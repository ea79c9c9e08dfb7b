package text

import "github.com/charmbracelet/x/ansi"

// Width is the number of cells that s takes, styled or not. Most of a frame is styles and characters
// of one cell, and finding graphemes among those would take half of the frame's time.
func Width(s string) (cells int) {
	styling := false
	for _, r := range s {
		switch {
		case r == ansi.ESC:
			styling = true
		case styling && (r == '[' || r == ';' || r >= '0' && r <= '9'):
		case styling && r == 'm':
			styling = false
		case styling || !oneCell(r):
			return ansi.StringWidth(s)
		default:
			cells++
		}
	}
	return cells
}

// oneCell knows ASCII, lines, blocks, shapes and braille.
func oneCell(r rune) bool {
	return r >= ' ' && r <= '~' || r >= '─' && r <= '◦' || r >= '⠀' && r <= '⣿' || r == '×' || r == '·'
}
