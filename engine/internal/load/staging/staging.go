// Package staging is what the two kinds of load share: one file's transaction, and a binary COPY
// into its staging table.
//
// A staging table is temporary and is created in the transaction that merges it. No other session
// ever sees it, and it cannot outlive a failure, a kill or a crash of the server.
package staging

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// File is one file on its way into a table.
type File struct {
	input.File
	Text *records.Text
	Tx   pgx.Tx
	// First is true for the first file of a load.
	First bool
	// Rows counts those staged so far, and is read while they are.
	Rows   *atomic.Int64
	Report *status.LoadedFile
}

// Merge moves a staged file into its table. It runs in the file's transaction, while no other load
// merges into that table.
type Merge func(ctx context.Context) error

// Note adds a line to the file's report.
func (f *File) Note(format string, args ...any) {
	f.Report.Notes = append(f.Report.Notes, fmt.Sprintf(format, args...))
}

// Count notes how often something happened, unless it never did.
func (f *File) Count(n int64, what string) {
	if n > 0 {
		f.Note("%s: %s", what, humanize.Comma(n))
	}
}

// CountReplaced notes the characters that Postgres cannot store.
func (f *File) CountReplaced(n int64) {
	f.Count(n, `\u0000 and other characters that Postgres cannot store, replaced by U+FFFD`)
}
