package materialized

import (
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
)

func TestCopyIsTrustedOnlyIfItEndedAndItsSlotHasEveryChangeSince(t *testing.T) {
	began, slot := time.Unix(1, 0), &drivers.Slot{Name: "s"}
	for name, c := range map[string]struct {
		side       postgresSide
		epoch, gap string
	}{
		"copying":                      {postgresSide{}, "first", ""},
		"restarted while copying":      {postgresSide{live: slot}, "second", "restarted"},
		"marked for an earlier copy":   {postgresSide{live: slot, mark: mark{Began: time.Unix(0, 0)}}, "second", "restarted"},
		"restarted after its copy":     {postgresSide{live: slot, mark: mark{Began: began}}, "second", ""},
		"paused":                       {postgresSide{paused: slot, mark: mark{Began: began}}, "first", ""},
		"without a slot":               {postgresSide{mark: mark{Began: began}}, "first", "dropped"},
		"paused until its WAL is gone": {postgresSide{paused: &drivers.Slot{Lost: true}, mark: mark{Began: began}}, "first", "invalidated"},
	} {
		s := sight{postgresSide: c.side, exists: true, plan: plan{Began: began, Epoch: "first"}, epoch: c.epoch}
		if gap := s.gap(); !strings.Contains(gap, c.gap) || (gap == "") != (c.gap == "") {
			t.Errorf("%s: got %q, want %q", name, gap, c.gap)
		}
	}
}
