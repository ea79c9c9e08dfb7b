package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:   "verify",
		Short: "Compare each mirrored table on both engines",
		Long: "Compare each mirrored table on both engines, by count and checksum. The mirror is held at the " +
			"Postgres snapshot meanwhile, so writes can go on. Exit 1 names each table that differs, and its keys.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withEngine(cmd, engine.Borrow, func(e *engine.Engine) error {
				result, err := e.Verify(cmd.Context())
				if err != nil {
					return err
				}
				return reportVerification(cmd.OutOrStdout(), result)
			})
		},
	})
}

func reportVerification(out io.Writer, result status.Verification) error {
	var differing []string
	for _, t := range result.Tables {
		line := fmt.Sprintf("ok       %s: %s rows", t.Table, humanize.Comma(t.PostgresRows))
		if t.Problem != "" {
			line = fmt.Sprintf("DIFFERS  %s: %s", t.Table, difference(t))
			differing = append(differing, t.Table+keyRange(t))
		}
		fmt.Fprintln(out, printable(line))
	}
	if result.Equal() {
		return nil
	}
	advice := "`citibike-tui resync TABLE` copies a table afresh"
	if result.Caveat != "" {
		advice = "Note that " + result.Caveat
	}
	return errors.New("ClickHouse differs from Postgres in " + strings.Join(differing, "; ") + ". " + advice)
}

func difference(t status.Comparison) string {
	if t.Differing == 0 {
		return t.Problem
	}
	count := humanize.Comma(t.Differing)
	if t.MoreDiffer {
		count = "more than " + count
	}
	return fmt.Sprintf("%s: %s%s; %s rows in Postgres, %s in ClickHouse",
		t.Problem, count, keyRange(t), humanize.Comma(t.PostgresRows), humanize.Comma(t.ClickHouseRows))
}

func keyRange(t status.Comparison) string {
	switch {
	case t.Differing == 0:
		return ""
	case slices.Equal(t.FirstKey, t.LastKey):
		return " at " + tuple(t.Key) + " " + tuple(t.FirstKey)
	}
	return " from " + tuple(t.Key) + " " + tuple(t.FirstKey) + " to " + tuple(t.LastKey)
}

func tuple(values []string) string {
	if len(values) == 1 {
		return values[0]
	}
	return "(" + strings.Join(values, ", ") + ")"
}
