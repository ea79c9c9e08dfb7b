package status

import "time"

// Trips is the state of route 3, and of the pg_cron jobs that run it and route 2.
type Trips struct {
	// Mark is the newest snapshot that has been turned into trips.
	Mark time.Time `json:"mark,omitzero"`
	// Backfill is set while one runs, in any process. Ticks stand aside for it.
	Backfill *Backfill `json:"backfill,omitempty"`
	// Jobs is empty unless the scheduler is pg_cron.
	Jobs []Job `json:"jobs,omitempty"`
}

// Backfill is the progress of a backfill of modelled trips.
type Backfill struct {
	// Days is the number of days to fill, and Done how many of them are committed.
	Days int `json:"days"`
	Done int `json:"done"`
	// Skipped counts the days asked for that an earlier backfill had filled.
	Skipped     int     `json:"skipped"`
	Trips       int64   `json:"trips"`
	SecondsLeft float64 `json:"seconds_left"`
}

// Job is one pg_cron job.
type Job struct {
	Name string `json:"name"`
	// Schedule is empty when the job does not exist.
	Schedule string `json:"schedule"`
	Active   bool   `json:"active"`
	// LastRun, Seconds and Error describe the latest run that has ended.
	LastRun time.Time `json:"last_run,omitzero"`
	Seconds float64   `json:"seconds"`
	Error   string    `json:"error,omitempty"`
	// Runs counts the latest runs, at most 60. An overrun is one that outlasted the schedule's period.
	Runs     int `json:"runs"`
	Failures int `json:"failures"`
	Overruns int `json:"overruns"`
}
