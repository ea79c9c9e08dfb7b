//go:build soak

package e2e

import (
	"testing"
	"time"
)

func TestSoakKillsAtNewMomentsChangeNoTotal(t *testing.T) {
	seed := uint64(time.Now().UnixNano())
	t.Logf("seed %d", seed)
	killWhilePlaying(t, "citibike", 15, seed)
}
