package engine

import (
	"context"
	"io"
	"log/slog"
	"path/filepath"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
)

// Handler returns a log handler with this format and level.
func (c LogConfig) Handler(w io.Writer) slog.Handler {
	var level slog.Level
	_ = level.UnmarshalText([]byte(c.Level)) // an unknown level, which Open refuses, stays info
	options := &slog.HandlerOptions{Level: level}
	if c.Format == "json" {
		return slog.NewJSONHandler(w, options)
	}
	return slog.NewTextHandler(w, options)
}

// logToFile also writes the log to a rotating file in the data folder.
func (e *Engine) logToFile() {
	file := local.LogFile(filepath.Join(e.config.DataDir, "log", "engine.log"))
	e.log, e.logFile = slog.New(slog.NewMultiHandler(e.log.Handler(), e.config.Log.Handler(file))), file
}

// redacting takes the servers' passwords out of logged text and errors.
type redacting struct {
	slog.Handler
	servers *db.Servers
}

func (r redacting) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, r.servers.Redact(record.Message), record.PC)
	for attr := range record.Attrs {
		if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
			attr.Value = slog.StringValue(r.servers.Redact(attr.Value.String()))
		}
		clean.AddAttrs(attr)
	}
	return r.Handler.Handle(ctx, clean)
}

func (r redacting) WithAttrs(attrs []slog.Attr) slog.Handler {
	return redacting{r.Handler.WithAttrs(attrs), r.servers}
}

func (r redacting) WithGroup(name string) slog.Handler {
	return redacting{r.Handler.WithGroup(name), r.servers}
}
