package main

import (
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func init() {
	var options engine.LoadOptions
	cmd := &cobra.Command{
		Use:   "load FILE...",
		Short: "Load trip files, or any CSV or JSON Lines, into Postgres",
		Long: `Load Citi Bike's trip files into ny_citibike.trip_history, or with --table any CSV or JSON Lines into a
table of your own. Files may be gzipped or in zip archives. Each is loaded whole or not at all.

Modes, and what becomes of a key that repeats within a file:
  append         adds the rows. With --key, a repeated key is an error
  overwrite      empties the table first, once for all the files. Likewise
  upsert         inserts or updates by --key. The last row with a key wins
  delete-insert  deletes the rows that have one of the file's keys, then adds all of the file's rows`,
		Example: `  citibike-tui load 2024*-citibike-tripdata.zip
  citibike-tui load events.jsonl.gz --table events --mode upsert --key id --mirror`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usagef("name the files to load")
			}
			if cmd.Flags().Changed("table") && options.Table == "" {
				return usagef("--table is empty. Name a table, or leave it out to load trip files")
			}
			if err := options.Validate(); err != nil {
				return err
			}
			return withEngine(cmd, engine.Borrow, func(e *engine.Engine) error { return load(cmd, e, paths, options) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Table, "table", "", "load into table `T`, as name or schema.name, and create it if need be")
	flags.StringVar(&options.Mode, "mode", "", "`M`: append (the default), overwrite, upsert or delete-insert")
	flags.StringSliceVar(&options.Key, "key", nil, "the `COLS` that identify a row, with commas between")
	flags.BoolVar(&options.GIN, "gin", false, "give each jsonb column a GIN index")
	flags.BoolVar(&options.Mirror, "mirror", false, "mirror the table to ClickHouse from now on")
	flags.StringVar(&options.Dates, "dates", "", "read 01/02/2024 in `ORDER` mdy or dmy (default: as the file shows)")
	flags.StringVar(&options.Decimal, "decimal", "", "the `MARK` before decimals: point or comma (default: as the file shows)")
	root.AddCommand(cmd)
}

func load(cmd *cobra.Command, e *engine.Engine, paths []string, options engine.LoadOptions) error {
	options.Progress = logLoadProgress(cmd.ErrOrStderr())
	if isTerminal(os.Stderr) {
		options.Progress = drawLoadProgress
	}
	report, err := e.Load(cmd.Context(), paths, options)
	if isTerminal(os.Stderr) {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseLineRight)
	}
	fmt.Fprint(cmd.OutOrStdout(), describeLoad(report))
	return err
}

// drawLoadProgress rewrites one line, and leaves the cursor at its start for whatever is logged meanwhile.
func drawLoadProgress(p status.Load) {
	line := loadProgress(p)
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		line = ansi.Truncate(line, width-1, "…")
	}
	fmt.Fprint(os.Stderr, line+ansi.EraseLineRight+"\r")
}

// logLoadProgress writes a line for each new phase, and otherwise every few seconds.
func logLoadProgress(w io.Writer) func(status.Load) {
	const every = 2 * time.Second
	var phase string
	var shown time.Time
	return func(p status.Load) {
		if p.Rows > 0 && (p.Phase != phase || time.Since(shown) >= every) {
			phase, shown = p.Phase, time.Now()
			fmt.Fprintln(w, loadProgress(p))
		}
	}
}

func loadProgress(p status.Load) string {
	line := fmt.Sprintf("%3.0f%%  %s rows  %s rows/s  ", 100*p.Fraction, humanize.Comma(p.Rows), humanize.Comma(int64(p.RowsPerSecond)))
	if p.Phase == status.LoadMirroring {
		return line + "waiting for the mirror"
	}
	if p.SecondsLeft > 0 {
		line += fmt.Sprint(time.Duration(p.SecondsLeft+1)*time.Second, " left  ")
	}
	return line + fmt.Sprintf("%s %d of %d: %s", p.Phase, p.FilesDone+1, p.Files, oneLine(path.Base(p.File)))
}

func describeLoad(report status.LoadReport) string {
	var out strings.Builder
	var total status.LoadedFile
	for _, file := range report.Files {
		fmt.Fprintf(&out, "%s: %s\n", oneLine(file.Name), loadCounts(file))
		for _, note := range file.Notes {
			fmt.Fprintf(&out, "  %s\n", oneLine(note))
		}
		total.Rows, total.Inserted, total.Updated = total.Rows+file.Rows, total.Inserted+file.Inserted, total.Updated+file.Updated
		total.Skipped, total.Deleted = total.Skipped+file.Skipped, total.Deleted+file.Deleted
	}
	if len(report.Files) > 0 {
		fmt.Fprintf(&out, "Loaded %s into %s: %s.", english.Plural(len(report.Files), "file", ""), oneLine(report.Table), loadCounts(total))
		if report.Mirrored {
			out.WriteString(" ClickHouse has them too.")
		}
		out.WriteString("\n")
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&out, "Note: %s.\n", strings.TrimSuffix(oneLine(note), "."))
	}
	return out.String()
}

func loadCounts(file status.LoadedFile) string {
	text := fmt.Sprintf("%s read, %s inserted", count(file.Rows, "row"), humanize.Comma(file.Inserted))
	for _, rows := range []struct {
		n    int64
		what string
	}{{file.Updated, "updated"}, {file.Skipped, "skipped"}, {file.Deleted, "deleted"}} {
		if rows.n > 0 {
			text += ", " + humanize.Comma(rows.n) + " " + rows.what
		}
	}
	return text
}
