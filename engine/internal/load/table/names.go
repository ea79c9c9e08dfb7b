package table

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
)

// maxName is where Postgres cuts a name, in bytes.
const maxName = 63

// systemColumns are in every table already.
var systemColumns = []string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}

// column is one column of a file. The exported fields are for the SQL templates.
type column struct {
	profile
	// Name is the table's name for it, and Staged the staging table's.
	Name, Staged string
	// Value is the SQL that turns the staged text into the table's type.
	Value string

	index   int
	written string
	// renamed says why Name is more than written in lower case.
	renamed string
	// namedOn is the latest line of JSON that had it.
	namedOn int64
	// stored is the table's column, as the merge leaves it.
	stored stored
}

func lower(written string) string {
	return norm.NFC.String(strings.ToLower(strings.TrimSpace(written)))
}

// fold gives the name under which a file's column is stored.
func fold(written string) string {
	name := lower(written)
	if slices.Contains(systemColumns, name) {
		return name + "_"
	}
	return strings.ToValidUTF8(name[:min(len(name), maxName)], "")
}

func (f *file) addColumn(written string, line int64) (*column, error) {
	c := &column{Name: fold(written), Staged: fmt.Sprint("c", len(f.columns)+1), index: len(f.columns), written: written}
	switch whole := lower(written); {
	case whole == "":
		c.Name, c.renamed = fmt.Sprint("column_", c.index+1), "has no name"
	case len(whole) > maxName:
		c.renamed = "has a longer name than Postgres keeps"
	case whole != c.Name:
		c.renamed = "has a name that Postgres keeps for itself"
	}
	if other := f.byName[c.Name]; other != nil {
		return nil, records.At(line, "", fmt.Errorf("the names %s and %s both become the column %s. Rename one",
			records.Show(other.written), records.Show(written), records.Show(c.Name)))
	}
	if len(f.columns) == records.MaxColumns {
		return nil, records.At(line, written, records.ErrWide)
	}
	f.columns, f.byName[c.Name] = append(f.columns, c), c
	return c, nil
}

func (f *file) findKey() error {
	for _, key := range f.target.Key {
		if f.byName[key] != nil {
			continue
		}
		const most = 20
		var names []string
		for _, c := range f.columns[:min(len(f.columns), most)] {
			names = append(names, records.Show(c.Name))
		}
		return fmt.Errorf("there is no column %s, which --key names. The header begins %s", records.Show(key), strings.Join(names, ", "))
	}
	return nil
}

func (c *column) bad(at sighting, problem string) error {
	return records.At(at.line, c.label(), fmt.Errorf("%s %s", records.Show(at.value), problem))
}

// label is how the file spells the column, if it does.
func (c *column) label() string {
	if c.written == "" {
		return c.Name
	}
	return c.written
}
