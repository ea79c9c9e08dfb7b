package editor

import (
	"strconv"
	"strings"

	"github.com/citibike-tui/citibike-tui/tui/internal/layout"
	"github.com/citibike-tui/citibike-tui/tui/internal/sqltext"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

// narrow is the width below which text that is only being read gives up its indents.
const narrow = 56

// View draws the text coloured, numbered and wrapped. With the cursor shown, it
// scrolls to keep that in view. It also returns how many rows are below the view.
func (m *Model) View(t *theme.Theme, size layout.Size, withCursor bool) (rows []string, below int) {
	sql := strings.Join(text.Lines(m.Value()), "\n")
	digits := len(strconv.Itoa(m.area.LineCount()))
	p := printer{theme: t, digits: digits, width: max(size.W-digits-1, 4), cursor: noFault, fault: m.fault}
	if withCursor {
		p.cursor = m.offset()
	}
	p.tight = !withCursor && size.W < narrow
	p.newLine()
	for _, token := range sqltext.Tokens(t, sql+"\n") {
		p.print(token)
	}
	rows = p.rows[:len(p.rows)-1]
	if withCursor {
		m.top = max(min(m.top, p.cursorRow), p.cursorRow-size.H+1)
	}
	m.top = max(min(m.top, len(rows)-size.H), 0)
	end := min(m.top+size.H, len(rows))
	return rows[m.top:end], len(rows) - end
}

// printer lays tokens into rows, counting characters so as to find the cursor and the fault.
type printer struct {
	theme              *theme.Theme
	digits, width      int
	cursor, fault      int
	rows               []string
	line, offset, used int
	cursorRow          int
	tight              bool
}

func (p *printer) newLine() {
	p.line++
	p.rows, p.used = append(p.rows, p.theme.Border(text.Right(strconv.Itoa(p.line), p.digits))+" "), 0
}

func (p *printer) wrap() {
	p.rows, p.used = append(p.rows, text.Spaces(p.digits+1)+"  "), 2
}

func (p *printer) print(token sqltext.Token) {
	if w := text.Width(token.Text) + token.Tail; p.used+w > p.width && w <= p.width-2 && strings.TrimSpace(token.Text) != "" {
		p.wrap()
	}
	var run strings.Builder
	flush := func(then string) {
		p.rows[len(p.rows)-1] += token.Ink(run.String()) + then
		run.Reset()
	}
	for _, r := range token.Text {
		if p.tight && r == ' ' && p.used == 2 && strings.TrimSpace(token.Text) == "" && strings.Contains(token.Text, "\n") {
			p.offset++
			continue
		}
		glyph, cells := string(r), 1
		if r == '\n' {
			glyph = " "
		} else if r > '~' {
			cells = text.Width(glyph)
		}
		marked := p.offset == p.cursor || p.offset == p.fault
		if p.used+cells > p.width && (r != '\n' || marked) {
			flush("")
			p.wrap()
		}
		if marked {
			flush(p.mark(glyph))
		} else if r != '\n' {
			run.WriteString(glyph)
		}
		p.offset, p.used = p.offset+1, p.used+cells
		if r == '\n' {
			flush("")
			p.newLine()
		}
	}
	flush("")
}

func (p *printer) mark(glyph string) string {
	if p.offset == p.cursor {
		p.cursorRow = len(p.rows) - 1
	}
	if p.offset == p.fault {
		return p.theme.Bad(p.theme.Cursor(glyph))
	}
	return p.theme.Cursor(glyph)
}
