package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

func init() {
	var yes bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Get the embedded servers' programs, and print where they are",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := loadConfig()
			if err != nil {
				return err
			}
			options := commandOptions(config, engine.Borrow)
			if yes {
				options.Confirm = func(string) bool { return true }
			}
			paths, err := engine.Install(cmd.Context(), config, options)
			for _, path := range paths {
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "install system packages without asking")
	root.AddCommand(cmd)
}
