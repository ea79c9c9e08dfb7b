package pushdown

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var filterTablesSQL = db.PG("pushdown/server.sql#filter_tables")

// settingValue escapes a value within pg_clickhouse.session_settings.
var settingValue = strings.NewReplacer(`\`, `\\`, " ", `\ `, ",", `\,`, "'", `\'`)

// HideDeleted has ClickHouse leave out deleted rows for the rest of the transaction. Only an adopted
// deployment needs it: its foreign tables read PeerDB's directly, and FINAL keeps such rows there.
func (l *Link) HideDeleted(ctx context.Context, tx pgx.Tx) error {
	if !l.Adopted {
		return nil
	}
	copies, err := l.Copies(ctx)
	if err != nil {
		return err
	}
	filters := make([]string, len(copies))
	for i, c := range copies {
		filters[i] = db.CHLiteral(c.Database+"."+stored(c)) + ":" + db.CHLiteral(c.Live)
	}
	_, err = tx.Exec(ctx, filterTablesSQL, settingValue.Replace("{"+strings.Join(filters, ",")+"}"))
	return err
}
