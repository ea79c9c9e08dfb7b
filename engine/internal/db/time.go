package db

import (
	"strconv"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// UnixTime reads seconds from ClickHouse, where 0 is what max() gives for no rows, and so unknown.
func UnixTime(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// CHNumber binds a whole number, such as a Unix time, to a {name:Type} parameter.
func CHNumber(name string, value int64) driver.NamedValue {
	return clickhouse.Named(name, strconv.FormatInt(value, 10))
}
