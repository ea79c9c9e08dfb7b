package main

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func init() {
	var days int
	cmd := &cobra.Command{
		Use:   "backfill --days N",
		Short: "Add simulated trips for the days before the feed's first",
		Long: `Add modelled trips to sim_trips for the N days before the feed's first, by ny_citibike.sim_params.
Each day is one transaction, and no day is filled twice: after Ctrl-C, run it again to go on.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if days < 1 {
				return usagef("say how many days to fill, such as --days 7")
			}
			return withEngine(cmd, engine.Borrow, func(e *engine.Engine) error { return backfill(cmd, e, days) })
		},
	}
	cmd.Flags().IntVar(&days, "days", 0, "fill `N` days")
	root.AddCommand(cmd)
}

func backfill(cmd *cobra.Command, e *engine.Engine, days int) error {
	done, err := e.Backfill(cmd.Context(), days, func(p status.Backfill) {
		if p.Done > 0 {
			left := time.Duration(p.SecondsLeft+0.5) * time.Second
			fmt.Fprintf(cmd.ErrOrStderr(), "day %d of %d, %s trips, %s left\n", p.Done, p.Days, humanize.Comma(p.Trips), left)
		}
	})
	if err != nil && done.Done < done.Days {
		return fmt.Errorf("%w\n%d of %d days are filled. Run the same command to go on", err, done.Skipped+done.Done, days)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Added %s simulated trips. Days filled: %d; filled before: %d.\n", humanize.Comma(done.Trips), done.Done, done.Skipped)
	return err
}
