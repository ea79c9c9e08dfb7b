package schema

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/tern/v2/migrate"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/sql"
)

var (
	lockSQL          = db.PG("schema/schema.sql#lock")
	controlSchemaSQL = db.PG("schema/schema.sql#control_schema")
)

// migratePostgres leaves conn holding the lock under which ClickHouse is migrated too.
func migratePostgres(ctx context.Context, conn *pgx.Conn) error {
	for _, statement := range []string{lockSQL, controlSchemaSQL} {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	migrator, err := migrate.NewMigrator(ctx, conn, db.ControlSchema+".schema_version")
	if err != nil {
		return err
	}
	files, err := fs.Sub(sql.Files, "migrations")
	if err != nil {
		return err
	}
	if err := migrator.LoadMigrations(files); err != nil {
		return err
	}
	version, err := migrator.GetCurrentVersion(ctx)
	if err != nil {
		return err
	}
	if known := len(migrator.Migrations); int(version) > known {
		return tooNew(int(version), known)
	}
	if err := migrator.Migrate(ctx); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return applyRoutines(ctx, tx) })
}

// applyRoutines runs the files in name order.
func applyRoutines(ctx context.Context, tx pgx.Tx) error {
	paths, err := fs.Glob(sql.Files, "routines/*.sql")
	if err != nil {
		return err
	}
	for _, path := range paths {
		if _, err := tx.Exec(ctx, db.PG(path)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
