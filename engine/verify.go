package engine

import (
	"context"
	"errors"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/verify"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// otherDriverGrace is how long another product's mirror is given to catch up before a comparison.
const otherDriverGrace = time.Minute

// Verify compares each mirrored table on both sides, by count and checksum. The builtin mirror is
// held at the Postgres snapshot meanwhile, whichever process runs it, so writes can go on. A
// difference is not an error: see [status.Verification.Equal].
func (e *Engine) Verify(ctx context.Context) (status.Verification, error) {
	result, err := e.verify(ctx)
	return result, e.db.Explain(err)
}

func (e *Engine) verify(ctx context.Context) (result status.Verification, err error) {
	if result.Caveat, err = e.catchUpMirror(ctx); err != nil {
		return result, err
	}
	var snapshot *source.Snapshot
	if result.Caveat == "" {
		var release func()
		if snapshot, release, err = e.mirror.builtin.Hold(ctx); err != nil {
			return result, err
		}
		defer release()
	} else {
		if snapshot, err = source.PlainSnapshot(ctx, e.db); err != nil {
			return result, err
		}
		defer snapshot.Close()
	}
	wanted, err := e.wantedTables(ctx)
	if err != nil {
		return result, err
	}
	copies, err := e.mirror.driver.Copies(ctx)
	if err != nil {
		return result, err
	}
	result.Tables, err = verify.All(ctx, e.db, snapshot, wanted, copies)
	return result, err
}

// catchUpMirror lets running copies finish, and says why the mirror cannot be held, if it cannot.
func (e *Engine) catchUpMirror(ctx context.Context) (caveat string, err error) {
	switch {
	case e.config.ReadOnly:
		return "with --read-only the mirror cannot be held, so changes on their way count as differences", nil
	case e.mirror.builtin == nil:
		ctx, cancel := context.WithTimeout(ctx, otherDriverGrace)
		defer cancel()
		_ = e.awaitMirror(ctx) // the comparison shows what it has not delivered
		return "the " + e.config.Mirror.Driver + " mirror cannot be held, so changes on their way count as differences", nil
	}
	switch err := e.awaitMirror(ctx); {
	case err == nil, errors.Is(err, mirror.ErrTableStopped):
		return "", nil
	case errors.Is(err, mirror.ErrStopped), errors.Is(err, mirror.ErrNeedsResync):
		return err.Error(), nil
	default:
		return "", err
	}
}
