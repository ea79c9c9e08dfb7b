package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

func printStatus(out io.Writer, s status.Status) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, route := range s.Routes {
		fmt.Fprintln(w, strings.Join([]string{route.Name, string(route.State), oneLine(cmp.Or(route.Error, route.Unavailable, route.Detail))}, "\t"))
	}
	return w.Flush()
}
