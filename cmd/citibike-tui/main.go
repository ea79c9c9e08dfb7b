// Command citibike-tui is a terminal console with a Postgres and ClickHouse pipeline inside it.
//
// Each subcommand has its own file, which adds it to root. Data goes to standard output, progress and
// logs to standard error. The exit code is 0 for success, 1 for a failure, and 2 for bad usage or
// configuration.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

var root = &cobra.Command{
	Use:   "citibike-tui",
	Short: "A console for a bike-share pipeline on Postgres and ClickHouse",
	Long: `citibike-tui pulls a bike-share feed into ClickHouse, syncs it to Postgres, mirrors Postgres back
by logical replication, and lets Postgres push its heavy queries down. With no command it opens the console.`,
	Args:              cobra.NoArgs,
	SilenceErrors:     true,
	SilenceUsage:      true,
	PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return acceptUsage(cmd) },
}

// usageAccepted is set once cobra has found nothing wrong with the command line.
var usageAccepted bool

func acceptUsage(cmd *cobra.Command) error {
	err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
	usageAccepted = err == nil
	return err
}

// usageError is a mistake on the command line that cobra cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "citibike-tui:", printable(err.Error()))
	if _, usage := errors.AsType[usageError](err); usage || !usageAccepted {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
		os.Exit(2)
	}
	if errors.Is(err, engine.ErrInvalid) {
		os.Exit(2)
	}
	os.Exit(1)
}
