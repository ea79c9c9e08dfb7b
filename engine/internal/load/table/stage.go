// Package table loads CSV and JSON Lines with any columns into a table of the user's.
//
// A file is staged as text, each row with its line, while a profile of each column notes which types
// all its values fit. The merge compares the profiles with the table, changes the table's columns and
// indexes as needed, and casts the rows into it, all in the file's transaction.
package table

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/staging"
)

var (
	stageSQL     = db.PG("load/table.sql#stage")
	growStageSQL = db.PG("load/table.sql#grow_stage")
)

// stringTag begins a staged JSON string, to tell "1" from 1 and "" from null. No other JSON value begins so.
const stringTag = `"`

// file is one file, from its first row to the end of its merge.
type file struct {
	*staging.File
	target  *Target
	columns []*column
	byName  map[string]*column
	// separator is 0 in JSON Lines.
	separator rune
	lastLine  int64

	out *staging.Copy
	// staged counts the columns that the staging table has so far.
	staged   int
	replaced int64
}

// Stage reads a file into its staging table.
func (t *Target) Stage(ctx context.Context, in *staging.File) (staging.Merge, error) {
	f := &file{File: in, target: t, byName: map[string]*column{}}
	if _, err := f.Tx.Exec(ctx, stageSQL); err != nil {
		return nil, err
	}
	read := f.readCSV
	if f.Text.IsJSON() {
		read = f.readJSON
	}
	err := read(ctx)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err := f.endCopy(err); err != nil {
		return nil, explainWidth(err)
	}
	f.CountReplaced(f.replaced)
	return f.merge, f.settleColumns()
}

func (f *file) readCSV(ctx context.Context) error {
	rows, err := f.Text.CSV(nil)
	if err != nil {
		return err
	}
	defer func() { f.Report.Notes = append(f.Report.Notes, rows.Notes()...) }()
	f.separator = rows.Separator
	for _, name := range rows.Header {
		if _, err := f.addColumn(name, rows.Line()); err != nil {
			return err
		}
	}
	if err := f.findKey(); err != nil {
		return err
	}
	for {
		cells, err := rows.Next()
		if err != nil {
			return err
		}
		for i, cell := range cells {
			f.columns[i].seeCell(rows.Line(), cell)
		}
		if err := f.write(ctx, rows.Line(), cells); err != nil {
			return err
		}
	}
}

func (f *file) readJSON(ctx context.Context) error {
	lines := f.Text.JSONLines()
	defer func() { f.replaced += lines.Replaced }()
	known := map[string]*column{}
	var cells []string
	for {
		fields, err := lines.Next()
		if err != nil {
			return err
		}
		clear(cells)
		for _, field := range fields {
			c := known[field.Name]
			if c == nil {
				if c, err = f.addColumn(field.Name, lines.Line()); err != nil {
					return err
				}
				known[field.Name], cells = c, append(cells, "")
			}
			if c.namedOn == lines.Line() {
				return records.At(lines.Line(), field.Name, errors.New("the object has this name twice. Keep one"))
			}
			c.namedOn, cells[c.index] = lines.Line(), c.seeField(lines.Line(), field)
		}
		if err := f.write(ctx, lines.Line(), cells); err != nil {
			return err
		}
	}
}

func (f *file) write(ctx context.Context, line int64, cells []string) error {
	if f.out == nil || f.staged < len(f.columns) {
		if err := f.restartCopy(ctx); err != nil {
			return err
		}
	}
	if err := f.out.Row(1 + len(cells)); err != nil {
		return err
	}
	f.lastLine = line
	f.out.Int8(line)
	for _, cell := range cells {
		f.out.Text(cell)
	}
	for _, key := range f.target.Key {
		if c := f.byName[key]; c == nil || cells[c.index] == "" {
			return records.At(line, key, errors.New("the key has no value, so the row cannot be matched. Fill it in, or check --key"))
		}
	}
	return nil
}

// restartCopy makes room for new columns, which JSON Lines can bring on any line.
func (f *file) restartCopy(ctx context.Context) error {
	if err := f.endCopy(nil); err != nil {
		return err
	}
	if err := f.growStage(ctx); err != nil {
		return err
	}
	f.out = f.Copy(ctx)
	return nil
}

func (f *file) growStage(ctx context.Context) error {
	added := f.columns[f.staged:]
	if f.staged = len(f.columns); len(added) == 0 {
		return nil
	}
	_, err := f.Tx.Exec(ctx, db.RenderPG(growStageSQL, added))
	return err
}

func (f *file) endCopy(cause error) error {
	if f.out == nil {
		return cause
	}
	out := f.out
	f.out, f.replaced = nil, f.replaced+out.Replaced
	return out.End(cause)
}

// settleColumns drops the columns with neither a name nor a value, which spreadsheets leave behind.
func (f *file) settleColumns() error {
	f.columns = slices.DeleteFunc(f.columns, func(c *column) bool { return c.written == "" && c.values+c.markers == 0 })
	if len(f.columns) == 0 {
		return errors.New("no line has a field, so there is nothing to load. Check what wrote the file")
	}
	for _, c := range f.columns {
		if c.renamed != "" {
			f.Note("column %d %s, and is loaded as %s", c.index+1, c.renamed, records.Show(c.Name))
		}
	}
	return nil
}
