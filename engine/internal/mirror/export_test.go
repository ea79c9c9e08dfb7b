package mirror

import (
	"context"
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

// AfterInsert calls hook between a batch's insert and its confirmation. An error is a crash there.
func (m *Mirror) AfterInsert(hook func() error) {
	m.steps = slices.Insert(slices.Clone(delivery), 1, func(_ *session, _ context.Context, b *batch) error {
		if len(b.parts) == 0 {
			return nil
		}
		return hook()
	})
}
