package bridge

import (
	"context"
	"errors"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
)

// SQLSTATEs.
const (
	notSupported  = "0A000"
	invalidCursor = "34000"
	canceled      = "57014"
	fdwError      = "HV000"
)

const refusalHint = "Postgres sends every filter on a foreign table. Use the table in schema ny_citibike, " +
	"or filter outside a subquery that ends in OFFSET 0."

var (
	errOnlyReads = errors.New("the bridge only reads, for postgres_fdw: it takes no write, ANALYZE or IMPORT FOREIGN SCHEMA")
	errNoCursor  = errors.New("the bridge has no such cursor")
)

// report words an error for Postgres, which passes it on to its client.
func report(err error) *pgproto3.ErrorResponse {
	r := &pgproto3.ErrorResponse{Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: fdwError, Message: err.Error()}
	_, refused := errors.AsType[*translate.Refusal](err)
	_, answered := errors.AsType[*clickhouse.Exception](err)
	switch code, message, native := translate.Failure(err); {
	case native:
		if r.Code, r.Message = code, message; code == notSupported {
			r.Hint = refusalHint
		}
	case refused:
		r.Code, r.Hint = notSupported, refusalHint
	case errors.Is(err, errOnlyReads):
		r.Code = notSupported
	case errors.Is(err, errNoCursor):
		r.Code = invalidCursor
	case errors.Is(err, context.Canceled):
		r.Code, r.Message = canceled, "the query was cancelled in ClickHouse"
	case !answered:
		r.Hint = "Check that ClickHouse is running, or use the tables in schema ny_citibike."
	}
	r.Message = db.Storable(r.Message)
	return r
}

// Refused reads the construct from the error that a client of Postgres gets when the bridge has
// declined a filter.
func Refused(err error) (construct string, ok bool) {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || failure.Code != notSupported {
		return "", false
	}
	return strings.CutSuffix(failure.Message, new(translate.Refusal).Error())
}
