package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/tui"
)

func init() { root.RunE = runConsole }

func runConsole(cmd *cobra.Command, _ []string) error {
	config, err := loadConfig()
	if err != nil {
		return err
	}
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return usagef("the console needs a terminal. Use `citibike-tui run` to run the pipeline without one")
	}
	return tui.Run(cmd.Context(), config)
}
