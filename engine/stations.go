package engine

import (
	"context"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/stations"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Stations lists every station, with its availability in the newest snapshot.
func (e *Engine) Stations(ctx context.Context) ([]status.Station, error) {
	all, err := stations.All(ctx, e.db)
	return all, e.db.Explain(err)
}

// Station looks one station up by its key. Its last day comes through route 5, while that runs.
func (e *Engine) Station(ctx context.Context, key int64) (detail status.StationDetail) {
	var all sync.WaitGroup
	var daySQL string
	all.Go(func() {
		detail.Day = paneOf(e, func() (day status.StationDay, err error) {
			if daySQL, err = stations.DaySQL(ctx, e.db, key); err != nil {
				return day, err
			}
			result, err := e.Query(ctx, Query{SQL: daySQL, MaxRows: stations.MaxSamples})
			if err != nil {
				return day, err
			}
			return stations.Day(result)
		})
	})
	detail.Neighbours = paneOf(e, func() ([]status.Neighbour, error) { return stations.Neighbours(ctx, e.db, key) })
	detail.Versions = paneOf(e, func() ([]status.StationVersion, error) { return e.StationVersions(ctx, key) })
	all.Wait()
	detail.Day.SQL, detail.Neighbours.SQL = []string{daySQL}, []string{stations.NeighboursSQL}
	return detail
}

func paneOf[T any](e *Engine, read func() (T, error)) status.Pane[T] {
	value, err := read()
	if err != nil {
		return status.Pane[T]{Error: e.db.Explain(err).Error()}
	}
	return status.Pane[T]{Value: value, At: time.Now().Round(0)}
}
