// Package pace waits between two looks at something that gives no word of a change.
package pace

import (
	"context"
	"time"
)

const firstPause = 5 * time.Millisecond

// Sleep returns ctx's error, at once, if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Until calls done until it is true or fails, or ctx ends. The pauses start short, and double up to longest.
func Until(ctx context.Context, longest time.Duration, done func() (bool, error)) error {
	for pause := min(firstPause, longest); ; pause = min(2*pause, longest) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
	}
}
