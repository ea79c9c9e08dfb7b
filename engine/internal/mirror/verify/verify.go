// Package verify compares a Postgres table with its copy in ClickHouse.
//
// Rows fall into buckets by a hash of their key, and each bucket has a count
// and a checksum on each side. Where buckets differ, a second pass compares
// their rows one by one, to name the keys. ClickHouse computes every hash, that
// of the Postgres rows too, so no type needs a second definition of equality.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	bucketsSQL = db.CH("mirror/verify.sql#buckets")
	rowsSQL    = db.CH("mirror/verify.sql#rows")
)

const (
	buckets = 4096
	// suspectRows bounds the second pass's memory.
	suspectRows = 400_000
)

type bucket struct{ rows, sum uint64 }

type tally [sides][buckets]bucket

// compare reads both sides of a table: Postgres as the snapshot sees it, and ClickHouse as it is now.
func compare(ctx context.Context, client *sink.Client, snapshot *source.Snapshot, t mirror.Table) (status.Comparison, error) {
	result := status.Comparison{Table: t.Name, Key: t.Key}
	seen, err := snapshot.Reread(ctx, t.Table)
	if err != nil {
		return result, err
	}
	if drift := source.Follow(t.Table, seen); !t.Foreign && (drift.Rebuild != "" || len(drift.Added) > 0) {
		result.Problem = "the copy has yet to follow a change: " + cmp.Or(drift.Rebuild, "a column was added")
		return result, nil
	}
	c := &comparison{client: client, snapshot: snapshot, table: t, seen: seen, fields: compared(t)}
	sums, err := c.tally(ctx)
	if err != nil {
		return result, fmt.Errorf("compare %s: %w", t.Table, err)
	}
	for i := range buckets {
		result.PostgresRows += int64(sums[postgres][i].rows)
		result.ClickHouseRows += int64(sums[clickHouse][i].rows)
	}
	suspects, more := sums.suspects()
	if len(suspects) == 0 {
		return result, nil
	}
	keys, err := c.differing(ctx, suspects)
	if err != nil {
		return result, fmt.Errorf("compare %s: %w", t.Table, err)
	}
	result.Problem = "rows differ"
	if result.Differing, result.MoreDiffer = int64(len(keys)), more; len(keys) > 0 {
		result.FirstKey, result.LastKey = slices.MinFunc(keys, compareKeys), slices.MaxFunc(keys, compareKeys)
	}
	return result, nil
}

func (c *comparison) tally(ctx context.Context) (*tally, error) {
	sums := new(tally)
	var mu sync.Mutex
	return sums, c.bothSides(ctx, bucketsSQL, nil, func(side side) ch.Query {
		var number proto.ColUInt16
		var rows, sum proto.ColUInt64
		return ch.Query{
			Result: proto.Results{{Data: &number}, {Data: &rows}, {Data: &sum}},
			OnResult: func(context.Context, proto.Block) error {
				mu.Lock()
				defer mu.Unlock()
				for i, n := range number {
					sums[side][n].rows += rows[i]
					sums[side][n].sum += sum[i]
				}
				return nil
			},
		}
	})
}

// suspects lists as many differing buckets as the second pass can hold, and says whether there are more.
func (t *tally) suspects() (numbers []string, more bool) {
	var rows uint64
	for i := range buckets {
		if t[postgres][i] == t[clickHouse][i] {
			continue
		}
		if rows > suspectRows {
			return numbers, true
		}
		numbers, rows = append(numbers, strconv.Itoa(i)), rows+t[postgres][i].rows+t[clickHouse][i].rows
	}
	return numbers, false
}

// differing returns the keys, within the suspect buckets, whose rows are not the same on both sides.
func (c *comparison) differing(ctx context.Context, suspects []string) ([][]string, error) {
	const separator = "\x00"
	found := map[string][sides]bucket{}
	var mu sync.Mutex
	err := c.bothSides(ctx, rowsSQL, suspects, func(side side) ch.Query {
		key := new(proto.ColStr).Array()
		var hash proto.ColUInt64
		return ch.Query{
			Result: proto.Results{{Data: key}, {Data: &hash}},
			OnResult: func(context.Context, proto.Block) error {
				mu.Lock()
				defer mu.Unlock()
				for i, h := range hash {
					joined := strings.Join(key.Row(i), separator)
					both := found[joined]
					both[side] = bucket{both[side].rows + 1, both[side].sum + h}
					found[joined] = both
				}
				return nil
			},
		}
	})
	var keys [][]string
	for key, both := range found {
		if both[postgres] != both[clickHouse] {
			keys = append(keys, strings.Split(key, separator))
		}
	}
	return keys, err
}

// compareKeys orders numbers by value, and anything else by its text.
func compareKeys(a, b []string) int {
	return slices.CompareFunc(a, b, func(a, b string) int {
		x, xIsNumber := new(big.Float).SetPrec(256).SetString(a)
		y, yIsNumber := new(big.Float).SetPrec(256).SetString(b)
		if xIsNumber && yIsNumber {
			return x.Cmp(y)
		}
		return strings.Compare(a, b)
	})
}
