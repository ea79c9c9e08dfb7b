package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func ownFlags(cmd *cobra.Command) []string {
	names := []string{}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// The reference has a section for each command, and in it a table row for each flag.
func TestReferenceListsExactlyTheCommandsAndTheirFlags(t *testing.T) {
	want := map[string][]string{"Global flags": ownFlags(root), "completion": {}}
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			want[cmd.Name()] = ownFlags(cmd)
		}
	}
	page, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string][]string{}
	for _, section := range strings.Split(string(page), "\n## ")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		listed[title] = []string{}
		for _, row := range regexp.MustCompile("(?m)^\\| `--([a-z-]+)").FindAllStringSubmatch(body, -1) {
			listed[title] = append(listed[title], row[1])
		}
	}
	if diff := cmp.Diff(want, listed, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("docs/commands.md (-program +listed):\n%s", diff)
	}
}
