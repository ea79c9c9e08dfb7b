package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// queryAnswer is the JSON that scripts rely on.
type queryAnswer struct {
	Columns     []string    `json:"columns"`
	Rows        [][]*string `json:"rows"`
	Verdict     string      `json:"verdict"`
	RemoteSQL   []string    `json:"remote_sql"`
	RowsCrossed int         `json:"rows_crossed"`
	ElapsedMS   float64     `json:"elapsed_ms"`
}

func queryJSON(t *testing.T, p *testbed.Program, args ...string) (answer queryAnswer, rows string) {
	t.Helper()
	testbed.Must(t, json.Unmarshal([]byte(p.OK(t, append([]string{"query", "--format", "json"}, args...)...)), &answer))
	text, err := json.Marshal(answer.Rows)
	testbed.Must(t, err)
	return answer, string(text)
}

func TestQueryCommandOnTheEmbeddedDefault(t *testing.T) {
	p := onPublisher(t)
	wantExit(t, p, 2, "query", "give one query")
	wantExit(t, p, 2, "query --format xml x", "table, csv or json")
	wantExit(t, p, 2, "query --preset nope", "counter-example")
	wantExit(t, p, 2, "query --local --compare x")
	if commented := p.Run(t, "query", "-- by hour\nSELECT 1"); commented.Code != 2 || !strings.Contains(commented.Stderr, "Put -- before it") {
		t.Errorf("a leading comment: %+v", commented)
	}

	engine := p.Start(t, "run")
	awaitRoundTrip(t, p)
	p.OK(t, "route", "stop", "feed", "sync")
	statusRows := testbed.PG[int](t, p.Connect(t), "SELECT count(*) FROM ny_citibike.station_status")

	const byHour = "SELECT extract(hour FROM polled_at), count(*), round(avg(num_bikes_available), 1) FROM station_status GROUP BY 1 ORDER BY 1"
	compared := p.Run(t, "query", "--compare", byHour)
	if compared.Code != 0 || !strings.Contains(compared.Stderr, "The answers match") || !strings.HasPrefix(compared.Stdout, "extract  count  round\n") {
		t.Errorf("--compare: %+v", compared)
	}
	local, localRows := queryJSON(t, p, "--local", byHour)
	if local.Verdict != "local" || local.RemoteSQL == nil || len(local.RemoteSQL) != 0 || local.RowsCrossed != 0 {
		t.Errorf("--local: %+v", local)
	}
	wantExit(t, p, 0, "query --preset counter-example", "dragged: ", fmt.Sprint(statusRows, " rows crossed via bridge"), "ny_citibike.stations is local", "fix: ")
	wantExit(t, p, 0, "query --preset trips-by-hour --format csv", "hour_new_york,simulated_trips", "These trips are simulated")
	wantExit(t, p, 1, "query --preset geom-fails-remotely", "line 1: SELECT name, ST_AsText(geom) AS location\n"+strings.Repeat(" ", 31)+"^")

	piped := p.Command("query", "--format", "csv", "-")
	piped.Stdin = strings.NewReader("\ufeffSELECT '=1+1' AS \"a,b\",\r\nNULL AS c;\r\n")
	csv, err := piped.Output()
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(string(csv), "\"a,b\",c\n'=1+1,\n"))

	const escapes = `SELECT E'\x1b[2Jx\u202ey' AS "東京", 7 AS n`
	testbed.Must(t, testbed.Equal(p.OK(t, "query", escapes), "東京     n\n-------  -\n�[2Jx�y  7\n"))
	terminal := testbed.InTerminal(t, p.Command("query", "--format", "csv", escapes), 80, 24)
	terminal.See(`�\[2Jx�y,7`)
	testbed.Must(t, terminal.Wait())

	// With nothing running, the command starts the servers and the bridge for itself.
	engine.Terminate(t)
	pushed, pushedRows := queryJSON(t, p, byHour)
	sent := strings.Join(pushed.RemoteSQL, "")
	if pushed.Verdict != "pushed" || !strings.Contains(sent, "toHour") || !strings.Contains(sent, "GROUP BY") ||
		pushed.RowsCrossed != len(pushed.Rows) || pushed.ElapsedMS <= 0 || fmt.Sprint(pushed.Columns) != "[extract count round]" {
		t.Errorf("got %+v", pushed)
	}
	testbed.Must(t, testbed.Equal(pushedRows, localRows))
	testbed.Must(t, testbed.Equal(len(p.ServerPIDs(t)), 0))
}
