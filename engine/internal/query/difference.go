package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// tolerances are relative. The engines add floats up in different orders, and pg_clickhouse
// computes an average of integers as a float.
var tolerances = map[string]float64{"float4": 1e-5, "float8": 1e-9, "numeric": 1e-12}

// difference describes the first row that only one answer has, and is empty if there is none.
// The order of rows does not count.
func difference(local, remote status.Result) string {
	if len(local.Columns) != len(remote.Columns) {
		return fmt.Sprintf("Postgres gave %d columns, and ClickHouse %d.", len(local.Columns), len(remote.Columns))
	}
	if len(local.Rows) != len(remote.Rows) {
		return fmt.Sprintf("Postgres gave %d rows, and ClickHouse %d.", len(local.Rows), len(remote.Rows))
	}
	// Exact columns sort first, so that noise in a fraction cannot pair the wrong rows.
	order := make([]int, len(local.Columns))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(tolerances[local.Columns[a].Type], tolerances[local.Columns[b].Type])
	})
	compareRows := func(a, b []*string) int {
		for _, i := range order {
			if c := compareValues(a[i], b[i], local.Columns[i].Type); c != 0 {
				return c
			}
		}
		return 0
	}
	ours, theirs := slices.SortedFunc(slices.Values(local.Rows), compareRows), slices.SortedFunc(slices.Values(remote.Rows), compareRows)
	for i := range ours {
		if compareRows(ours[i], theirs[i]) != 0 {
			return fmt.Sprintf("Postgres has %s where ClickHouse has %s.", showRow(ours[i]), showRow(theirs[i]))
		}
	}
	return ""
}

func compareValues(a, b *string, typeName string) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	tolerance, inexact := tolerances[typeName]
	if !inexact || *a == *b {
		return strings.Compare(*a, *b)
	}
	x, _ := strconv.ParseFloat(*a, 64) // Postgres's spellings all parse, and an overflow gives infinity
	y, _ := strconv.ParseFloat(*b, 64)
	if typeName == "numeric" && whole(*a) != "" && whole(*b) != "" {
		return cmp.Or(cmp.Compare(x, y), strings.Compare(whole(*a), whole(*b)))
	}
	if gap := math.Abs(x - y); !math.IsInf(gap, 0) && gap <= tolerance*max(math.Abs(x), math.Abs(y)) {
		return 0
	}
	return cmp.Compare(x, y)
}

// whole gives the digits of a number with no fraction, such as a sum of integers, which must be exact.
func whole(number string) string {
	digits, fraction, _ := strings.Cut(number, ".")
	if strings.Trim(fraction, "0") != "" {
		return ""
	}
	return digits
}

func showRow(row []*string) string {
	values := make([]string, len(row))
	for i, value := range row {
		if values[i] = "NULL"; value != nil {
			values[i] = *value
		}
	}
	return fmt.Sprintf("(%.200s)", strings.Join(values, ", "))
}
