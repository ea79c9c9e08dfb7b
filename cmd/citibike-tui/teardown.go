package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

type teardownFlags struct {
	engine.TeardownOptions
	yes, json bool
	dropSlots []string
}

func init() {
	var flags teardownFlags
	cmd := &cobra.Command{
		Use:   "teardown",
		Short: "Take the pipeline apart without stranding a slot",
		Long:  "Take the pipeline apart without stranding a slot. Without --yes, this only prints the checklist.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	cmd.Flags().BoolVar(&flags.yes, "yes", false, "run the steps that are left")
	cmd.Flags().BoolVar(&flags.DeleteData, "delete-data", false, "also delete what the embedded servers stored")
	cmd.Flags().BoolVar(&flags.SkipDelivery, "skip-delivery", false, "go on although committed changes have not reached ClickHouse")
	cmd.Flags().StringArrayVar(&flags.dropSlots, "drop-slot", nil, "with --yes, drop the slot `NAME`, which is not the mirror's, and do nothing else")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print the checklist as JSON")
	cmd.MarkFlagsMutuallyExclusive("drop-slot", "delete-data")
	root.AddCommand(cmd)
}

func (f teardownFlags) run(cmd *cobra.Command) error {
	config, err := loadConfig()
	if err != nil {
		return err
	}
	if f.DeleteData && config.Postgres.URL != "" && config.ClickHouse.URL != "" {
		return usagef("--delete-data deletes only what embedded servers stored, and these servers are your own. Drop the ny_citibike schemas and database there yourself")
	}
	options := commandOptions(config, engine.Inspect)
	options.MustExist = true
	e, err := engine.Open(cmd.Context(), config, options)
	if errors.Is(err, engine.ErrNoStore) {
		fmt.Fprintf(cmd.ErrOrStderr(), "Nothing to tear down: %s.\n", err)
		return nil
	} else if err != nil {
		return err
	}
	defer e.Close()
	if f.yes && f.dropSlots == nil {
		err = e.Teardown(cmd.Context(), f.TeardownOptions)
	} else if f.yes {
		for _, name := range f.dropSlots {
			err = errors.Join(err, e.DropSlot(cmd.Context(), name))
		}
	}
	if cmd.Context().Err() != nil {
		return errors.New("the teardown was interrupted. Run it again to go on")
	}
	list := e.Checklist(cmd.Context(), f.TeardownOptions)
	if f.json {
		return errors.Join(err, printJSON(cmd.OutOrStdout(), list))
	}
	printChecklist(cmd.OutOrStdout(), list)
	if _, left := list.Next(); !f.yes && (left || f.dropSlots != nil) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing was changed. Add --yes to go ahead.")
	}
	return err
}

var stepMarks = map[status.StepState]string{
	status.StepDone: "[x]", status.StepSkipped: "[-]", status.StepToDo: "[ ]", status.StepUnknown: "[?]", status.StepManual: "[!]",
}

func printChecklist(w io.Writer, list status.Checklist) {
	for _, step := range list.Steps {
		fmt.Fprintf(w, "%s %d %s: %s", stepMarks[step.State], step.Stage, step.Title, oneLine(step.Detail))
		if !step.LastSeen.IsZero() {
			fmt.Fprintf(w, " (last seen %s)", step.LastSeen.Local().Format(time.DateTime))
		}
		fmt.Fprintln(w)
		if !step.Settled() {
			for _, statement := range step.Executes {
				fmt.Fprintln(w, "        "+oneLine(statement))
			}
		}
	}
	for _, slot := range list.OtherSlots {
		fmt.Fprintf(w, "warning: slot %s is not the mirror's, and retains %s of WAL. It stays unless you name it with --drop-slot.\n",
			oneLine(slot.Name), size(slot.RetainedBytes))
	}
}
