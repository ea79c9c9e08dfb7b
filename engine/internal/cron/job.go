// Package cron runs routes 2 and 3 as pg_cron jobs, so that Postgres keeps them going by itself.
//
// A [Job] is a route's switch. In our own deployment, stopping removes the job and starting schedules
// it again, which any role that may use pg_cron can do. In an adopted one, the job is someone else's
// definition, so it is only made active or inactive.
package cron

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// The two jobs.
const (
	Sync  = "ny_citibike-sync"
	Trips = "ny_citibike-simtrips"
)

var (
	availabilitySQL = db.PG("cron/jobs.sql#availability")
	installSQL      = db.PG("cron/jobs.sql#install")
	jobSQL          = db.PG("cron/jobs.sql#job")
	scheduleSQL     = db.PG("cron/jobs.sql#schedule")
	unscheduleSQL   = db.PG("cron/jobs.sql#unschedule")
	setActiveSQL    = db.PG("cron/jobs.sql#set_active")
	pruneSQL        = db.PG("cron/jobs.sql#prune")
	commands        = map[string]string{Sync: db.PG("cron/jobs.sql#sync"), Trips: db.PG("cron/jobs.sql#trips")}
)

// Job is one of the two jobs, whether or not it exists.
type Job struct {
	Servers *db.Servers
	Name    string
	Adopted bool
}

// entry is a row of cron.job. Its id is 0 when there is no such job, or no pg_cron.
type entry struct {
	id                int64
	schedule, command string
	active            bool
}

func (j Job) find(ctx context.Context) (e entry, err error) {
	err = j.Servers.PG.QueryRow(ctx, jobSQL, j.Name).Scan(&e.id, &e.schedule, &e.command, &e.active)
	if errors.Is(err, pgx.ErrNoRows) || db.Classify(err) == db.Missing {
		return entry{}, nil
	}
	return e, err
}

// Unavailable gives the reason and the remedy when pg_cron cannot run jobs here. A server that does
// not answer gets the benefit of the doubt.
func Unavailable(ctx context.Context, s *db.Servers, adopted bool) string {
	var installed bool
	var home, here string
	switch err := s.PG.QueryRow(ctx, availabilitySQL).Scan(&installed, &home, &here); {
	case err != nil || installed || (home == here && !adopted):
		return ""
	case adopted:
		return "this adopted deployment has no pg_cron in database " + here + ". Control its jobs where they are scheduled"
	default:
		return fmt.Sprintf(`pg_cron is not set up for database %s (cron.database_name is %s). Install it, add it to shared_preload_libraries and run CREATE EXTENSION pg_cron there, or set sync.scheduler = "engine"`,
			here, cmp.Or(home, "unset"))
	}
}

// Start implements control.Switch.
func (j Job) Start(ctx context.Context) error {
	e, err := j.find(ctx)
	switch {
	case err != nil || e.active:
		return err
	case j.Adopted && e.id == 0:
		return fmt.Errorf("pg_cron shows this role no job %s, and nothing is created in an adopted deployment. Schedule it there, or connect as its owner", j.Name)
	case j.Adopted:
		return j.exec(ctx, setActiveSQL, e.id, true)
	}
	// Scheduling over a job that someone made inactive would leave it so.
	if err := j.Stop(ctx); err != nil {
		return err
	}
	if err := j.exec(ctx, installSQL); err != nil {
		return err
	}
	return j.exec(ctx, scheduleSQL, j.Name, commands[j.Name])
}

// Stop implements control.Switch. It also succeeds where there is no pg_cron.
func (j Job) Stop(ctx context.Context) error {
	switch e, err := j.find(ctx); {
	case err != nil || e.id == 0 || (j.Adopted && !e.active):
		return err
	case j.Adopted:
		return j.exec(ctx, setActiveSQL, e.id, false)
	default:
		return j.exec(ctx, unscheduleSQL, e.id)
	}
}

// RunNow implements control.Switch. pg_cron cannot be asked for a run, so this session runs the
// job's command, and waits for it.
func (j Job) RunNow(ctx context.Context) error {
	e, err := j.find(ctx)
	if err != nil {
		return err
	}
	if e.id == 0 {
		return fmt.Errorf("pg_cron has no job %s. Start the route first", j.Name)
	}
	return j.exec(ctx, e.command)
}

func (j Job) exec(ctx context.Context, statement string, args ...any) error {
	if _, err := j.Servers.PG.Exec(ctx, statement, args...); err != nil {
		return fmt.Errorf("pg_cron job %s: %w", j.Name, err)
	}
	return nil
}

// Prune deletes the records of our own jobs' old runs.
func Prune(ctx context.Context, s *db.Servers) error {
	_, err := s.PG.Exec(ctx, pruneSQL, []string{commands[Sync], commands[Trips]})
	if db.Classify(err) == db.Missing {
		return nil
	}
	return err
}
