package text

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestWidthAgreesWithTheLibraryOnEveryCharacter(t *testing.T) {
	for r := range rune(0x3100) {
		for _, s := range []string{"\x1b[1;38;5;75m" + string(r) + "a\x1b[39m", "▪" + string(r), string(r) + "\ufe0f", "\x1b[2K" + string(r)} {
			if got, want := Width(s), ansi.StringWidth(s); got != want && r != ansi.ESC {
				t.Errorf("%+q takes %d cells, and not %d", s, want, got)
			}
		}
	}
}
