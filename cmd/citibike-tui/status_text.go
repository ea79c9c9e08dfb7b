package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// report writes `status` as titled tables.
type report struct {
	*tabwriter.Writer
	now time.Time
}

func printStatus(out io.Writer, s status.Status) error {
	r := report{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), s.At}
	r.store(s)
	r.title("Routes")
	for _, route := range s.Routes {
		r.row(route.Name, string(route.State), count(route.Rows, "row"), r.ago(route.LastRun), cmp.Or(route.Error, route.Unavailable, route.Detail))
	}
	section(r, "RMV refreshes", s.Feed, r.feed)
	section(r, "High-water mark", s.Marks, r.marks)
	section(r, "Replication slots", s.Slots, r.slots)
	section(r, "Churn in stations", s.Churn, r.churn)
	section(r, "Simulated trips", s.Trips, r.trips)
	section(r, "Mirrored tables", s.Mirror, r.mirror)
	section(r, "Disk", s.Disk, r.disk)
	if len(s.Warnings) > 0 {
		r.title("Warnings")
	}
	for _, warning := range s.Warnings {
		r.row(strings.TrimSuffix(warning.Message, ".") + ". " + warning.Remedy)
	}
	return r.Flush()
}

func section[T any](r report, title string, pane status.Pane[T], print func(T)) {
	if r.title(title); pane.Stale() {
		r.row("unavailable: " + pane.Error)
	} else {
		print(pane.Value)
	}
}

func (r report) title(text string) { fmt.Fprintf(r, "\n%s\n", text) }

func (r report) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = oneLine(cell)
	}
	fmt.Fprintln(r, "  "+strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

func (r report) store(s status.Status) {
	fmt.Fprint(r, "Feed ", oneLine(s.Store.Feed))
	for _, mark := range []struct {
		on   bool
		text string
	}{{s.Store.MadeUp, "the data is made up"}, {s.Store.Adopted, "adopted"}, {s.Store.ReadOnly, "read-only"}, {s.Store.TearingDown, "a teardown has begun"}} {
		if mark.on {
			fmt.Fprint(r, "; ", mark.text)
		}
	}
	fmt.Fprintln(r)
	for _, server := range s.Servers {
		r.row(server.Name, server.Address, cmp.Or(server.Error, server.Version))
	}
}

func (r report) feed(feed status.Feed) {
	for _, view := range feed.Views {
		r.row(view.Name, view.State, r.ago(view.LastSuccess), span(view.Seconds), count(view.Rows, "row"), "next "+r.ago(view.NextRefresh), view.Error)
	}
	if !feed.Newest.IsZero() {
		r.row("feed age " + span(feed.AgeSeconds))
	}
}

func (r report) marks(marks status.Marks) {
	r.row("ClickHouse landing", stamp(marks.Landing), count(marks.LateSnapshots, "late snapshot"))
	r.row("Postgres", stamp(marks.Postgres), span(marks.SyncBacklogSeconds)+" behind, "+count(marks.SyncBacklogRows, "row"))
	r.row("ClickHouse mirror", stamp(marks.Mirror), span(marks.MirrorBacklogSeconds)+" behind")
}

func (r report) slots(slots status.Slots) {
	if len(slots.Slots) == 0 {
		r.row("none")
	}
	for _, slot := range slots.Slots {
		activity, limit := "inactive", "no limit"
		if slot.Active {
			activity = "active"
		}
		if slot.LimitBytes > 0 {
			limit = "limit " + size(slot.LimitBytes)
		}
		r.row(slot.Name, activity, slot.WALStatus, "retained "+size(slot.RetainedBytes), "unconfirmed "+size(slot.UnconfirmedBytes), limit)
	}
}

func (r report) churn(churn status.Churn) {
	r.row(fmt.Sprintf("ClickHouse: %s of %s, in %s", count(churn.Versions, "version"), count(churn.Stations, "station"), count(churn.Parts, "part")))
	r.row(fmt.Sprintf("Postgres: %s, %s, %s in the last hour", count(churn.Updates, "update"), count(churn.DeadTuples, "dead tuple"), count(churn.LastHour, "rewrite")))
	for _, station := range churn.MostChanged {
		r.row("most changed", station.Name, count(station.Versions, "version"))
	}
}

func (r report) trips(trips status.Trips) {
	r.row("observed up to " + stamp(trips.Mark))
	if b := trips.Backfill; b != nil {
		r.row(fmt.Sprintf("backfill: %d of %d days, %s left", b.Done, b.Days, span(b.SecondsLeft)))
	}
	for _, job := range trips.Jobs {
		r.row(job.Name, cmp.Or(job.Schedule, "not scheduled"), r.ago(job.LastRun), fmt.Sprintf("%d runs, %d failures, %d overruns", job.Runs, job.Failures, job.Overruns), job.Error)
	}
}

func (r report) mirror(mirror status.Mirror) {
	for _, table := range mirror.Tables {
		state := table.State
		if state == status.TableCopying {
			state += fmt.Sprintf(" %.0f%%", 100*table.Copied)
		}
		r.row(table.Name, state, count(table.Rows, "row version"), cmp.Or(table.Error, table.Note))
	}
	if mirror.LagSeconds > 0 { // only the builtin driver measures it
		r.row("commit to visible " + span(mirror.LagSeconds))
	}
}

func (r report) disk(disk status.Disk) {
	for _, table := range disk.Tables {
		var growth, compression string
		if table.BytesPerDay > 0 {
			growth = "+" + size(int64(table.BytesPerDay)) + " a day"
		}
		if table.Compression > 0 {
			compression = fmt.Sprintf("compressed %.1fx", table.Compression)
		}
		r.row(table.Engine, table.Name, size(table.Bytes), growth, compression)
	}
	if disk.DaysUntilFull != nil {
		r.row(fmt.Sprintf("%s free, full in %.1f days", size(disk.FreeBytes), *disk.DaysUntilFull))
	} else if disk.FreeBytes > 0 {
		r.row(size(disk.FreeBytes) + " free")
	}
}

func (r report) ago(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return humanize.RelTime(t, r.now, "ago", "from now")
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return "nothing yet"
	}
	return t.UTC().Format(time.DateTime + " MST")
}

func span(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func count(n int64, thing string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), thing, "")
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
