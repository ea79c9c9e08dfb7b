package query

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Writer writes a result as it arrives. End adds what is known only then; both is nil unless the
// result is the remote half of a comparison.
type Writer interface {
	Sink
	End(result status.Result, both *status.BothPaths) error
}

// NewWriter returns the writer for csv or json.
func NewWriter(w io.Writer, format string) (Writer, error) {
	switch strings.ToLower(format) {
	case "csv":
		return csvWriter{bufio.NewWriter(w)}, nil
	case "json":
		return &jsonWriter{out: bufio.NewWriter(w)}, nil
	}
	return nil, fmt.Errorf("%q is not a format. Use csv or json", format)
}

// Write writes a result that is held in memory.
func Write(w Writer, result status.Result, both *status.BothPaths) error {
	if err := w.Begin(result.Columns); err != nil {
		return err
	}
	for _, row := range result.Rows {
		if err := w.Row(row); err != nil {
			return err
		}
	}
	return w.End(result, both)
}

func columnNames(columns []status.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// csvWriter tells NULL from an empty text as COPY does, by quotes, which encoding/csv cannot.
type csvWriter struct{ out *bufio.Writer }

func (w csvWriter) Begin(columns []status.Column) error {
	header := make([]*string, len(columns))
	for i := range columns {
		header[i] = &columns[i].Name
	}
	return w.Row(header)
}

func (w csvWriter) Row(values []*string) error {
	for i, value := range values {
		if i > 0 {
			_ = w.out.WriteByte(',') // a bufio.Writer repeats its first error
		}
		if value != nil {
			_, _ = w.out.WriteString(csvField(*value))
		}
	}
	return w.out.WriteByte('\n')
}

func (w csvWriter) End(status.Result, *status.BothPaths) error { return w.out.Flush() }

var plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// csvField puts an apostrophe before what a spreadsheet would take for a formula.
func csvField(text string) string {
	if start := strings.TrimLeft(text, " \n"); start != "" && strings.IndexByte("=+-@\t\r", start[0]) >= 0 && !plainNumber.MatchString(text) {
		text = "'" + text
	}
	if text == "" || strings.ContainsAny(text, ",;\"\t\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// jsonWriter writes one object, with a row on each line.
type jsonWriter struct {
	out       *bufio.Writer
	scratch   bytes.Buffer
	separator string
}

// summary is the members that follow the rows.
type summary struct {
	Truncated   bool           `json:"truncated"`
	Verdict     status.Verdict `json:"verdict"`
	Cause       string         `json:"cause,omitempty"`
	Fix         string         `json:"fix,omitempty"`
	RemoteSQL   []string       `json:"remote_sql"`
	RowsCrossed *int64         `json:"rows_crossed"`
	ElapsedMS   float64        `json:"elapsed_ms"`
	SearchPath  string         `json:"search_path"`
	Transport   string         `json:"transport,omitempty"`
	Simulated   bool           `json:"simulated"`
	Notes       []string       `json:"notes,omitempty"`
	Compare     *compared      `json:"compare,omitempty"`
}

type compared struct {
	LocalElapsedMS float64          `json:"local_elapsed_ms"`
	Speedup        float64          `json:"speedup"`
	Agreement      status.Agreement `json:"agreement"`
	Detail         string           `json:"detail"`
}

func (w *jsonWriter) Begin(columns []status.Column) error {
	names, err := encode(&w.scratch, columnNames(columns), "")
	if err == nil {
		_, err = fmt.Fprintf(w.out, "{\n  \"columns\": %s,\n  \"rows\": [", names)
	}
	return err
}

func (w *jsonWriter) Row(values []*string) error {
	row, err := encode(&w.scratch, values, "")
	if err == nil {
		_, err = fmt.Fprintf(w.out, "%s\n    %s", w.separator, row)
	}
	w.separator = ","
	return err
}

func (w *jsonWriter) End(r status.Result, both *status.BothPaths) error {
	s := summary{
		Truncated: r.Truncated, Verdict: r.Verdict, Cause: r.Cause, Fix: r.Fix, RemoteSQL: append([]string{}, r.RemoteSQL...),
		RowsCrossed: r.RowsCrossed, ElapsedMS: millis(r.Elapsed), SearchPath: r.SearchPath, Transport: r.Transport,
		Simulated: r.Simulated, Notes: r.Notes,
	}
	if both != nil {
		s.Compare = &compared{millis(both.Local.Elapsed), both.Speedup, both.Agreement, both.Detail}
	}
	members, err := encode(&w.scratch, s, "  ")
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w.out, "\n  ],%s\n", bytes.TrimPrefix(members, []byte("{")))
	return w.out.Flush()
}

// encode's result is good until the next call with the same scratch.
func encode[T any](scratch *bytes.Buffer, value T, indent string) ([]byte, error) {
	scratch.Reset()
	encoder := json.NewEncoder(scratch)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return bytes.TrimSpace(scratch.Bytes()), err
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
