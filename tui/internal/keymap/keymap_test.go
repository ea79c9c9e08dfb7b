package keymap

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/keys.md")

func TestRebindingReplacesAnActionsKeys(t *testing.T) {
	m, err := New(map[string][]string{"toggle_route": {"T", "Ctrl+B", "alt+X", "F9"}, "merge": {}})
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []tea.KeyMsg{
		{Type: tea.KeyRunes, Runes: []rune("T")}, {Type: tea.KeyCtrlB}, {Type: tea.KeyRunes, Runes: []rune("X"), Alt: true}, {Type: tea.KeyF9},
	} {
		if !m.Is(key, ToggleRoute) {
			t.Errorf("%s does not toggle", key)
		}
	}
	if m.Is(tea.KeyMsg{Type: tea.KeySpace}, ToggleRoute) {
		t.Error("space still toggles")
	}
	if got := m.Press(Merge); !strings.Contains(got, "palette") {
		t.Errorf("an action with no key is asked for by %q", got)
	}
}

func TestBadBindingsAreRefusedByName(t *testing.T) {
	for want, rebound := range map[string]map[string][]string{
		"keys.togle_route: there is no such action":         {"togle_route": {"t"}},
		`keys.quit: "control-q" is not a key`:               {"quit": {"control-q"}},
		`keys.help: "" is not a key`:                        {"help": {""}},
		`"r" is bound to both toggle_route and run_route`:   {"toggle_route": {"r"}},
		`"space" is bound to both palette and toggle_route`: {"palette": {" "}},
	} {
		if _, err := New(rebound); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v, want %s", rebound, err, want)
		}
	}
}

func TestEveryDefaultKeyIsOneThatCanArrive(t *testing.T) {
	for _, a := range All() {
		for _, key := range a.defaults {
			if spelt, ok := spell(key); !ok || spelt != key {
				t.Errorf("%s has the key %q", a.Name, key)
			}
		}
	}
}

func TestManualListsEveryActionWithItsKeys(t *testing.T) {
	const path = "../../../docs/keys.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, tables, _ := strings.Cut(string(page), "\n## "+string(Everywhere)+"\n")
	var want strings.Builder
	var scope Scope
	for _, a := range All() {
		if a.Scope != scope {
			scope = a.Scope
			fmt.Fprintf(&want, "\n## %s\n\n| Keys | Action | Name under `[keys]` |\n|---|---|---|\n", scope)
		}
		keys := "palette only"
		if len(a.defaults) > 0 {
			keys = "`" + strings.Join(a.defaults, "` `") + "`"
		}
		fmt.Fprintf(&want, "| %s | %s | `%s` |\n", keys, a.Title, a.Name)
	}
	if *update {
		if err := os.WriteFile(path, []byte(intro+want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want.String(), "\n## "+string(Everywhere)+"\n"+tables); diff != "" {
		t.Errorf("docs/keys.md is out of step; run this test with -update (-want +got):\n%s", diff)
	}
}
