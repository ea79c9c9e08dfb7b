package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

func init() {
	var asJSON, check bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Print what the console's panes show",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withEngine(cmd, engine.Attach, func(e *engine.Engine) (err error) {
				s := e.Status(cmd.Context())
				if asJSON {
					err = printJSON(cmd.OutOrStdout(), s)
				} else {
					err = printStatus(cmd.OutOrStdout(), s)
				}
				if err == nil && check && len(s.Warnings) > 0 {
					return fmt.Errorf("not healthy: %s", s.Warnings[0].Message)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 when there is a warning")
	root.AddCommand(cmd)
}
