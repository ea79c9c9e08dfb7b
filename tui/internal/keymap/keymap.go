// Package keymap is the one table of actions and their keys. Input, the footer,
// the help, the palette, the [keys] settings and docs/keys.md all come from it,
// so none of them can drift from the others.
package keymap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
)

// Map binds each action to its keys. It does not change once made.
type Map struct {
	keys map[*Action][]string
}

// New returns the default keys with some replaced, by action name. An empty
// list leaves an action to the palette.
func New(rebound map[string][]string) (*Map, error) {
	m := &Map{keys: map[*Action][]string{}}
	for _, a := range all {
		m.keys[a] = a.defaults
	}
	for _, name := range slices.Sorted(maps.Keys(rebound)) {
		if err := m.rebind(name, rebound[name]); err != nil {
			return nil, err
		}
	}
	if err := m.findClash(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Map) rebind(name string, keys []string) error {
	i := slices.IndexFunc(all, func(a *Action) bool { return a.Name == name })
	if i < 0 {
		return fmt.Errorf("keys.%s: there is no such action. docs/keys.md and the console's palette list their names", name)
	}
	m.keys[all[i]] = nil
	for _, written := range keys {
		key, ok := spell(written)
		if !ok {
			return fmt.Errorf(`keys.%s: %q is not a key. Write one character, or a name such as "space", "ctrl+r", "alt+x" or "f5"`, name, written)
		}
		m.keys[all[i]] = append(m.keys[all[i]], key)
	}
	return nil
}

func (m *Map) findClash() error {
	for i, a := range all {
		for _, b := range all[:i] {
			if a.Scope != b.Scope && !a.Scope.Global() && !b.Scope.Global() {
				continue
			}
			for _, key := range m.keys[a] {
				if slices.Contains(m.keys[b], key) {
					return fmt.Errorf("keys: %q is bound to both %s and %s. Give one of them another key, or [] for none", key, b.Name, a.Name)
				}
			}
		}
	}
	return nil
}

// Global reports whether the scope's keys work on every screen.
func (s Scope) Global() bool { return s == Everywhere || s == Moving || s == Demo }

// Keys returns the keys of an action.
func (m *Map) Keys(a *Action) []string { return m.keys[a] }

// Is reports whether a key press asks for the action.
func (m *Map) Is(msg tea.KeyMsg, a *Action) bool {
	return !msg.Paste && slices.Contains(m.keys[a], Name(msg))
}

// Key returns the key to advertise for an action: its first, or while the user
// is typing, its first that is not text. It is empty if there is none.
func (m *Map) Key(a *Action, typing bool) string {
	for _, key := range m.keys[a] {
		if !typing || !IsText(key) {
			return key
		}
	}
	return ""
}

// Press tells the user how to ask for an action, as in "press r".
func (m *Map) Press(a *Action) string {
	if key := m.Key(a, false); key != "" {
		return "press " + key
	}
	return "pick “" + a.Title + "” in the palette"
}

// Name spells a key press as the configuration does.
func Name(msg tea.KeyMsg) string { return strings.ReplaceAll(msg.String(), " ", "space") }

// IsText reports whether a key, by name, would type a character.
func IsText(key string) bool { return key == "space" || utf8.RuneCountInString(key) == 1 }

// spell returns the name under which a written key arrives.
func spell(written string) (string, bool) {
	if written == " " {
		return "space", true
	}
	if r, size := utf8.DecodeRuneInString(written); size > 0 && size == len(written) {
		return written, unicode.IsPrint(r)
	}
	key := strings.ToLower(written)
	if strings.HasPrefix(key, "alt+") {
		rest, ok := spell(written[len("alt+"):])
		return "alt+" + rest, ok
	}
	// Bubble Tea numbers its named keys from KeyF20 up to the delete character.
	for t := tea.KeyF20; t <= tea.KeyBackspace; t++ {
		if t != tea.KeyRunes && key != "" && key == Name(tea.KeyMsg{Type: t}) {
			return key, true
		}
	}
	return "", false
}
