package plan

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestPlansRecordedFromPGClickHouseGetTheirVerdicts(t *testing.T) {
	dir := testbed.SharedData(t, "..", "plans")
	for name, want := range map[string]struct {
		crossed    int64
		statements int
		cause, fix string
	}{
		"aggregate":                      {crossed: 8, statements: 1},
		"filter-only":                    {crossed: 5, statements: 1},
		"two-joins":                      {crossed: 10, statements: 1},
		"local-only":                     {},
		"two-remote-scans":               {2, 2, "aggregated again", ""},
		"local-twin":                     {1_200_000, 1, "ny_citibike.stations is local, so the join ran in Postgres", "without its schema"},
		"subquery-aggregate-stays-local": {1_200_000, 1, "the aggregate count(*) by station_status.station_key", "GROUP BY"},
		"volatile-filter":                {1_200_000, 1, "random()", "immutable"},
	} {
		t.Run(name, func(t *testing.T) {
			var recorded struct {
				Verdict status.Verdict
				Explain json.RawMessage
			}
			data, err := os.ReadFile(filepath.Join(dir, name+".json"))
			testbed.Must(t, err)
			testbed.Must(t, json.Unmarshal(data, &recorded))
			root, err := Parse(recorded.Explain)
			testbed.Must(t, err)

			got := Judge(root, nil)
			if got.Verdict != recorded.Verdict || !says(got.Cause, want.cause) || !says(got.Fix, want.fix) {
				t.Errorf("got %+v, want %s with %+v", got, recorded.Verdict, want)
			}
			testbed.Must(t, testbed.Equal(root.Crossed(), want.crossed))
			testbed.Must(t, testbed.Equal(len(root.RemoteStatements()), want.statements))
			testbed.Must(t, testbed.Equal(root.CrossesOnlyTheAnswer(), recorded.Verdict == status.Pushed))
			testbed.Must(t, testbed.Equal(root.Reads("sim_trips"), strings.HasPrefix(name, "two-")))
		})
	}
}

// says wants an empty text for an empty phrase.
func says(text, phrase string) bool {
	return strings.Contains(text, phrase) && (text == "") == (phrase == "")
}

func TestRowsCrossAgainForEachLoopOfAScan(t *testing.T) {
	root := &Node{Type: "Nested Loop", Children: []*Node{
		{Type: "Foreign Scan", Schema: "elsewhere", Relation: "t", RemoteSQL: "SELECT k FROM t", Rows: 4, Loops: 1},
		{Type: "Foreign Scan", Schema: "ny_citibike_ch", Relation: "stations", RemoteSQL: "SELECT 1", Rows: 2, Removed: 0.5, Loops: 4},
	}}
	testbed.Must(t, testbed.Equal(root.Crossed(), 10))
}

func TestTreeMarksWhatClickHouseDoes(t *testing.T) {
	root := &Node{Type: "Hash Join", JoinType: "Left", HashCond: "(a = b)", Children: []*Node{
		{Type: "Foreign Scan", Relations: "Aggregate on (sim_trips)", RemoteSQL: "SELECT 1"},
		{Type: "Hash", Children: []*Node{{Type: "Seq Scan", Schema: "ny_citibike", Relation: "stations", Alias: "s", Filter: "(x > 1)"}}},
	}}
	want := []string{
		"Hash Join (left)",
		"│ On: (a = b)",
		"├─ Foreign Scan: Aggregate on (sim_trips) [ClickHouse]",
		"│    Remote SQL: SELECT 1",
		"└─ Hash",
		"   └─ Seq Scan on ny_citibike.stations s",
		"        Filter: (x > 1)",
	}
	if diff := cmp.Diff(want, root.Tree()); diff != "" {
		t.Error(diff)
	}
}
