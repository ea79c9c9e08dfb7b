package disk

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	landingCutoffSQL = db.PG("disk/retention.sql#landing_cutoff")
	oldDaysSQL       = db.CH("disk/retention.sql#old_days")
	dropDaySQL       = db.CH("disk/retention.sql#drop_day")
	hasOldSQL        = db.CH("disk/retention.sql#has_old")
	deleteOldSQL     = db.CH("disk/retention.sql#delete_old")
)

// TrimLanding drops the landing rows that are more than age behind the high-water mark. A TTL would
// not do, since it would also drop what a stopped sync has yet to copy.
func TrimLanding(ctx context.Context, s *db.Servers, age time.Duration) error {
	var cutoff int64
	if err := s.PG.QueryRow(ctx, landingCutoffSQL, age).Scan(&cutoff); errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil || cutoff <= 0 {
		return err
	}
	var days []string
	if err := s.CH.QueryRow(ctx, oldDaysSQL, db.CHNumber("cutoff", cutoff)).Scan(&days); err != nil {
		return err
	}
	for _, day := range days {
		if err := s.CH.Exec(ctx, db.RenderCH(dropDaySQL, day)); err != nil {
			return err
		}
	}
	// What is left of the old rows is part of one day, and only that day is written again.
	var old uint8
	if err := s.CH.QueryRow(ctx, hasOldSQL, db.CHNumber("cutoff", cutoff)).Scan(&old); err != nil || old == 0 {
		return err
	}
	return s.CH.Exec(ctx, db.RenderCH(deleteOldSQL, cutoff))
}
