//go:build soak

package mirror_test

import (
	"slices"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestSoakBothSidesEndEqualAfter200Faults(t *testing.T) {
	s := newStorm(t, false)
	// Comparing on the way keeps a later TRUNCATE or resync from hiding a loss.
	for some := range slices.Chunk(s.draw(200), 10) {
		testbed.Must(t, s.endure(some))
	}
	s.verifies()
}
