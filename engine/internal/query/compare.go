package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// compareRounds is how often a comparison starts over because the data changed beneath it.
const compareRounds = 3

// Compare runs a query on both paths. The local run comes first, and catchUp then waits until the
// mirror has all that it saw; catchUp's error says why the mirror is behind. If the answers still
// differ, another local run tells whether the data has moved on meanwhile.
func (r *Runner) Compare(ctx context.Context, req Request, catchUp func(context.Context) error) (both status.BothPaths, err error) {
	local, remote := req, req
	local.Remote, remote.Remote = false, true
	if both.Local, err = r.Run(ctx, local); err != nil {
		return both, err
	}
	for round := 1; ; round++ {
		behind := catchUp(ctx)
		if both.Remote, err = r.Run(ctx, remote); err != nil {
			return both, err
		}
		if agree(&both, behind); both.Agreement != status.Differ {
			return both, nil
		}
		before := both.Local
		if both.Local, err = r.Run(ctx, local); err != nil {
			return both, err
		}
		if agree(&both, nil); both.Agreement != status.Differ || difference(before, both.Local) == "" {
			return both, nil
		}
		if round == compareRounds {
			both.Agreement = status.Lagging
			both.Detail = "The answer changes from run to run, in Postgres too. Compare over a period that has ended."
			return both, nil
		}
	}
}

// agree fills in all that follows from the two results.
func agree(both *status.BothPaths, behind error) {
	both.Speedup = both.Local.Elapsed.Seconds() / max(both.Remote.Elapsed.Seconds(), 1e-9)
	if both.Remote.Verdict == status.Local {
		both.Agreement, both.Detail = status.Inconclusive, "Both runs were in Postgres alone."
		return
	}
	if both.Remote.Truncated || both.Local.Truncated {
		both.Agreement, both.Detail = status.Inconclusive, "An answer was cut off. Aggregate it, or raise the row limit."
		return
	}
	switch found := difference(both.Local, both.Remote); {
	case found == "":
		both.Agreement, both.Detail = status.Match, "The answers match."
	case behind != nil:
		both.Agreement, both.Detail = status.Lagging, fmt.Sprintf("The answers differ, but %v. %s", behind, found)
	default:
		both.Agreement, both.Detail = status.Differ, "The answers differ. "+found
		if slices.ContainsFunc(both.Local.Plan, func(line string) bool { return strings.HasSuffix(line, "Limit") }) {
			both.Detail += " A LIMIT may keep any of the rows that its ORDER BY leaves tied."
		}
	}
}
