package tui

import (
	"context"
	"fmt"
	"time"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func probed[T any](value T) status.Pane[T] {
	return status.Pane[T]{Value: value, At: time.Now(), SQL: []string{"SELECT max(polled_at) FROM ny_citibike.station_status"}}
}

// healthy is a demo store at work, with a snapshot every ten seconds.
func healthy(name string) status.Status {
	now := time.Now()
	newest := now.Truncate(10 * time.Second)
	age := now.Sub(newest).Seconds()
	s := status.Status{
		At:      now,
		Store:   status.Store{Feed: "demo", MadeUp: true, Leader: true, Scheduler: "engine", Driver: "builtin"},
		Servers: []status.Server{{Name: "postgres", Embedded: true, Up: true}, {Name: "clickhouse", Embedded: true, Up: true}},
		Feed: probed(status.Feed{Newest: newest, AgeSeconds: age, Views: []status.View{
			{Name: "gbfs_pull", State: status.ViewOK, LastSuccess: newest, Seconds: 0.011, NextRefresh: newest.Add(10 * time.Second), Rows: 2500},
			{Name: "gbfs_stations_pull", State: status.ViewOK, LastSuccess: newest.Add(-9 * time.Minute), Seconds: 0.015, NextRefresh: now.Add(51 * time.Minute), Rows: 2500},
		}}),
		Marks: probed(status.Marks{Landing: newest, Postgres: newest, Mirror: newest}),
		Slots: probed(status.Slots{WALBytesPerSecond: 20 << 10, Slots: []status.Slot{
			{Name: "ny_citibike_mirror", Ours: true, Active: true, WALStatus: "reserved", RetainedBytes: int64(1+age) << 18, LimitBytes: 8 << 30},
		}}),
		Churn: probed(status.Churn{
			Versions: 2512, Stations: 2500, Parts: 2, Updates: 12, Logged: true, LastHour: 3, PerMinute: []int64{0, 1, 0, 0, 2, 0},
			MostChanged: []status.Changed{{Name: name, Versions: 3}},
		}),
		Trips: probed(status.Trips{}),
		Mirror: probed(status.Mirror{LagSeconds: 0.09, Tables: []status.MirrorTable{
			{Name: "ny_citibike.stations", State: status.TableStreaming, Rows: 2512}, {Name: "public." + name, State: status.TableStreaming, Rows: 156426},
		}}),
		Disk: probed(status.Disk{GrowthSeconds: 3600, FreeBytes: 80 << 30, DaysUntilFull: new(150.0), Tables: []status.TableSize{
			{Engine: "postgres", Name: "station_status", Bytes: 25 << 20, BytesPerDay: 500 << 20},
			{Engine: "clickhouse", Name: name, Bytes: 777 << 10, BytesPerDay: 16 << 20, Compression: 16.5},
		}}),
	}
	for _, route := range engine.Routes()[:4] {
		s.Routes = append(s.Routes, status.Route{Name: route, State: status.Running, Wanted: true, Rows: 2500, LastRun: newest, Recent: []int64{900, 2500, 1700, 2500}})
	}
	s.Routes = append(s.Routes, status.Route{Name: status.RoutePushdown, State: status.Running, Wanted: true, Detail: "via bridge"})
	return s
}

// troubled has something wrong, or under way, in every pane.
func troubled(name string) func(*status.Status) {
	return func(s *status.Status) {
		s.Store.Scheduler, s.Servers[1].Up = "pg_cron", false
		s.Routes[0].State, s.Routes[0].Error = status.Failing, "the feed answered 503: "+name
		s.Routes[2].Detail = "standing aside for a backfill"
		s.Routes[3].State, s.Routes[3].Wanted = status.Stopped, false
		s.Routes[4] = status.Route{Name: status.RoutePushdown, State: status.Stopped, Unavailable: "Postgres cannot reach the bridge. Set pushdown.advertise."}
		s.Feed.At, s.Feed.Error = s.At.Add(-42*time.Second), "ClickHouse does not answer"
		s.Churn = status.Pane[status.Churn]{Error: "permission denied for " + name}
		s.Marks.Value.Mirror, s.Marks.Value.MirrorBacklogSeconds, s.Marks.Value.LateSnapshots = s.At.Add(-1890*time.Second), 1890, 1
		s.Slots.Value.Slots = []status.Slot{{
			Name: "ny_citibike_mirror", Ours: true, InactiveSince: s.At.Add(-31 * time.Minute), WALStatus: "extended",
			RetainedBytes: 380 << 20, UnconfirmedBytes: 379 << 20, BytesPerSecond: 20 << 10, LimitBytes: 8 << 30, SecondsToLimit: 4e5,
		}, {Name: name, WALStatus: "lost"}}
		s.Trips.Value = status.Trips{
			Backfill: &status.Backfill{Days: 7, Done: 3, Trips: 360000, SecondsLeft: 12},
			Jobs:     []status.Job{{Name: "ny_citibike-sync", Schedule: "* * * * *", Active: true, LastRun: s.At, Seconds: 61, Runs: 60, Failures: 2, Overruns: 1, Error: name}},
		}
		s.Loads = probed([]status.Load{{Table: "trip_history", Phase: "staging", File: name, Files: 12, FilesDone: 5, Rows: 9e6, RowsPerSecond: 3e5, Fraction: 0.4, SecondsLeft: 45}})
		s.Mirror.Value.Tables[0].State, s.Mirror.Value.Tables[0].Copied = status.TableCopying, 0.62
		s.Mirror.Value.Tables[1].State, s.Mirror.Value.Tables[1].Error = status.TableStopped, "its key changed"
		s.Warnings = []status.Warning{
			{Kind: status.WarnRetainedWAL, Message: "slot ny_citibike_mirror retains 380 MiB of WAL", Remedy: "Start route mirror."},
			{Kind: status.WarnBacklog, Message: name, Remedy: name},
		}
	}
}

func (f *fake) Stations(context.Context) ([]status.Station, error) {
	stations := []status.Station{{Key: 1000, ID: "x9"}, {Key: 1001, Name: f.name, Located: true, Lat: 40.75, Lon: -73.98, Capacity: new(30), Bikes: new(12), EBikes: new(4), Docks: new(18)}}
	for i := range 600 {
		street, avenue := i/10, i%10
		stations = append(stations, status.Station{
			Key: int64(i + 1), ID: fmt.Sprint(i), Name: fmt.Sprintf("W %d St & %d Ave", street+1, avenue+1), Located: true,
			Lat: float64(40700+2*street-avenue) / 1e3, Lon: float64(-74010+street+4*avenue) / 1e3,
			Capacity: new(22), Bikes: new(i * 7 % 23), EBikes: new(i * 7 % 23 / 2), Docks: new(22 - i*7%23),
		})
	}
	return stations, f.call("stations")
}

func (f *fake) Station(_ context.Context, key int64) status.StationDetail {
	day := status.StationDay{Verdict: status.Pushed, Elapsed: 12 * time.Millisecond}
	for hour := range 24 {
		day.Samples = append(day.Samples, status.Availability{At: time.Now().Add(time.Duration(hour-23) * time.Hour), Bikes: max(hour-8, 8-hour)})
	}
	return status.StationDetail{
		Day:        probed(day),
		Neighbours: probed([]status.Neighbour{{Name: fmt.Sprint("next to ", key), Meters: 140, Bikes: 7}, {Name: f.name, Meters: 1210, Bikes: 1}}),
		Versions: probed([]status.StationVersion{
			{At: time.Now(), Changes: []status.Change{{Column: "capacity", Old: new("20"), New: new("22")}, {Column: "name", New: &f.name}}}, {At: time.Now()},
		}),
	}
}

func (f *fake) Checks(context.Context) []status.Check {
	return []status.Check{
		{Title: "Postgres version", Outcome: status.Pass, Detail: "18.6"},
		{Title: "Cap on slot WAL", Outcome: status.Warn, Detail: f.name, Remedy: "Set max_slot_wal_keep_size."},
		{Title: "pg_clickhouse version", Outcome: status.Skip, Detail: "not installed"},
		{Title: "wal_level", Outcome: status.Fail, Detail: "it is replica", Remedy: "Set wal_level = logical and restart Postgres."},
	}
}

func (f *fake) Checklist(_ context.Context, options engine.TeardownOptions) status.Checklist {
	list := status.Checklist{OtherSlots: []status.Slot{{Name: "debezium", RetainedBytes: 5 << 20}}, Steps: []status.Step{
		{ID: "sync", Stage: 1, Title: "The sync is stopped", State: status.StepDone, LastSeen: time.Now()},
		{ID: "gbfs_pull", Stage: 1, Title: "gbfs_pull is stopped", State: status.StepToDo, Executes: []string{"SYSTEM STOP VIEW ny_citibike.gbfs_pull"}},
		{ID: "delivered", Stage: 2, Title: "The mirror has delivered", State: status.StepUnknown, Skippable: true, Detail: f.name},
		{ID: "slot", Stage: 4, Title: "The slot is gone", State: status.StepToDo, Detail: "retains 38 MiB", Confirm: "drop", Executes: []string{"SELECT pg_drop_replication_slot('ny_citibike_mirror')"}},
		{ID: "services", Stage: 5, Title: "The services are gone", State: status.StepManual, Detail: "Delete them at your provider."},
	}}
	if options.DeleteData {
		list.Steps = append(list.Steps, status.Step{ID: "data", Stage: 5, Title: "The data is deleted", State: status.StepToDo, Confirm: "delete data"})
	}
	return list
}
