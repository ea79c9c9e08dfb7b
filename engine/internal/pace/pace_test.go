package pace

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestUntilSlowsToItsLongestPauseAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 70*time.Millisecond)
		defer cancel()
		var looks []int64
		began := time.Now()
		err := Until(ctx, 15*time.Millisecond, func() (bool, error) {
			looks = append(looks, time.Since(began).Milliseconds())
			return false, nil
		})
		if want := []int64{0, 5, 15, 30, 45, 60}; !errors.Is(err, context.DeadlineExceeded) || !slices.Equal(looks, want) {
			t.Errorf("looked at %v ms and ended with %v, want %v and the deadline", looks, err, want)
		}
	})
}
