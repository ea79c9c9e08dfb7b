package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// maxPadding keeps one long value from widening every row. That value is still printed whole.
const maxPadding = 60

// printTable aligns by width on the screen, with numbers to the right.
func printTable(w io.Writer, result status.Result) error {
	lines, widths := make([][]string, 2+len(result.Rows)), make([]int, len(result.Columns))
	add := func(line, column int, text string) {
		lines[line], widths[column] = append(lines[line], text), max(widths[column], min(lipgloss.Width(text), maxPadding))
	}
	for i, column := range result.Columns {
		add(0, i, cell(&column.Name))
		for n, row := range result.Rows {
			add(2+n, i, cell(row[i]))
		}
		add(1, i, strings.Repeat("-", widths[i]))
	}
	out := bufio.NewWriter(w)
	for _, line := range lines {
		for i, text := range line {
			if padding := strings.Repeat(" ", max(widths[i]-lipgloss.Width(text), 0)); result.Columns[i].Numeric {
				line[i] = padding + text
			} else if i < len(line)-1 {
				line[i] = text + padding
			}
		}
		fmt.Fprintln(out, strings.Join(line, "  "))
	}
	return out.Flush()
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)

func cell(value *string) string {
	if value == nil {
		return "NULL"
	}
	return printable(lineBreaks.Replace(*value))
}

// report says on standard error how the answer came about. JSON holds all that itself, so there it
// repeats only what must not be missed.
func (q *queryCommand) report(r status.Result) {
	var lines []string
	if q.format != "json" {
		lines = append(lines, verdictLine(r))
		for _, part := range [][2]string{{"cause", r.Cause}, {"fix", r.Fix}} {
			if part[1] != "" {
				lines = append(lines, part[0]+": "+part[1])
			}
		}
		for _, text := range r.RemoteSQL {
			lines = append(lines, "ClickHouse got: "+text)
		}
		if lines = append(lines, r.Notes...); r.Simulated {
			lines = append(lines, "These trips are simulated.")
		}
	}
	if r.Truncated {
		lines = append(lines, fmt.Sprintf("The answer was cut off after %s. Raise --max-rows; without it and --compare, csv and json give every row.", count(r.RowCount, "row")))
	}
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, printable(line))
	}
}

func verdictLine(r status.Result) string {
	line := fmt.Sprintf("%s: %s in %s", r.Verdict, count(r.RowCount, "row"), shortDuration(r.Elapsed))
	if r.Verdict != status.Local && r.RowsCrossed != nil {
		line += fmt.Sprintf(", %s crossed via %s", count(*r.RowsCrossed, "row"), r.Transport)
	}
	return line + " (search_path = " + r.SearchPath + ")"
}

func shortDuration(d time.Duration) time.Duration { return d.Round(100 * time.Microsecond) }

// pointAt adds the faulty line to a query's error, with a caret under the position.
func pointAt(sql string, err error) error {
	bad, ok := errors.AsType[*engine.QueryError](err)
	text := []rune(sql)
	if !ok || bad.Position < 1 || bad.Position > len(text)+1 {
		return err
	}
	const context = 60 // characters on each side
	before := strings.Split(string(text[:bad.Position-1]), "\n")
	left := []rune(before[len(before)-1])
	left = left[max(len(left)-context, 0):]
	right, _, _ := strings.Cut(string(text[bad.Position-1:]), "\n")
	lead := fmt.Sprintf("line %d: %s", len(before), printable(strings.ReplaceAll(string(left), "\t", " ")))
	return fmt.Errorf("%w\n%s%.*s\n%s^", err, lead, context, strings.TrimRight(right, "\r"), strings.Repeat(" ", lipgloss.Width(lead)))
}
