package query

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// answer makes a result of one type. The text NULL is a NULL.
func answer(typeName string, rows ...string) (result status.Result) {
	for _, row := range rows {
		var values []*string
		result.Columns = nil
		for text := range strings.SplitSeq(row, "|") {
			result.Columns = append(result.Columns, status.Column{Name: "c", Type: typeName})
			if values = append(values, &text); text == "NULL" {
				values[len(values)-1] = nil
			}
		}
		result.Rows = append(result.Rows, values)
	}
	return result
}

func written(t *testing.T, format string, result status.Result) string {
	t.Helper()
	var text strings.Builder
	w, err := NewWriter(&text, format)
	testbed.Must(t, err)
	testbed.Must(t, Write(w, result, nil))
	return text.String()
}

func TestCSVHoldsNoFormulaAndTellsNullFromEmpty(t *testing.T) {
	for row, want := range map[string]string{
		"NULL||é":               `,"",é`,
		`a,b|say "hi"|x;=1`:     `"a,b","say ""hi""","x;=1"`,
		"two\nlines":            "\"two\nlines\"",
		"=1+1|+A1|-A1|@SUM(A1)": "'=1+1,'+A1,'-A1,'@SUM(A1)",
		" =1|\t=1|\r=1|\n=1":    "' =1,\"'\t=1\",\"'\r=1\",\"'\n=1\"",
		"-5|-0.25|-1e-07|-1+1":  "-5,-0.25,-1e-07,'-1+1",
	} {
		result := answer("text", row)
		result.Columns = []status.Column{{Name: "=head"}}
		if got := written(t, "CSV", result); got != "'=head\n"+want+"\n" {
			t.Errorf("%q gave %q, want %q", row, got, want)
		}
	}
}

func TestJSONHasItsFixedMembersWithAnyNumberOfRows(t *testing.T) {
	for want, result := range map[string]status.Result{
		`[]`:                             {},
		`[["<\u001b>",null],["","\"é"]]`: answer("text", "<\x1b>|NULL", `|"é`),
	} {
		result.Verdict, result.Elapsed, result.RowsCrossed = status.Local, 1500*time.Microsecond, new(int64(0))
		var members map[string]json.RawMessage
		testbed.Must(t, json.Unmarshal([]byte(written(t, "json", result)), &members))
		var got []string
		for _, name := range []string{"rows", "verdict", "remote_sql", "rows_crossed", "elapsed_ms"} {
			got = append(got, strings.Join(strings.Fields(string(members[name])), ""))
		}
		if diff := cmp.Diff([]string{want, `"local"`, "[]", "0", "1.5"}, got); diff != "" {
			t.Error(diff)
		}
	}
}
