package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

func get(t *testing.T, s status.Status, path string) (int, string) {
	response := httptest.NewRecorder()
	Handler(t.Context(), func(context.Context) status.Status { return s }).ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response.Code, response.Body.String()
}

func TestEveryKindOfFigureBecomesAMetric(t *testing.T) {
	days := 12.5
	s := status.Status{Routes: []status.Route{{Name: "sync", State: status.Failing, Rows: 7, Recent: []int64{7}}}}
	s.Slots.Value.Slots = []status.Slot{{Name: "a", Active: true, WALStatus: "lost", RetainedBytes: 42}}
	s.Marks.Value.Postgres = time.Unix(1000, 0)
	s.Disk.Value = status.Disk{DaysUntilFull: &days, Tables: []status.TableSize{{Engine: "postgres", Name: "t", Bytes: 9}}}
	s.Churn.Value.MostChanged = []status.Changed{{Name: "Twin\xff", Versions: 3}, {Name: "Twin\xff", Versions: 2}}
	s.Feed = status.Pane[status.Feed]{Value: status.Feed{AgeSeconds: 5}, Error: "down"}
	code, body := get(t, s, "/metrics")
	for _, line := range []string{
		`citibike_route_state{name="sync",state="failing"} 1`, `citibike_route_rows{name="sync"} 7`,
		`citibike_slot_active{name="a"} 1`, `citibike_slot_wal_status{name="a",wal_status="lost"} 1`, `citibike_slot_retained_bytes{name="a"} 42`,
		`citibike_marks_postgres_timestamp_seconds 1000`, `citibike_disk_days_until_full 12.5`,
		`citibike_table_size_bytes{engine="postgres",name="t"} 9`, "citibike_changed_versions{name=\"Twin\uFFFD\"} 3",
		`citibike_pane_stale{pane="feed"} 1`, `citibike_pane_stale{pane="slots"} 0`, `citibike_warnings 0`,
	} {
		if !strings.Contains(body, "\n"+line+"\n") {
			t.Errorf("status %d, and no line %s", code, line)
		}
	}
	for _, absent := range []string{"citibike_feed_age_seconds", "citibike_marks_mirror_timestamp_seconds"} {
		if strings.Contains(body, absent) {
			t.Errorf("%s is not known, but was served", absent)
		}
	}
}

func TestHealthFollowsTheWarnings(t *testing.T) {
	if code, _ := get(t, status.Status{}, "/healthz"); code != http.StatusOK {
		t.Errorf("with no warning: %d", code)
	}
	code, body := get(t, status.Status{Warnings: []status.Warning{{Kind: status.WarnChurn, Message: "too many"}}}, "/healthz")
	if code != http.StatusServiceUnavailable || !strings.Contains(body, "too many") {
		t.Errorf("with a warning: %d %s", code, body)
	}
}
