// Package stations is the Stations screen: a list that filters and sorts, a map
// with the selected station marked, and what is known of that station.
package stations

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/field"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Engine is what the screen asks of the engine.
type Engine interface {
	Stations(ctx context.Context) ([]status.Station, error)
	Station(ctx context.Context, key int64) status.StationDetail
}

const (
	// settle is how long the cursor rests on a station before its detail is asked for.
	settle = 120 * time.Millisecond
	// reloadAfter bounds the list's age when no new snapshot prompts a reload.
	reloadAfter = time.Minute
	mostZoom    = 6
)

// Model is the Stations screen.
type Model struct {
	*field.Filter
	ctx    context.Context
	kit    ui.Kit
	engine Engine

	list list
	zoom int

	inView, loading bool
	// mark is the newest snapshot in Postgres when the list was last asked for.
	mark     time.Time
	loadedAt time.Time
	err      error

	// detail is that of the station detailKey, which may no longer be the selected one.
	detail    status.StationDetail
	detailKey int64
	// moved ends the wait for the cursor to rest.
	moved context.CancelFunc
}

type (
	loaded struct {
		catalogue catalogue
		err       error
	}
	rested   int64
	detailed struct {
		key    int64
		detail status.StationDetail
	}
)

// New returns the screen. It reads nothing until it comes into view.
func New(ctx context.Context, kit ui.Kit, engine Engine) *Model {
	m := &Model{ctx: ctx, kit: kit, engine: engine, moved: func() {}}
	m.Filter = field.NewFilter(func() { m.list.narrow(m.Value()) })
	return m
}

// Update keeps the list and the detail current while the screen is in view.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Shown:
		m.inView = msg.Screen == keymap.Stations
		return m.load()
	case status.Status:
		mark := msg.Marks.Value.Postgres
		if !m.loading && (!mark.Equal(m.mark) || m.err != nil || m.kit.Now().Sub(m.loadedAt) > reloadAfter) {
			m.mark = mark
			return m.load()
		}
	case loaded:
		if m.loading, m.err = false, msg.err; msg.err == nil {
			m.loadedAt = m.kit.Now()
			m.list.replace(msg.catalogue)
			return ui.Send(rested(m.list.selectedKey()))
		}
	case rested:
		if key := int64(msg); key != noStation && key == m.list.selectedKey() {
			return func() tea.Msg { return detailed{key, m.engine.Station(m.ctx, key)} }
		}
	case detailed:
		if msg.key == m.list.selectedKey() {
			m.detail, m.detailKey = msg.detail, msg.key
		}
	}
	return nil
}

func (m *Model) load() tea.Cmd {
	if m.loading || !m.inView {
		return nil
	}
	m.loading = true
	return func() tea.Msg {
		all, err := m.engine.Stations(m.ctx)
		return loaded{newCatalogue(all), err}
	}
}

// follow asks for the selected station's detail, if the cursor stays on it.
func (m *Model) follow() tea.Cmd {
	m.moved()
	key := m.list.selectedKey()
	if key == m.detailKey {
		return nil
	}
	var staying context.Context
	staying, m.moved = context.WithCancel(m.ctx)
	return func() tea.Msg {
		select {
		case <-staying.Done():
			return nil
		case <-time.After(settle):
			return rested(key)
		}
	}
}

// Type edits the filter.
func (m *Model) Type(key tea.KeyMsg) (bool, tea.Cmd) {
	used, _ := m.Filter.Type(key)
	return used, m.follow()
}

// Offers lists the screen's actions.
func (m *Model) Offers() []ui.Offer {
	l := &m.list
	offers := slices.Concat(m.Filter.Offers(), l.cursor.Offers(len(l.shown)), []ui.Offer{
		{Action: keymap.Sort, Hint: "sort", Run: ui.Do(func() { l.sortBy((l.order+1)%len(orders), false) })},
		{Action: keymap.Reverse, Run: ui.Do(func() { l.sortBy(l.order, !l.reversed) })},
	})
	for i, offer := range offers {
		offers[i].Run = func() tea.Cmd { return tea.Batch(offer.Run(), m.follow()) }
	}
	return append(offers,
		ui.Offer{Action: keymap.Open, Hint: "details", Disabled: ui.Unless(len(l.shown) > 0, "No station is selected."), Open: func() ui.Dialog {
			return &dialog.Page{Kit: m.kit, Title: "Station", Body: m.page}
		}},
		ui.Offer{Action: keymap.ZoomIn, Hint: "zoom", Disabled: ui.Unless(m.zoom < mostZoom, "The map is at its closest."), Run: ui.Do(func() { m.zoom++ })},
		ui.Offer{Action: keymap.ZoomOut, Hint: "out", Disabled: ui.Unless(m.zoom > 0, "The map shows the whole system."), Run: ui.Do(func() { m.zoom-- })})
}
