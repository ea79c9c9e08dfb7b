package load_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/load"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/staging"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// bulky takes each file for millions of rows. No file merges until three are staged.
type bulky struct {
	staged, merged atomic.Int64
	three          chan struct{}
}

func (*bulky) Name() string  { return "public.t" }
func (*bulky) Ordered() bool { return true }

func (b *bulky) Stage(_ context.Context, f *staging.File) (staging.Merge, error) {
	f.Rows.Store(3_000_000)
	if b.staged.Add(1) == 3 {
		close(b.three)
	}
	return func(ctx context.Context) error {
		select {
		case <-b.three:
			b.merged.Add(1)
		case <-ctx.Done():
		}
		return ctx.Err()
	}, nil
}

// A copy that the mirror starts waits for open transactions, which would be waiting for the mirror.
func TestLongLoadStagesInParallelAndAwaitsTheMirrorWithNoFileOpen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	testbed.Must(t, os.WriteFile(path, []byte("a\n"), 0o600))
	listing, err := input.List(slices.Repeat([]string{path}, 6))
	testbed.Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	defer cancel()
	target := &bulky{three: make(chan struct{})}
	var seen [][2]int64
	_, err = load.Job{Servers: testbed.Fresh(t).Servers, Target: target, Files: listing.Files, Deliver: func(context.Context) error {
		seen = append(seen, [2]int64{target.staged.Load(), target.merged.Load()})
		return nil
	}}.Run(ctx)
	if want := [][2]int64{{4, 4}, {6, 6}}; err != nil || !slices.Equal(seen, want) {
		t.Errorf("files staged and merged at each wait: %v, want %v; error: %v", seen, want, err)
	}
}
