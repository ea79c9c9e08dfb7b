package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:       "dsn postgres|clickhouse|clickhouse-http",
		Short:     "Print a server's URL, with the administrator's password",
		Example:   `  psql "$(citibike-tui dsn postgres)"`,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"postgres", "clickhouse", "clickhouse-http"},
		RunE: func(cmd *cobra.Command, args []string) error {
			return withEngine(cmd, engine.Attach, func(e *engine.Engine) error {
				dsn, err := e.DSN(args[0])
				if err == nil {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), dsn)
				}
				return err
			})
		},
	})
}
