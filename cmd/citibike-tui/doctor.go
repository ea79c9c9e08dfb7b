package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func init() {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the servers, with a remedy for each failure",
		Long:  "Check the servers, with a remedy for each failure. It exits 1 when a check fails, and sets nothing up on your own servers.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withEngine(cmd, engine.Inspect, func(e *engine.Engine) error {
				checks := e.Checks(cmd.Context())
				if !asJSON {
					printChecks(cmd.OutOrStdout(), checks)
				} else if err := printJSON(cmd.OutOrStdout(), checks); err != nil {
					return err
				}
				return failedChecks(checks)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	root.AddCommand(cmd)
}

func printChecks(w io.Writer, checks []status.Check) {
	for _, check := range checks {
		fmt.Fprintf(w, "%-4s  %-30s %s\n", check.Outcome, check.Title, oneLine(check.Detail))
		if check.Remedy != "" {
			fmt.Fprintln(w, "      -> "+oneLine(check.Remedy))
		}
	}
}

func failedChecks(checks []status.Check) error {
	var failed []string
	for _, check := range checks {
		if check.Outcome == status.Fail {
			failed = append(failed, check.Title)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
}
