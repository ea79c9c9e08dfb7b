package logview

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

// kept is the number of records that the console remembers.
const kept = 2000

// Entry is one log record, already safe to draw.
type Entry struct {
	At             time.Time
	Level          slog.Level
	Message, Attrs string
}

// Journal is a slog.Handler that keeps the latest records for the console.
// Logging never waits for the screen.
type Journal struct {
	*inbox
	attrs, group string
}

type inbox struct {
	mu      sync.Mutex
	unread  []Entry
	arrived chan struct{}
}

// NewJournal returns an empty journal.
func NewJournal() Journal { return Journal{inbox: &inbox{arrived: make(chan struct{}, 1)}} }

// Enabled accepts every level: the Log screen does the filtering.
func (Journal) Enabled(context.Context, slog.Level) bool { return true }

// WithAttrs returns a journal that adds attrs to each record.
func (j Journal) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, a := range attrs {
		j.attrs += j.format(a)
	}
	return j
}

// WithGroup returns a journal that puts name before later keys.
func (j Journal) WithGroup(name string) slog.Handler {
	j.group += name + "."
	return j
}

func (j Journal) format(a slog.Attr) string {
	return " " + j.group + a.Key + "=" + a.Value.Resolve().String()
}

// Handle keeps a record.
func (j Journal) Handle(_ context.Context, r slog.Record) error {
	attrs := j.attrs
	r.Attrs(func(a slog.Attr) bool {
		attrs += j.format(a)
		return true
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unread = latest(j.unread, Entry{r.Time, r.Level, text.Clean(r.Message), text.Clean(strings.TrimSpace(attrs))})
	select {
	case j.arrived <- struct{}{}:
	default:
	}
	return nil
}

// Next waits for records and returns all that have not been read, or none once ctx ends.
func (j Journal) Next(ctx context.Context) []Entry {
	select {
	case <-j.arrived:
	case <-ctx.Done():
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := j.unread
	j.unread = nil
	return entries
}

func latest(entries []Entry, more ...Entry) []Entry {
	entries = append(entries, more...)
	return slices.Delete(entries, 0, max(len(entries)-kept, 0))
}
