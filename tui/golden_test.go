package tui

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/exp/golden"
	"github.com/muesli/termenv"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/logview"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
)

const (
	byHour  = "select extract(hour from polled_at) as hour, round(avg(num_bikes_available), 1) from station_status group by 1;"
	dragged = "select name, count(*) from station_status join ny_citibike.stations using (station_key) group by 1;"
)

func someLog() []logview.Entry {
	return []logview.Entry{
		{At: time.Now(), Level: slog.LevelInfo, Message: "installing ClickHouse", Attrs: "size=178MB"},
		{At: time.Now(), Level: slog.LevelDebug, Message: "tick"},
		{At: time.Now(), Level: slog.LevelWarn, Message: "route failed", Attrs: "route=feed"},
	}
}

// TestGoldenScreens compares each screen with testdata. After a deliberate change, run it with -update and read the diff.
func TestGoldenScreens(t *testing.T) {
	keys := func(keys ...string) func(*driver) { return func(d *driver) { d.press(keys...) } }
	for name, arrange := range map[string]func(*driver){
		"pipeline":          func(d *driver) { d.wait(24) },
		"pipeline-troubled": func(d *driver) { d.engine.change(func() { d.engine.amend = troubled(d.engine.name) }) },
		"pipeline-empty":    func(d *driver) { d.engine.change(func() { d.engine.amend = emptied }) },
		"warnings":          func(d *driver) { d.amend(troubled(d.engine.name)); d.press("!") },
		"pane-detail":       func(d *driver) { d.wait(24); d.press("tab", "tab", "tab", "enter") },
		"query-empty":       keys("2"),
		"query-pushed":      keys("2", byHour, "enter"),
		"query-dragged":     keys("2", dragged, "enter", "x"),
		"query-compared":    keys("2", byHour, "ctrl+g", "v"),
		"query-failed":      keys("2", "select 1,", "enter", "nope", "ctrl+r"),
		"stations":          keys("3", "G"),
		"checks":            keys("4"),
		"teardown":          keys("5"),
		"log":               keys("6"),
		"help":              keys("?"),
		"palette":           keys(":", "cause"),
	} {
		for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 200, Height: 60}} {
			t.Run(fmt.Sprintf("%s-%dx%d", name, size.Width, size.Height), func(t *testing.T) {
				drive(t, nil, func(d *driver) {
					d.send(size)
					d.send(someLog())
					if name == "pipeline-empty" {
						arrange(d)
					}
					d.send(opened{engine: d.engine})
					arrange(d)
					d.wait(1)
					golden.RequireEqual(d.t, []byte(d.screen()))
				})
			})
		}
	}
}

// emptied is a store in its first second: some probes have found nothing, and some have not answered.
func emptied(s *status.Status) {
	*s = status.Status{
		At: s.At, Store: s.Store, Servers: s.Servers,
		Feed: probed(status.Feed{}), Marks: probed(status.Marks{}), Slots: probed(status.Slots{}), Mirror: probed(status.Mirror{}),
	}
}

var (
	styling = regexp.MustCompile("\x1b\\[[0-9;]*m")
	colour  = regexp.MustCompile("\x1b\\[(3|4|9|10)[0-9][;m]")
)

// TestAnyKeysAtAnySizeDrawAnExactAndHarmlessFrame presses keys at random, with
// hostile text in every field that a feed, a server or a file can fill.
func TestAnyKeysAtAnySizeDrawAnExactAndHarmlessFrame(t *testing.T) {
	const hostile = "東\x1b[2J\x1b]0;x\a\r\n\u009b\xff🚲\u202e\t京"
	keys := []string{"enter", "enter", "esc", "esc", "esc", "backspace", "1", "2", "2", "3", "4", "5", "6", byHour, dragged, "nope"}
	defaults, _ := keymap.New(nil)
	for _, a := range keymap.All() {
		if a != keymap.Save {
			keys = append(keys, defaults.Keys(a)...)
		}
	}
	for seed, look := range []*theme.Theme{theme.New(termenv.TrueColor, true), theme.New(termenv.ANSI256, false), theme.New(termenv.Ascii, true)} {
		t.Chdir(t.TempDir()) // a letter of a query may land on the key that saves
		drive(t, nil, func(d *driver) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			*d.model.kit.Theme = *look
			if d.engine.name = hostile; seed == 1 {
				d.engine.amend = troubled(hostile)
			}
			d.send(opened{engine: d.engine})
			size := tea.WindowSizeMsg{Width: 80, Height: 24}
			for step := range 400 {
				if step%20 == 19 {
					size = tea.WindowSizeMsg{Width: 55 + random.IntN(150), Height: 16 + random.IntN(30)}
					d.send(size)
					d.wait(1)
				}
				d.press(keys[random.IntN(len(keys))])
				checkFrame(d, size, seed == 2)
			}
		})
	}
}

func checkFrame(d *driver, size tea.WindowSizeMsg, colourless bool) {
	frame := d.model.View()
	lines := strings.Split(styling.ReplaceAllString(frame, ""), "\n")
	if len(lines) != size.Height || colourless && colour.MatchString(frame) {
		d.t.Fatalf("%d lines at %v, or colour where there should be none:\n%q", len(lines), size, frame)
	}
	for _, line := range lines {
		if text.Width(line) != size.Width || strings.ContainsFunc(line, unicode.IsControl) || strings.Contains(line, "\u202e") {
			d.t.Fatalf("at %v the line %q is on this screen:\n%s", size, line, d.screen())
		}
	}
}
