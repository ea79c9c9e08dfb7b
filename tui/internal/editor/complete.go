package editor

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// completion is the names that could finish the word before the cursor.
type completion struct {
	names []string
	// word is what stands in the text now: first what was typed, then the name taken.
	word  string
	taken int
}

var (
	lastWord    = regexp.MustCompile(`(?i)(\b(?:from|join)\s+(?:\w+\.)?|[\pL_]\w*\.)?([\pL_][\pL\d_]*)?$`)
	nonWordRuns = regexp.MustCompile(`[^\pL\d_]+`)
)

// SetNames gives the editor the columns of each table, to complete from.
func (m *Model) SetNames(tables map[string][]string) { m.tables = tables }

func (m *Model) suggest() {
	const context = 200
	runes, at := []rune(m.Value()), m.offset()
	found := lastWord.FindStringSubmatch(string(runes[max(at-context, 0):at]))
	lead, word := found[1], found[2]
	if lead == "" && word == "" {
		return
	}
	var names []string
	switch afterFrom := strings.ContainsAny(lead, " \n"); {
	case afterFrom:
		names = slices.Sorted(maps.Keys(m.tables))
	case lead != "":
		names = m.columns()
	default:
		names = append(m.columns(), slices.Sorted(maps.Keys(m.tables))...)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(strings.ToLower(name), strings.ToLower(word))
	})
	if len(names) != 1 || names[0] != word {
		m.completing = completion{names: names, word: word}
	}
}

// columns lists those of the tables that the query names, or of all if it names none.
func (m *Model) columns() []string {
	var named, all []string
	words := nonWordRuns.Split(strings.ToLower(m.Value()), -1)
	for table, columns := range m.tables {
		if all = append(all, columns...); slices.Contains(words, strings.ToLower(table)) {
			named = append(named, columns...)
		}
	}
	if named == nil {
		named = all
	}
	slices.Sort(named)
	return slices.Compact(named)
}

// Suggestions lists the names that Complete would take, the next one first.
func (m *Model) Suggestions() []string {
	c := m.completing
	return slices.Concat(c.names[c.taken:], c.names[:c.taken])
}

// Complete replaces the word before the cursor with the next suggestion.
func (m *Model) Complete() {
	c := &m.completing
	if len(c.names) == 0 {
		return
	}
	for range c.word {
		m.area, _ = m.area.Update(tea.KeyMsg{Type: tea.KeyBackspace})
	}
	c.word, c.taken, m.fault = c.names[c.taken], (c.taken+1)%len(c.names), noFault
	m.area.InsertString(c.word)
	if len(c.names) == 1 {
		*c = completion{}
	}
}
