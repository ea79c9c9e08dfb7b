package e2e

import (
	"errors"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestStepsRunInOrderAndStartingRebuildsADeletedStore(t *testing.T) {
	p := onPublisher(t)
	e := openInProcess(t, p, engine.Serve)
	defer e.Close()
	ctx, options := t.Context(), engine.TeardownOptions{DeleteData: true}
	awaitRoundTrip(t, p)
	for _, id := range []string{"mirror", "slot", "services", "data"} {
		if err := e.TeardownStep(ctx, id, options); !errors.Is(err, engine.ErrInvalid) {
			t.Fatalf("step %s out of order: %v", id, err)
		}
	}
	testbed.Eventually(t, "every step", func() error {
		step, left := e.Checklist(ctx, options).Next()
		if left {
			testbed.Must(t, e.TeardownStep(ctx, step.ID, options))
		}
		return testbed.Equal(left, false)
	})
	testbed.Must(t, testbed.Equal(len(p.ServerPIDs(t)), 0))
	for _, route := range e.Status(ctx).Routes {
		testbed.Must(t, testbed.Equal(route.State, status.Stopped))
	}

	testbed.Must(t, e.Start(ctx, engine.Routes()...))
	awaitRoundTrip(t, p)
	p.OK(t, "verify")
}
