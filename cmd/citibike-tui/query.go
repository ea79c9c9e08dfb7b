package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// maxStdinBytes is above the engine's own limit, which then gives the error.
const maxStdinBytes = 2 << 20

type queryCommand struct {
	engine.Query
	compare        bool
	format, preset string
}

func init() {
	var q queryCommand
	query := &cobra.Command{
		Use:   "query [--local] [--compare] [--format table|csv|json] SQL",
		Short: "Run a read-only query, and say where it ran",
		Long: `Run one read-only statement, through route 5 unless --local is given. With - as SQL, read it from
standard input. The rows go to standard output; the verdict and what ClickHouse was sent go to standard error,
or into the JSON.`,
		Example: `  citibike-tui query 'SELECT count(*) FROM station_status'
  citibike-tui query --compare --preset busiest-routes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := q.settle(args); err != nil {
				return err
			}
			err := withEngine(cmd, engine.Borrow, func(e *engine.Engine) error { return q.run(cmd.Context(), e) })
			return pointAt(q.SQL, err)
		},
	}
	flags := query.Flags()
	flags.BoolVar(&q.Local, "local", false, "use Postgres's own tables")
	flags.BoolVar(&q.compare, "compare", false, "run on both paths, and fail if the answers differ")
	flags.StringVar(&q.format, "format", "table", "`FORMAT`: table, csv or json")
	flags.IntVar(&q.MaxRows, "max-rows", 0, "cut the answer off after `N` rows (default: all for csv and json, else query.max_rows)")
	flags.StringVar(&q.preset, "preset", "", "run the ready-made query `NAME` in place of SQL")
	query.MarkFlagsMutuallyExclusive("local", "compare")
	for flag, choices := range map[string][]string{"format": queryFormats, "preset": presetNames()} {
		cobra.CheckErr(query.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	query.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.Contains(err.Error(), "\n") {
			return errors.New("a query that starts with a -- comment looks like a flag. Put -- before it, or give it on standard input with -")
		}
		return err
	})
	root.AddCommand(query)
}

var queryFormats = []string{"table", "csv", "json"}

func presetNames() (names []string) {
	for _, preset := range engine.Presets() {
		names = append(names, preset.Name)
	}
	return names
}

// settle checks the command line before any server is started for it.
func (q *queryCommand) settle(args []string) error {
	if q.format = strings.ToLower(q.format); !slices.Contains(queryFormats, q.format) {
		return usagef("--format is %q. Use table, csv or json", q.format)
	}
	switch {
	case q.MaxRows < 0:
		return usagef("--max-rows is %d. Give 1 or more", q.MaxRows)
	case (q.preset == "") == (len(args) == 0):
		return usagef("give one query in quotes, or --preset NAME")
	case q.preset != "":
		i := slices.Index(presetNames(), strings.ToLower(q.preset))
		if i < 0 {
			return usagef("there is no preset %q. The presets are %s", q.preset, strings.Join(presetNames(), ", "))
		}
		q.SQL = engine.Presets()[i].SQL
	case args[0] == "-":
		text, err := io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), maxStdinBytes))
		if err != nil {
			return fmt.Errorf("read the query: %w", err)
		}
		q.SQL = string(text)
	default:
		q.SQL = args[0]
	}
	if strings.TrimSpace(q.SQL) == "" {
		return usagef("the query is empty. Give one such as 'SELECT count(*) FROM stations'")
	}
	return nil
}

func (q *queryCommand) run(ctx context.Context, e *engine.Engine) (err error) {
	var out io.Writer = os.Stdout
	if isTerminal(os.Stdout) {
		safe := transform.NewWriter(out, runes.Map(printableRune))
		defer func() { err = errors.Join(err, safe.Close()) }()
		out = safe
	}
	if q.format != "table" && !q.compare {
		result, err := e.QueryTo(ctx, q.Query, out, q.format)
		if err == nil {
			q.report(result)
		}
		return err
	}
	both, err := q.hold(ctx, e)
	if err != nil {
		return err
	}
	if q.format == "table" {
		err = printTable(out, both.Remote)
	} else {
		err = engine.WriteBothPaths(out, both, q.format)
	}
	q.report(both.Remote)
	if !q.compare || err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "compare: %s locally, %s by route 5: %.1f times as fast\n", shortDuration(both.Local.Elapsed), shortDuration(both.Remote.Elapsed), both.Speedup)
	if both.Agreement == status.Differ {
		return errors.New(both.Detail)
	}
	fmt.Fprintln(os.Stderr, printable(both.Detail))
	return nil
}

// hold runs the query into memory. Without --compare, only Remote is filled, whatever the path.
func (q *queryCommand) hold(ctx context.Context, e *engine.Engine) (both status.BothPaths, err error) {
	if q.compare {
		both, err = e.Compare(ctx, q.Query)
	} else {
		both.Remote, err = e.Query(ctx, q.Query)
	}
	if err != nil {
		return both, err
	}
	if rows, err := e.RowsCrossed(ctx, both.Remote); err == nil {
		both.Remote.RowsCrossed = &rows
	} else {
		both.Remote.Notes = append(both.Remote.Notes, "The rows crossed could not be measured: "+err.Error())
	}
	return both, nil
}
