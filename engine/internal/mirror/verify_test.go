package mirror_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestVerifyNamesTheKeysThatDifferWhileWritesGoOn(t *testing.T) {
	r := running(t, items+wide+"INSERT INTO items SELECT i, '' FROM generate_series(1, 5000) i", "items", "wide")
	r.keepWriting(churnWide)
	r.verifies()

	want := status.Comparison{Table: "items", PostgresRows: 5000, Problem: "rows differ", Key: []string{"id"}}
	for _, c := range []struct {
		tamper, first, last string
		rows                int64
	}{
		{"(900, NULL, 1, 0)", "900", "900", 5000},   // NULL for ''
		{"(1000, '', 1, 1)", "900", "1000", 4999},   // a missing row
		{"(-7, 'extra', 1, 0)", "-7", "1000", 5000}, // the counts agree again
	} {
		r.ExecCH(t, "INSERT INTO ny_citibike.items (id, body, _peerdb_version, _peerdb_is_deleted) SETTINGS async_insert = 0, distributed_foreground_insert = 1 VALUES "+c.tamper)
		want.Differing++
		want.FirstKey, want.LastKey, want.ClickHouseRows = []string{c.first}, []string{c.last}, c.rows
		result := r.verify()
		if diff := cmp.Diff(want, result.Tables[0]); diff != "" || result.Tables[1].Problem != "" {
			t.Fatalf("%s%+v", diff, result.Tables[1])
		}
	}
	testbed.Must(t, r.mirror.Resync(t.Context(), "items"))
	r.wait()
	r.verifies()
}

func TestHoldOutlastsARestartOfTheMirror(t *testing.T) {
	r := running(t, items+"INSERT INTO items VALUES (1, 'before')", "items")
	_, release, err := r.mirror.Hold(t.Context())
	testbed.Must(t, err)
	defer release()
	r.exec("INSERT INTO items VALUES (2, 'after')")
	r.stop()
	control, _ := r.Lead(t, r.mirror.Route())
	testbed.Eventually(t, "the mirror to be held again", func() error {
		route, err := control.State(t.Context(), status.RouteMirror)
		testbed.Must(t, err)
		return testbed.Equal(route.Detail, "held by verify")
	})
	testbed.Must(t, testbed.Equal(len(r.copied("items", "id")), 1))
	release()
	r.same("items", "id", "body")
}
