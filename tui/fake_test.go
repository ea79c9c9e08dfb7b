package tui

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// fake stands in for the engine where a test is about what is drawn. The
// console meets the real one in engine/e2e.
type fake struct {
	mu sync.Mutex
	// name is used wherever text comes from a feed, a server or a file.
	name string
	// amend changes each status before it is returned.
	amend func(*status.Status)
	// hang makes queries and backfills wait until they are cancelled.
	hang  bool
	err   error
	calls []string
}

func (f *fake) change(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fake) call(parts ...string) (err error) {
	f.change(func() { f.calls, err = append(f.calls, strings.Join(parts, " ")), f.err })
	return err
}

func (f *fake) slowCall(ctx context.Context, parts ...string) error {
	if f.hang {
		<-ctx.Done()
		return ctx.Err()
	}
	return f.call(parts...)
}

func (f *fake) Status(context.Context) status.Status {
	s := healthy(f.name)
	f.change(func() {
		if f.amend != nil {
			f.amend(&s)
		}
	})
	return s
}

func (f *fake) Start(_ context.Context, routes ...string) error {
	return f.call("start", strings.Join(routes, ","))
}

func (f *fake) Stop(_ context.Context, routes ...string) error {
	return f.call("stop", strings.Join(routes, ","))
}

func (f *fake) Resync(_ context.Context, tables ...string) error {
	return f.call("resync", fmt.Sprint(tables))
}

func (f *fake) RunNow(_ context.Context, route string) error  { return f.call("run", route) }
func (f *fake) MergeStations(context.Context) error           { return f.call("merge") }
func (f *fake) DropSlot(_ context.Context, name string) error { return f.call("drop", name) }
func (f *fake) Remember(string) error                         { return nil }
func (f *fake) History() ([]string, error)                    { return []string{"select 'older'", "select 'newer'"}, nil }

func (f *fake) StallDemoFeed(_ context.Context, on bool) error {
	return f.call("stall", fmt.Sprint(on))
}

func (f *fake) StrandDemoSlot(_ context.Context, on bool) error {
	return f.call("strand", fmt.Sprint(on))
}

func (f *fake) RewriteDemoStations(_ context.Context, on bool) error {
	return f.call("rewrite", fmt.Sprint(on))
}

func (f *fake) Backfill(ctx context.Context, days int, _ func(status.Backfill)) (status.Backfill, error) {
	return status.Backfill{Days: days, Done: days}, f.slowCall(ctx, "backfill", fmt.Sprint(days))
}

func (f *fake) Teardown(_ context.Context, options engine.TeardownOptions) error {
	return f.call(fmt.Sprintf("teardown %+v", options))
}

func (f *fake) TeardownStep(_ context.Context, id string, _ engine.TeardownOptions) error {
	return f.call("step", id)
}

func (f *fake) Relations(context.Context) ([]status.Relation, error) {
	return []status.Relation{{Name: "station_status", Columns: []string{"polled_at"}}, {Name: "stations", Columns: []string{f.name}}}, nil
}

func (f *fake) RowsCrossed(context.Context, status.Result) (int64, error) { return 156426, nil }

func (f *fake) Compare(ctx context.Context, q engine.Query) (status.BothPaths, error) {
	remote, err := f.Query(ctx, q)
	local := remote
	local.Elapsed *= 33
	return status.BothPaths{Remote: remote, Local: local, Speedup: 33, Agreement: status.Match}, err
}

func (f *fake) Query(ctx context.Context, q engine.Query) (status.Result, error) {
	r := status.Result{
		Columns: []status.Column{{Name: "hour", Numeric: true}, {Name: "bikes", Numeric: true}, {Name: "busiest"}},
		Elapsed: 14 * time.Millisecond, Verdict: status.Pushed, Transport: "bridge", RowsCrossed: new(int64(24)), Ran: q.SQL,
		RemoteSQL: []string{"SELECT toHour(polled_at), round(avg(num_bikes_available), 1) FROM ny_citibike.station_status FINAL GROUP BY 1 -- " + f.name},
		Plan:      []string{"Sort", "  ->  Foreign Scan", "        Relations: " + f.name},
	}
	for hour := range 24 {
		r.Rows = append(r.Rows, []*string{new(fmt.Sprint(hour)), new(fmt.Sprintf("%.1f", 12+6*math.Cos(float64(hour)/4))), []*string{&f.name, nil, new("=1+1")}[hour%3]})
	}
	switch {
	case q.Local:
		r.Verdict, r.RemoteSQL, r.RowsCrossed = status.Local, nil, new(int64(0))
	case strings.Contains(q.SQL, "ny_citibike.stations"):
		r.Verdict, r.RowsCrossed, r.Truncated = status.Dragged, nil, true
		r.Cause, r.Fix = "ny_citibike.stations is local, so the join ran in Postgres.", "Leave the schema off its name."
	case strings.Contains(q.SQL, "nope"):
		return status.Result{}, &engine.QueryError{Message: `column "nope" does not exist`, Hint: f.name, Position: strings.Index(q.SQL, "nope") + 1}
	}
	return r, f.slowCall(ctx, "query", engine.SearchPath(q.Local))
}
