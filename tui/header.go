package tui

import (
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

// heading is the top line in parts.
type heading struct {
	name  string
	tabs  []string
	right string
}

func (h heading) left() string { return h.name + strings.Join(h.tabs, "") }

// heading lays out the tabs and the badges. As room runs out it gives up the
// description of the store, then the program's name, then the names of the
// screens not in view, but never a badge.
func (m *model) heading() heading {
	name, named, badges := m.kit.Bold(" citibike-tui  "), m.tabs(true), m.badges()
	for _, h := range []heading{{name, named, text.Join(" ", badges, m.kit.Dim(m.store()+" "))}, {name, named, badges}, {"", named, badges}} {
		if text.Width(h.left()+h.right) < m.size.W {
			return h
		}
	}
	return heading{"", m.tabs(false), badges}
}

func (m *model) header() string {
	h := m.heading()
	return text.Spread(h.left(), h.right, m.size.W)
}

// tabAt returns the tab that is drawn over a column.
func (m *model) tabAt(column int) (tab, bool) {
	h := m.heading()
	column -= text.Width(h.name)
	for i, drawn := range h.tabs {
		if column >= 0 && column < text.Width(drawn) {
			return tabs[i], true
		}
		column -= text.Width(drawn)
	}
	return tab{}, false
}

func (m *model) tabs(named bool) (drawn []string) {
	k := m.kit
	for _, t := range tabs {
		key := k.Keys.Key(t.show, false)
		switch {
		case t.scope == m.active:
			drawn = append(drawn, k.Tab(text.Join(" ", key, string(t.scope))))
		case named:
			drawn = append(drawn, " "+text.Join(" ", k.Accent(key), string(t.scope))+" ")
		default:
			drawn = append(drawn, " "+k.Accent(key)+" ")
		}
	}
	return drawn
}

func (m *model) badges() string {
	var badges []string
	add := func(on bool, badge string) {
		if on {
			badges = append(badges, badge)
		}
	}
	store := m.status.Store
	add(store.TearingDown, m.kit.Alarm("TEARDOWN"))
	add(store.ReadOnly, m.kit.Tab("READ-ONLY"))
	add(store.MadeUp, m.kit.Caution("MADE-UP DATA"))
	return strings.Join(badges, " ")
}

// store describes the feed and whose servers these are.
func (m *model) store() string {
	if m.status.At.IsZero() {
		return ""
	}
	store, whose := m.status.Store, "own servers"
	if !slices.ContainsFunc(m.status.Servers, func(s status.Server) bool { return !s.Embedded }) {
		whose = "embedded"
	}
	if store.Adopted {
		whose = "adopted"
	}
	feed := store.Feed
	if store.MadeUp {
		feed += " feed"
	}
	return text.Join(" · ", text.Cut(text.Clean(feed), 48), whose)
}
