package schema

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/ClickHouse/clickhouse-go/v2"

	chfiles "github.com/citibike-tui/citibike-tui/clickhouse"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	hasVersionsSQL = db.CH("schema/schema.sql#has_versions")
	versionSQL     = db.CH("schema/schema.sql#version")
	recordSQL      = db.CH("schema/schema.sql#record")
)

// migrateClickHouse applies the files that are new. ClickHouse has no transactional DDL, so each
// statement must be safe to repeat. On a cluster they run on the node that the URL names, and no other.
func migrateClickHouse(ctx context.Context, s *db.Servers) error {
	paths, err := fs.Glob(chfiles.Files, "migrations/*.sql")
	if err != nil {
		return err
	}
	version, err := clickHouseVersion(ctx, s)
	if err != nil {
		return err
	}
	if version > len(paths) {
		return tooNew(version, len(paths))
	}
	for i, path := range paths[version:] {
		for _, statement := range db.Statements(db.CH(path)) {
			if err := s.CH.Exec(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		number := clickhouse.Parameters{"version": strconv.Itoa(version + i + 1)}
		if err := s.CH.Exec(clickhouse.Context(ctx, clickhouse.WithParameters(number)), recordSQL); err != nil {
			return err
		}
	}
	return nil
}

func clickHouseVersion(ctx context.Context, s *db.Servers) (int, error) {
	var exists uint8
	if err := s.CH.QueryRow(ctx, hasVersionsSQL).Scan(&exists); err != nil || exists == 0 {
		return 0, err
	}
	var version uint32
	err := s.CH.QueryRow(ctx, versionSQL).Scan(&version)
	return int(version), err
}
