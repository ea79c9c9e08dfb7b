// Package sqltext colours and wraps SQL of either dialect for display. It only
// looks at the text: what the SQL means is the engine's business.
package sqltext

import (
	"regexp"
	"strings"

	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

// Token is a run of text in one ink.
type Token struct {
	Text string
	Ink  theme.Ink
	// Tail is the width of the brackets and commas straight after it, which should not begin a line.
	Tail int
}

// A general highlighter would compile every language's rules into the program
// and need tens of milliseconds for a page of SQL, on each key in the editor.
var token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'[^']*'?|"[^"]*"?|` + "`[^`]*`?" + `|[\pL_][\pL\d_$]*|\d[\d.]*|\s+|.`)

var keywords = set(`all alter and any array as asc at between by call case cast create cross database delete desc
	distinct drop else end except exists explain false fetch filter final first for from full group having if ilike in
	inner insert intersect interval into is join last lateral left like limit not null nulls offset on optimize or order
	outer over partition prewhere publication right select set settings system table then time true union update using
	values view when where window with zone`)

var clauses = set("from where group having order limit settings union inner left right full cross")

func set(words string) map[string]bool {
	m := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		m[word] = true
	}
	return m
}

// Tokens splits SQL into runs that join up to the same text.
func Tokens(t *theme.Theme, sql string) []Token {
	parts := token.FindAllString(sql, -1)
	tokens := make([]Token, len(parts))
	for i, part := range parts {
		ink := t.Plain
		switch {
		case strings.HasPrefix(part, "--"), strings.HasPrefix(part, "/*"):
			ink = t.Dim
		case part[0] == '\'':
			ink = t.Text
		case part[0] >= '0' && part[0] <= '9':
			ink = t.Digit
		case keywords[strings.ToLower(part)]:
			ink = t.Keyword
		case i+1 < len(parts) && parts[i+1] == "(" && len(part) > 1:
			ink = t.Function
		}
		tokens[i] = Token{Text: part, Ink: ink}
	}
	for i := len(parts) - 1; i > 0; i-- {
		if len(parts[i]) == 1 && strings.Contains("(),;", parts[i]) {
			tokens[i-1].Tail = tokens[i].Tail + 1
		}
	}
	return tokens
}

// Draw cleans, colours and wraps SQL. Text that came as one line, as generated
// SQL does, is also broken before each clause.
func Draw(t *theme.Theme, sql string, width int) []string {
	width = max(width, 4)
	// A wrapped line hangs a little further in than the line that it belongs to.
	indent := "  "
	sql = strings.Join(text.Lines(strings.TrimSpace(sql)), "\n")
	generated := !strings.Contains(sql, "\n")
	lines, used := []string{""}, 0
	breakLine := func(lead string) { lines, used = append(lines, lead), len(lead) }
	tokens := Tokens(t, sql)
	for i, tok := range tokens {
		if generated && i > 1 && clauses[strings.ToLower(tok.Text)] && tokens[i-1].Text == " " && !inCall(tokens, i) {
			breakLine("")
		}
		for n, line := range strings.Split(tok.Text, "\n") {
			if n > 0 {
				breakLine("")
				indent = text.Spaces(min(len(line)-len(strings.TrimLeft(line, " "))+2, max(width/3, 2)))
			}
			for _, piece := range text.Break(line, width-len(indent)) {
				if strings.TrimSpace(line) == "" {
					piece = line[:min(len(line), max(width-used, 0))]
				} else if w := text.Width(piece); used+w > width || used+w+tok.Tail > width && len(indent)+w+tok.Tail <= width {
					breakLine(indent)
				}
				lines[len(lines)-1] += tok.Ink(piece)
				used += text.Width(piece)
			}
		}
	}
	return lines
}

// DrawAll draws statements with a blank line between them.
func DrawAll(t *theme.Theme, statements []string, width int) (lines []string) {
	for i, statement := range statements {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, Draw(t, statement, width)...)
	}
	return lines
}

// inCall reports whether token i is within a function's brackets, as the FROM
// of extract(hour FROM t) is.
func inCall(tokens []Token, i int) bool {
	for depth := 0; i > 0; i-- {
		switch tokens[i].Text {
		case ")":
			depth++
		case "(":
			if depth--; depth < 0 {
				return !strings.EqualFold(tokens[i+1].Text, "select") && tokens[i-1].Text != " "
			}
		}
	}
	return false
}
