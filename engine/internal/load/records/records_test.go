package records

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// readAll returns a file's rows, or its error, as one line.
func readAll(r io.Reader) string {
	text, err := Peek(r)
	var rows []string
	switch {
	case err != nil:
	case text.IsJSON():
		for lines := text.JSONLines(); err == nil; {
			var fields []Field
			if fields, err = lines.Next(); err == nil {
				rows = append(rows, fmt.Sprint(fields))
			}
		}
	default:
		var c *CSV
		if c, err = text.CSV(nil); err == nil {
			for cells := c.Header; err == nil; cells, err = c.Next() {
				rows = append(rows, strings.Join(cells, "|"))
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return err.Error()
	}
	return strings.Join(rows, " / ")
}

func TestCSVReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "id,name,docks\n1,\"Pier, 40\",12\n2,Broadway,7\n"
	for name, text := range map[string]string{
		"clean":               clean,
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"semicolons":          "id;name;docks\n1;Pier, 40;12\n2;Broadway;7\n",
		"tabs":                "id\tname\tdocks\n1\tPier, 40\t12\n2\tBroadway\t7\n",
		"Excel's first line":  "sep=;\nid;name;docks\n1;Pier, 40;12\n2;Broadway;7\n",
		"spaces after commas": "id, name, docks\n1, \"Pier, 40\", 12\n2, Broadway, 7\n",
		"a title":             "Stations\n" + clean,
		"a padded title":      "Stations,,\nExported,2024-01-01,\n,,\n" + clean,
		"blank rows":          "\n" + strings.ReplaceAll(clean, "\n", "\n\n,,\n  \n"),
		"a repeated header":   strings.Replace(clean, "\n2", "\nid,name,docks\n2", 1),
		"a trailing comma":    strings.Replace(clean, "12", "12,", 1),
	} {
		if got := readAll(strings.NewReader(text)); got != "id|name|docks / 1|Pier, 40|12 / 2|Broadway|7" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTitleIsToldFromAHeaderThatLooksLikeOne(t *testing.T) {
	for text, want := range map[string]string{
		",name\nx,ann\ny,bob\n":                "|name / x|ann / y|bob",
		"Report\nname;2019;2020\nann;1;2\n":    "name|2019|2020 / ann|1|2",
		"March, 2024\n\nname,city\nann,Rome\n": "name|city / ann|Rome",
		"Docks\n\nid\n1\n2\n":                  "id / 1 / 2",
		"name,city\n\nann,Rome\nbob,Oslo\n":    "name|city / ann|Rome / bob|Oslo",
		"name,age\n\nann,NA\nbob,7\n":          "name|age / ann|NA / bob|7",
	} {
		if got := readAll(strings.NewReader(text)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestWhatCannotBeReadIsRefusedWithItsPlace(t *testing.T) {
	for want, text := range map[string]string{
		"the file is empty":                         " \n",
		`line 1: the header begins with "1"`:        "1,a\n2,b\n",
		`line 6, column "#3": the row has 3 fields`: "Title\n\na,b\n1,\"x\ny\"\n2,x,y\n3,z\n",
		`line 3, column "b": the row has 1 field`:   "a,b\n1,2\n3\n4,5\n",
		`line 2, column "b": a quote`:               "a,b\n1,\"x\n2,y\n",
		"line 1: there are more than 1590 columns":  strings.Repeat("a,", MaxColumns) + "a\n",
		"line 1: this is not a JSON object":         "// exported\n{\"a\":1}\n",
		"`jq -c '.[]'` does from an array":          `[{"a":1}]`,
		"line 2, column 8: invalid character":       "{}\n{\"a\":1,}\n",
		`column "a": the value is nested more than`: `{"a":` + strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1) + "}",
	} {
		if got := readAll(strings.NewReader(text)); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return copy(p, strings.Repeat("x", len(p))), nil
}

func TestEndlessLineIsRefusedAtTheLimit(t *testing.T) {
	for _, start := range []string{"a,b\n1,", "{}\n{\"a\":\""} {
		rest := new(endless)
		got := readAll(io.MultiReader(strings.NewReader(start), rest))
		if !strings.Contains(got, "line 2: the row is longer than the limit") || rest.read > maxLine+2*headSize {
			t.Errorf("%q: read %d bytes: %.200s", start, rest.read, got)
		}
	}
}
