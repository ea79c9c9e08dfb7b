package engine

import (
	"context"
	"errors"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/cron"
	"github.com/citibike-tui/citibike-tui/engine/internal/disk"
	"github.com/citibike-tui/citibike-tui/engine/internal/factsync"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// RetentionConfig is the [retention] section. Each age is counted back from the newest snapshot in
// Postgres, and zero keeps rows for ever.
type RetentionConfig struct {
	// Landing is for gbfs_status in ClickHouse.
	Landing Duration `toml:"landing"`
	// Facts is for station_status and sim_trips, on both engines.
	Facts Duration `toml:"facts"`
}

func defaultRetentionConfig() RetentionConfig {
	return RetentionConfig{Landing: Duration(72 * time.Hour)}
}

// validate guards against "3m" meant as three months, which would delete nearly everything.
func (c *RetentionConfig) validate() error {
	if c.Facts != 0 && c.Facts < Duration(time.Hour) {
		return invalidf(`retention.facts is %s. Use "1h" or more, such as "90d", or "0s" to keep every row`, c.Facts)
	}
	return nil
}

const (
	sampleEvery = time.Minute
	trimEvery   = 15 * time.Minute
)

// keepRetention runs for as long as this process leads.
func (e *Engine) keepRetention(ctx context.Context) {
	var trimmed, trimmedMark time.Time
	for {
		// The feed's clock counts too: a backlog or a recording brings days of rows in minutes.
		marks, err := factsync.Marks(ctx, e.db, e.mirrored(), false)
		if err == nil && max(time.Since(trimmed), marks.Postgres.Sub(trimmedMark)) >= trimEvery {
			if err = e.trim(ctx); err == nil {
				trimmed, trimmedMark = time.Now().Round(0), marks.Postgres
			}
		}
		if err != nil && ctx.Err() == nil {
			e.log.Warn("old rows were not removed; trying again in a minute", "error", e.db.Explain(err).Error())
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(sampleEvery):
			_ = disk.Sample(ctx, e.db) // the disk pane meets the same failure, and shows it
		}
	}
}

// trim does nothing during a teardown, which must be able to deliver a mirror's last change.
func (e *Engine) trim(ctx context.Context) error {
	if overview, err := e.control.Observe(ctx); err != nil || overview.TearingDown {
		return err
	}
	var errs []error
	if age := e.config.Retention.Landing; age > 0 {
		errs = append(errs, disk.TrimLanding(ctx, e.db, time.Duration(age)))
	}
	if age := e.config.Retention.Facts; age > 0 {
		deleted, err := disk.TrimFacts(ctx, e.db, time.Duration(age))
		if errs = append(errs, err); deleted > 0 {
			e.log.Info("removed old facts", "rows", deleted, "older_than", age.String())
		}
		if e.config.Mirror.Driver == driverBuiltin {
			errs = append(errs, disk.PurgeMirror(ctx, e.db))
		}
	}
	if e.usesCron() {
		errs = append(errs, cron.Prune(ctx, e.db))
	}
	return errors.Join(errs...)
}

func (e *Engine) diskProbe() probe[status.Disk] {
	meter := &disk.Meter{Servers: e.db, Sampled: e.ours(), Dir: e.config.DataDir}
	if e.config.Postgres.URL == "" {
		meter.Embedded = append(meter.Embedded, disk.Postgres)
	}
	if e.config.ClickHouse.URL == "" {
		meter.Embedded = append(meter.Embedded, disk.ClickHouse)
	}
	return probe[status.Disk]{sql: disk.ProbeSQL, read: meter.Probe, every: 10 * time.Second}
}
