package mirror

import (
	"slices"
	"time"
)

// SetPatience shortens the time after which a stalled server ends the session.
func (m *Mirror) SetPatience(d time.Duration) { m.patience = d }

// ConfirmBeforeInsert breaks the mirror in the way that the fault test must catch.
func (m *Mirror) ConfirmBeforeInsert() {
	m.steps = slices.Clone(delivery)
	slices.Reverse(m.steps)
}
