package cron

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var runsSQL = db.PG("cron/jobs.sql#runs")

// ProbeSQL lists the statements behind [Job.Probe].
var ProbeSQL = []string{jobSQL, runsSQL}

// Probe describes the job and its latest runs. It only reads.
func (j Job) Probe(ctx context.Context) (status.Job, error) {
	e, err := j.find(ctx)
	job := status.Job{Name: j.Name, Schedule: e.schedule, Active: e.active}
	if err != nil || e.id == 0 {
		return job, err
	}
	var began *time.Time
	var seconds *float64
	var failed bool
	var message string
	every := period(e.schedule)
	rows, _ := j.Servers.PG.Query(ctx, runsSQL, e.id)
	_, err = pgx.ForEachRow(rows, []any{&began, &seconds, &failed, &message}, func() error {
		job.Runs++
		if latest := job.Runs == 1; latest && began != nil && seconds != nil {
			job.LastRun, job.Seconds = began.UTC(), *seconds
		}
		if failed {
			if job.Failures++; job.Runs == 1 {
				job.Error, _, _ = strings.Cut(message, "\n")
			}
		}
		if every > 0 && seconds != nil && *seconds > every.Seconds() {
			job.Overruns++
		}
		return nil
	})
	return job, err
}

// Observe implements control.Switch. No restart makes pg_cron forget a job, so the epoch is constant.
func (j Job) Observe(ctx context.Context) (control.Observed, error) {
	job, err := j.Probe(ctx)
	seen := control.Observed{State: status.Stopped, Epoch: "pg_cron", LastRun: job.LastRun, Took: time.Duration(job.Seconds * float64(time.Second))}
	switch {
	case job.Schedule == "":
		seen.Detail = "pg_cron has no job " + j.Name
	case !job.Active:
		seen.Detail = "job " + j.Name + " is inactive"
	case job.Error != "":
		seen.State, seen.Error = status.Failing, fmt.Sprintf("job %s: %s. %s", j.Name, strings.TrimRight(job.Error, ". "), remedy(j.Name))
	default:
		seen.State, seen.Detail = status.Running, "run by pg_cron"
	}
	return seen, err
}

func remedy(job string) string {
	if job == Sync {
		return "It reads the foreign tables, so check that route pushdown works; the next run closes the gap"
	}
	return "The next run closes the gap"
}

var (
	everySeconds = regexp.MustCompile(`^(\d+) seconds?$`)
	everyMinutes = regexp.MustCompile(`^\*(?:/(\d+))? \* \* \* \*$`)
)

// period is the time between runs, and 0 for a schedule that has no plain one.
func period(schedule string) time.Duration {
	schedule = strings.ToLower(strings.Join(strings.Fields(schedule), " "))
	for unit, pattern := range map[time.Duration]*regexp.Regexp{time.Second: everySeconds, time.Minute: everyMinutes} {
		if match := pattern.FindStringSubmatch(schedule); match != nil {
			count, _ := strconv.Atoi(match[1])
			return time.Duration(max(count, 1)) * unit
		}
	}
	return 0
}
