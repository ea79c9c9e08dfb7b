package main

import "github.com/spf13/cobra"

func runConsole(*cobra.Command, []string) error {
	return usagef("the console needs a terminal. Use `citibike-tui run` to run the pipeline without one")
}
