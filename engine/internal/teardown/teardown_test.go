package teardown

import (
	"errors"
	"net"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestLineNeverClaimsMoreThanWasSeen(t *testing.T) {
	gone, then := &net.OpError{Op: "dial", Err: errors.New("refused")}, time.Unix(1000, 0)
	wasDone, wasToDo := sighting{State: status.StepDone, At: then}, sighting{State: status.StepToDo, At: then}
	skippable, expendable := line{Step: status.Step{Skippable: true}}, line{expendable: true}
	for name, c := range map[string]struct {
		line      line
		now, last sighting
		err       error
		skip      bool
		want      status.StepState
		dated     bool
	}{
		"a thing that came back":           {now: wasToDo, last: wasDone, want: status.StepToDo},
		"done before its server went":      {err: gone, last: wasDone, want: status.StepDone, dated: true},
		"not done before its server went":  {err: gone, last: wasToDo, want: status.StepUnknown, dated: true},
		"never seen":                       {err: gone, want: status.StepUnknown},
		"a probe refused by a live server": {err: errors.New("denied"), last: wasDone, want: status.StepUnknown},
		"delivery, skipped":                {line: skippable, now: wasToDo, skip: true, want: status.StepSkipped},
		"a running view cannot be skipped": {line: expendable, now: wasToDo, skip: true, want: status.StepToDo},
		"a view on a dead server can":      {line: expendable, err: gone, skip: true, want: status.StepSkipped},
		"the slot on a dead server cannot": {err: gone, skip: true, want: status.StepUnknown},
	} {
		if got := judge(c.line, c.now, c.err, c.last, c.skip); got.State != c.want || got.LastSeen.IsZero() == c.dated {
			t.Errorf("%s: got %s, last seen %v", name, got.State, got.LastSeen)
		}
	}
}
