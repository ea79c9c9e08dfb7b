package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

func init() {
	var all bool
	resync := &cobra.Command{
		Use:   "resync TABLE... | --all",
		Short: "Copy mirrored tables afresh",
		Long:  "Copy mirrored tables afresh. Each is built beside its old copy, which can be read until the two are swapped.",
		RunE: func(cmd *cobra.Command, tables []string) error {
			if all == (len(tables) > 0) {
				return usagef("say `resync TABLE...`, or `resync --all` for every table")
			}
			return withEngine(cmd, engine.Borrow, func(e *engine.Engine) error {
				if err := e.Resync(cmd.Context(), tables...); err != nil {
					return err
				}
				if all {
					tables = []string{"every table"}
				}
				fmt.Fprintln(cmd.OutOrStdout(), "copied", printable(strings.Join(tables, ", ")), "afresh")
				return nil
			})
		},
	}
	resync.Flags().BoolVar(&all, "all", false, "copy every table, and replace the replication slot if it is lost")
	root.AddCommand(resync)
}
