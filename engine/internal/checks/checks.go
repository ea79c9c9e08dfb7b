// Package checks is the Checks screen and `doctor`: what the pipeline needs of its servers, and the
// remedy for each thing that is missing. It only reads.
package checks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const timeout = 20 * time.Second

// Subject is the deployment to check.
type Subject struct {
	Servers *db.Servers
	Status  status.Status
	// Built is false until the pipeline's tables exist.
	Built bool
	// Wanted lists the tables that the mirror should carry, and Copies those that it does.
	Wanted func(context.Context) ([]mirror.Wanted, error)
	Copies func(context.Context) ([]mirror.Table, error)
	// OutOfStep describes each foreign table that differs from its twin.
	OutOfStep func(context.Context) ([]string, error)
	// QueryLogin names the role that typed queries run as, and says whether they need screening.
	QueryLogin func(context.Context) (user string, screened bool, err error)

	facts func() (postgresFacts, error)
}

// The servers that a check asks.
const (
	onPostgres   = "postgres"
	onClickHouse = "clickhouse"
)

type check struct {
	id, title string
	needs     []string
	run       func(*Subject, context.Context) (finding, error)
}

var all = []check{
	{"postgres_version", "Postgres version", nil, (*Subject).postgresVersion},
	{"clickhouse_version", "ClickHouse version", nil, (*Subject).clickHouseVersion},
	{"postgis", "PostGIS", []string{onPostgres}, fromFacts(postGIS)},
	{"wal_level", "wal_level", []string{onPostgres}, fromFacts(walLevel)},
	{"free_slots", "Free replication slots", []string{onPostgres}, fromFacts(freeSlots)},
	{"slot_wal_cap", "Cap on slot WAL", []string{onPostgres}, fromFacts(slotCap)},
	{"postgres_privileges", "Postgres privileges", []string{onPostgres}, (*Subject).postgresPrivileges},
	{"clickhouse_privileges", "ClickHouse privileges", []string{onClickHouse}, (*Subject).clickHousePrivileges},
	{"query_login", "Login for queries", []string{onPostgres}, (*Subject).queryLogin},
	{"routes", "Routes", []string{onPostgres}, (*Subject).routes},
	{"replica_identity", "Replica identities", []string{onPostgres}, (*Subject).replicaIdentities},
	{"publication", "Published tables are mirrored", []string{onPostgres, onClickHouse}, (*Subject).publication},
	{"foreign_tables", "Foreign tables are in step", []string{onPostgres, onClickHouse}, (*Subject).foreignTables},
	{"reach", "Postgres reaches ClickHouse", []string{onPostgres, onClickHouse}, (*Subject).reach},
	{"feed", "Feed freshness", []string{onClickHouse}, (*Subject).freshness},
	{"clock_skew", "Clock skew", []string{onPostgres, onClickHouse}, (*Subject).clockSkew},
	{"collation", "Collation", []string{onPostgres}, fromFacts(collation)},
	{"pg_clickhouse", "pg_clickhouse version", []string{onPostgres}, fromFacts(pgClickHouse)},
}

// Run runs every check. One that fails to run costs only its own line.
func Run(ctx context.Context, s Subject) []status.Check {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	s.facts = sync.OnceValues(func() (postgresFacts, error) { return readFacts(ctx, s.Servers) })
	results := make([]status.Check, len(all))
	var running sync.WaitGroup
	for i, c := range all {
		running.Go(func() {
			f := s.find(ctx, c)
			results[i] = status.Check{ID: c.id, Title: c.title, Outcome: f.outcome, Detail: f.detail, Remedy: f.remedy}
		})
	}
	running.Wait()
	return results
}

func (s *Subject) find(ctx context.Context, c check) finding {
	for _, name := range c.needs {
		if !s.server(name).Up {
			return skip(name + " does not answer")
		}
	}
	f, err := c.run(s, ctx)
	switch {
	case err == nil:
		return f
	case errors.Is(err, context.DeadlineExceeded):
		return warn("no answer in time", "Run the checks again when the servers are less busy.")
	default:
		return warn("could not be checked: "+s.Servers.Redact(err.Error()), "Mend the other lines first: a missing privilege is the usual cause.")
	}
}

func (s *Subject) server(name string) status.Server {
	for _, server := range s.Status.Servers {
		if server.Name == name {
			return server
		}
	}
	return status.Server{}
}

func (s *Subject) route(name string) status.Route {
	for _, route := range s.Status.Routes {
		if route.Name == name {
			return route
		}
	}
	return status.Route{}
}

// builds is true where the engine creates and writes things, and does not only watch.
func (s *Subject) builds() bool { return !s.Status.Store.Adopted && !s.Status.Store.ReadOnly }

type finding struct {
	outcome        status.Outcome
	detail, remedy string
}

func pass(detail string) finding         { return finding{status.Pass, detail, ""} }
func skip(detail string) finding         { return finding{status.Skip, detail, ""} }
func warn(detail, remedy string) finding { return finding{status.Warn, detail, remedy} }
func fail(detail, remedy string) finding { return finding{status.Fail, detail, remedy} }

// few lists the first items of what may be many.
func few(items []string) string {
	const shown = 6
	if len(items) > shown {
		return fmt.Sprintf("%s; and %d more", strings.Join(items[:shown], "; "), len(items)-shown)
	}
	return strings.Join(items, "; ")
}
