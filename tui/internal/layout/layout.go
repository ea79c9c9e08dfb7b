// Package layout arranges blocks of lines: it frames them, sets them side by
// side and lays one over another. Every function returns lines of exactly the
// size asked for, so a view that is built from them cannot overflow.
package layout

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

// Size is a width and a height in cells.
type Size struct{ W, H int }

// Inner is the room inside a Box of this size.
func (s Size) Inner() Size { return Size{max(s.W-4, 1), max(s.H-2, 0)} }

// Box is a titled frame. Badge sits at its top right and Foot at its bottom
// right. A focused box has heavy lines, so that focus shows without colour.
type Box struct {
	Title, Badge, Foot string
	Focused            bool
}

// Draw frames the body, which it cuts or pads to fit.
func (b Box) Draw(t *theme.Theme, size Size, body []string) []string {
	ink, title := t.Border, t.Bold(b.Title)
	across, upright, corners := "─", "│", [4]string{"╭", "╮", "╰", "╯"}
	if b.Focused {
		ink, title = t.Accent, t.Accent(title)
		across, upright, corners = "━", "┃", [4]string{"┏", "┓", "┗", "┛"}
	}
	edge := func(from, left, right, to string) string {
		right = label(right, size.W-8)
		left = label(left, size.W-3-text.Width(right))
		rule := strings.Repeat(across, max(size.W-2-text.Width(left)-text.Width(right), 0))
		return ink(from) + left + ink(rule) + right + ink(to)
	}
	side := ink(upright)
	out := append(make([]string, 0, max(size.H, 2)), edge(corners[0], title, b.Badge, corners[1]))
	for _, line := range Fill(body, size.Inner()) {
		out = append(out, side+" "+line+" "+side)
	}
	return append(out, edge(corners[2], "", b.Foot, corners[3]))
}

func label(s string, width int) string {
	if s == "" || width < 3 {
		return ""
	}
	return " " + text.Cut(s, width-2) + " "
}

// Fill cuts or pads lines to a size.
func Fill(lines []string, size Size) []string {
	out := make([]string, max(size.H, 0))
	for i := range out {
		if i < len(lines) {
			out[i] = text.Fit(lines[i], size.W)
		} else {
			out[i] = text.Spaces(size.W)
		}
	}
	return out
}

// Middle centres lines in a size. Empty and loading states use it.
func Middle(size Size, lines ...string) []string {
	out := make([]string, max(size.H-len(lines), 0)/2)
	for _, line := range lines {
		out = append(out, text.Centre(line, size.W))
	}
	return Fill(out, size)
}

// Beside joins blocks of equal height from left to right.
func Beside(blocks ...[]string) []string {
	out := make([]string, len(blocks[0]))
	for _, block := range blocks {
		for i := range min(len(block), len(out)) {
			out[i] += block[i]
		}
	}
	return out
}

// Over lays top on base, with its corner at column x and line y.
func Over(base, top []string, x, y int) []string {
	out := append([]string(nil), base...)
	for i, line := range top {
		if y+i < 0 || y+i >= len(out) {
			continue
		}
		under := out[y+i]
		rest := max(text.Width(under)-x-text.Width(line), 0)
		// A wide character that the edge would split gives way to a space.
		right := ansi.TruncateLeft(under, x+text.Width(line), "")
		if text.Width(right) > rest {
			right = ansi.TruncateLeft(under, x+text.Width(line)+1, "")
		}
		left := text.Fit(ansi.Truncate(under, x, ""), x)
		out[y+i] = left + ansi.ResetStyle + line + text.Right(right, rest)
	}
	return out
}

// Share divides total into n parts that differ by at most one, and returns part i.
func Share(total, n, i int) int { return total*(i+1)/n - total*i/n }

// Columns aligns rows of cells, two spaces apart. Each letter of align, l or r,
// places its column, and a column with no letter is left out. If the rows are
// too wide, the first column gives way.
func Columns(rows [][]string, align string, width int) []string {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row[:len(align)] {
			widths[i] = max(widths[i], text.Width(cell))
		}
	}
	others := 0
	for _, w := range widths[1:] {
		others += w + 2
	}
	widths[0] = min(widths[0], max(width-others, width/3))
	out := make([]string, len(rows))
	for r, row := range rows {
		cells := make([]string, len(align))
		for i, cell := range row[:len(align)] {
			cells[i] = text.Fit(cell, widths[i])
			if align[i] == 'r' {
				cells[i] = text.Right(cell, widths[i])
			}
		}
		out[r] = strings.TrimRight(strings.Join(cells, "  "), " ")
	}
	return out
}
