package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

func init() {
	var timeout time.Duration
	route := &cobra.Command{
		Use:   "route start|stop NAME...",
		Short: "Start or stop routes of a running instance",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("say `route start NAME...` or `route stop NAME...`")
		},
	}
	route.PersistentFlags().DurationVar(&timeout, "timeout", time.Minute, "fail when the change has not taken effect within `DURATION`")
	verb := func(name, short string, change func(*engine.Engine, context.Context, ...string) error) *cobra.Command {
		return &cobra.Command{
			Use:       name + " NAME...",
			Short:     short,
			Long:      short + ". The routes are " + strings.Join(engine.Routes(), ", ") + ".",
			Args:      cobra.MatchAll(cobra.MinimumNArgs(1), knownRoutes),
			ValidArgs: engine.Routes(),
			RunE: func(cmd *cobra.Command, names []string) error {
				return withEngine(cmd, engine.Attach, func(e *engine.Engine) error {
					ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
					defer cancel()
					return change(e, ctx, names...)
				})
			},
		}
	}
	route.AddCommand(
		verb("start", "Start routes, and wait until they run", (*engine.Engine).Start),
		verb("stop", "Stop routes, and wait until they have stopped", (*engine.Engine).Stop),
	)
	root.AddCommand(route)
}

func knownRoutes(_ *cobra.Command, names []string) error {
	for _, name := range names {
		if !slices.Contains(engine.Routes(), strings.ToLower(name)) {
			return usagef("unknown route %q. The routes are %s", name, strings.Join(engine.Routes(), ", "))
		}
	}
	return nil
}
