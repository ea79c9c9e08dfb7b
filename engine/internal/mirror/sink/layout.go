package sink

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

// Layout is how the user wants one table stored. The zero value leaves every choice to the mirror.
type Layout struct {
	PartitionBy string            `json:",omitempty"`
	OrderBy     []string          `json:",omitempty"`
	Codecs      map[string]string `json:",omitempty"`
}

// Settings are parsed, and not passed on as SQL, so that what they depend on is known. Only codecs that lose nothing are.
var (
	dateFunctions = []string{"toYear", "toYYYYMM", "toYYYYMMDD", "toDate", "toMonday", "toStartOfMonth", "toStartOfQuarter"}
	intFunctions  = []string{"intDiv", "modulo"}
	codecs        = []string{"NONE", "LZ4", "LZ4HC", "ZSTD", "Delta", "DoubleDelta", "Gorilla", "FPC", "GCD", "T64"}

	partitionPattern = regexp.MustCompile(`(?i)^\s*(?:(` + strings.Join(dateFunctions, "|") + `)\(\s*([^(),]+?)\s*\)` +
		`|(` + strings.Join(intFunctions, "|") + `)\(\s*([^(),]+?)\s*(,\s*[1-9]\d*)\s*\)|([^(),]+?))\s*$`)
	codec        = `\s*(?:` + strings.Join(codecs, "|") + `)(?:\(\d+\))?\s*`
	codecPattern = regexp.MustCompile(`(?i)^` + codec + `(?:,` + codec + `)*$`)
	wordPattern  = regexp.MustCompile(`\w+`)
)

// respell writes each function and codec in the letter case that ClickHouse insists on.
func respell(text string) string {
	return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
		for _, known := range slices.Concat(dateFunctions, intFunctions, codecs) {
			if strings.EqualFold(known, word) {
				return known
			}
		}
		return word
	})
}

// Validate checks what can be checked without the table.
func (l Layout) Validate() error {
	if l.PartitionBy != "" && !partitionPattern.MatchString(l.PartitionBy) {
		return fmt.Errorf("partition_by %q is not understood. Write a key column, intDiv(column, N), modulo(column, N), "+
			"or one of %s around a key column", l.PartitionBy, strings.Join(dateFunctions, ", "))
	}
	for column, listed := range l.Codecs {
		if !codecPattern.MatchString(listed) {
			return fmt.Errorf("the codecs %q of column %s are not understood. List some of %s, as in \"Delta, ZSTD(3)\"",
				listed, column, strings.Join(codecs, ", "))
		}
	}
	return nil
}

// Check refuses a layout under which two versions of a row would not meet, or two rows would.
func (l Layout) Check(t *source.Table) error {
	key := strings.Join(t.Key, ", ")
	if len(l.OrderBy) > 0 && !slices.Equal(slices.Sorted(slices.Values(l.OrderBy)), slices.Sorted(slices.Values(t.Key))) {
		return fmt.Errorf("order_by of %s would break deduplication, since ClickHouse tells rows apart by their order columns. "+
			"List exactly the key's columns (%s), in any order", t, key)
	}
	if column, _ := l.partition(); column != "" && !slices.Contains(t.Key, column) {
		return fmt.Errorf("partition_by of %s would break deduplication, since a change of %s would leave the old row in another partition. "+
			"Partition by a column of the key (%s)", t, column, key)
	}
	for column := range l.Codecs {
		if !slices.ContainsFunc(t.Columns, func(c source.Column) bool { return c.Name == column }) {
			return fmt.Errorf("%s has no column %s to set codecs for. Mend or remove that setting", t, column)
		}
	}
	return nil
}

// Equal reports whether both give the same table.
func (l Layout) Equal(other Layout) bool {
	return l.PartitionBy == other.PartitionBy && slices.Equal(l.OrderBy, other.OrderBy) && maps.Equal(l.Codecs, other.Codecs)
}

func (l Layout) partition() (column, expression string) {
	parts := partitionPattern.FindStringSubmatch(l.PartitionBy)
	if parts == nil {
		return "", ""
	}
	column = strings.Trim(parts[2]+parts[4]+parts[6], "`\"")
	return column, respell(parts[1]+parts[3]) + "(" + db.CHIdent(column) + parts[5] + ")"
}

// column is one line of a CREATE TABLE.
type column struct{ Name, Type, Codec string }

func (c *Copy) order() []string {
	if len(c.Layout.OrderBy) > 0 {
		return c.Layout.OrderBy
	}
	return c.Source.Key
}

// Fields are the columns as this copy holds them.
func (c *Copy) Fields() []convert.Field {
	fields := c.Source.Fields()
	for i, f := range fields {
		fields[i].Repetitive = slices.Contains(c.Sample.Repetitive, f.Name)
	}
	return fields
}

func (c *Copy) columns() []column {
	var columns []column
	for _, f := range c.Fields() {
		columns = append(columns, c.column(f))
		if f.Type.HasNullFlag() {
			columns = append(columns, column{convert.NullFlag(f.Name), "Bool", "ZSTD(1)"})
		}
	}
	return columns
}

func (c *Copy) column(f convert.Field) column {
	out := column{Name: f.Name, Type: f.Type.ClickHouse(), Codec: respell(c.Layout.Codecs[f.Name])}
	if f.Repetitive {
		out.Type = "LowCardinality(" + out.Type + ")"
	}
	if out.Codec == "" {
		out.Codec = defaultCodec(f.Type, f.Name == c.order()[0])
	}
	return out
}

// defaultCodec takes differences where neighbours tend to be close, and strips
// the unused high bits of other integers.
func defaultCodec(t convert.Type, sorted bool) string {
	if t.Array {
		return "ZSTD(1)"
	}
	switch t.Kind {
	case convert.Timestamp, convert.Timestamptz, convert.Date:
		return "Delta, ZSTD(1)"
	case convert.Int16, convert.Int32, convert.Int64:
		if sorted {
			return "Delta, ZSTD(1)"
		}
		return "T64, ZSTD(1)"
	}
	return "ZSTD(1)"
}
