package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

func init() {
	var limit time.Duration
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the pipeline without the console",
		Long: `Run the pipeline without the console, until SIGTERM or Ctrl-C.
A recorded feed is played as fast as it can be, and the command ends once every row has reached ClickHouse.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 0 {
				return usagef("--for is %s. Give a duration above zero", limit)
			}
			return runPipeline(cmd.Context(), limit)
		},
	}
	cmd.Flags().DurationVar(&limit, "for", 0, "stop after `DURATION`, such as 90s or 2h")
	root.AddCommand(cmd)
}

func runPipeline(ctx context.Context, limit time.Duration) error {
	config, err := loadConfig()
	if err != nil {
		return err
	}
	options := commandOptions(config, engine.Serve)
	options.Replay = true
	e, err := engine.Open(ctx, config, options)
	if err != nil {
		return unlessEnded(ctx, err)
	}
	defer e.Close()
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	return unlessEnded(ctx, e.Wait(ctx))
}

// unlessEnded drops the error that a signal or --for caused: those are the usual ways to stop.
func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
