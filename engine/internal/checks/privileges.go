package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	missingPrivilegesSQL = db.PG("checks/postgres.sql#missing_privileges")
	readerGrantsSQL      = db.PG("checks/postgres.sql#reader_grants")
	grantSQL             = db.CH("checks/clickhouse.sql#grant")
)

// What ClickHouse's user needs in order to watch a deployment, and to build and run one.
var (
	watchingGrants = []string{"SELECT ON ny_citibike.*", "SELECT ON system.view_refreshes", "SELECT ON system.parts"}
	buildingGrants = []string{
		"CREATE DATABASE, CREATE TABLE, CREATE VIEW, DROP TABLE, DROP VIEW, ALTER, INSERT, TRUNCATE, OPTIMIZE, SYSTEM VIEWS ON ny_citibike.*",
		"URL, CREATE TEMPORARY TABLE ON *.*", "TABLE ENGINE ON ReplacingMergeTree", "SELECT ON system.clusters",
	}
	clusterGrants       = []string{"REMOTE ON *.*", "TABLE ENGINE ON Distributed"}
	steeringGrants      = []string{"SYSTEM VIEWS ON ny_citibike.*"}
	materializingGrants = []string{"CREATE DATABASE, DROP DATABASE, DROP TABLE, SELECT ON ny_citibike_materialized.*", "POSTGRES ON *.*"}
)

const (
	clickHouseSyntaxError = 62
	materialized          = "materialized_postgresql"
)

// steers is true where the engine stops and starts what someone else built.
func (s *Subject) steers() bool { return s.Status.Store.Adopted && !s.Status.Store.ReadOnly }

func (s *Subject) postgresPrivileges(ctx context.Context) (finding, error) {
	var missing, grants []string
	var what, grant string
	store := s.Status.Store
	rows, _ := s.Servers.PG.Query(ctx, missingPrivilegesSQL, s.builds(), s.builds() && (store.Driver == "builtin" || store.Driver == materialized),
		store.Scheduler == "pg_cron", s.steers())
	_, err := pgx.ForEachRow(rows, []any{&what, &grant}, func() error {
		missing, grants = append(missing, what), append(grants, grant)
		return nil
	})
	return granted(s.Servers.PGConfig().User, missing, grants), err
}

func (s *Subject) clickHousePrivileges(ctx context.Context) (finding, error) {
	user, needed := s.Servers.CHOptions().Auth.Username, watchingGrants
	if s.builds() {
		needed = slices.Concat(buildingGrants, needed)
	}
	if s.builds() && s.Servers.Cluster != "" {
		needed = slices.Concat(needed, clusterGrants)
	}
	if s.builds() && s.Status.Store.Driver == materialized {
		needed = slices.Concat(needed, materializingGrants)
	}
	if s.steers() {
		needed = slices.Concat(needed, steeringGrants)
	}
	var missing, grants []string
	for _, privilege := range needed {
		var has uint8
		err := s.Servers.CH.QueryRow(ctx, db.RenderCH(grantSQL, privilege)).Scan(&has)
		if exception, ok := errors.AsType[*clickhouse.Exception](err); ok && exception.Code == clickHouseSyntaxError {
			return skip("this ClickHouse has no CHECK GRANT; see docs/own-servers.md for what is needed"), nil
		} else if err != nil {
			return finding{}, err
		}
		if has == 0 {
			missing, grants = append(missing, privilege), append(grants, fmt.Sprintf("GRANT %s TO %s", privilege, db.CHIdent(user)))
		}
	}
	return granted(user, missing, grants), nil
}

func (s *Subject) queryLogin(ctx context.Context) (finding, error) {
	if !s.Built {
		return skip("the first start creates it, given CREATEROLE"), nil
	}
	const ownLogin = "Set query.user and query.password to a login that can only read."
	user, screened, err := s.QueryLogin(ctx)
	switch {
	case err != nil:
		return fail(s.Servers.Redact(err.Error()), ownLogin), nil
	case !screened:
		return pass("queries run as " + user), nil
	}
	remedy := ownLogin
	if s.builds() && user == s.Servers.PGConfig().User {
		var grants string
		if err := s.Servers.PG.QueryRow(ctx, readerGrantsSQL).Scan(&grants); err != nil {
			return finding{}, err
		}
		if grants != "" {
			remedy += " Or have the next start create one: " + grants
		}
	}
	return warn("queries run as "+user+", which can do more than read, so only a screen of each statement guards the server", remedy), nil
}

func granted(user string, missing, grants []string) finding {
	if len(missing) == 0 {
		return pass("user " + user + " has what it needs")
	}
	return fail("user "+user+" lacks "+few(missing), "As an administrator, run: "+strings.Join(grants, "; "))
}
