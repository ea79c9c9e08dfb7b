package engine

import (
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

// MirrorConfig is the [mirror] section.
type MirrorConfig struct {
	Driver string `toml:"driver"`
	// Tables are mirrored beside the pipeline's own, each written as schema.table.
	Tables []string `toml:"tables"`
	// Interval is the longest that a committed change waits for its batch.
	Interval Duration `toml:"interval"`
	// Storage is by table name.
	Storage map[string]TableStorage `toml:"storage"`
	// Slot names the slot of an external, peerdb or clickpipes mirror, which a teardown then drops.
	Slot string `toml:"slot"`

	MaterializedPostgreSQL MaterializedPostgreSQLConfig `toml:"materialized_postgresql"`
	PeerDB                 PeerDBConfig                 `toml:"peerdb"`
	ClickPipes             ClickPipesConfig             `toml:"clickpipes"`
}

// TableStorage is a [mirror.storage.TABLE] section. What it leaves out, the mirror chooses.
type TableStorage struct {
	// PartitionBy is a key column, or a function of one such as toYYYYMM(started_at).
	PartitionBy string `toml:"partition_by"`
	// OrderBy is the key's columns in another order.
	OrderBy []string `toml:"order_by"`
	// Codecs gives a column's codecs, such as "Delta, ZSTD(3)".
	Codecs map[string]string `toml:"codecs"`
}

func defaultMirrorConfig() MirrorConfig {
	return MirrorConfig{Driver: driverBuiltin, Interval: Duration(100 * time.Millisecond), ClickPipes: ClickPipesConfig{URL: clickHouseCloudAPI}}
}

func (c *MirrorConfig) validate() error {
	if err := oneOf("mirror.driver", &c.Driver, driverBuiltin, driverMaterialized, driverPeerDB, driverClickPipes, driverExternal); err != nil {
		return err
	}
	if interval := time.Duration(c.Interval); interval < 10*time.Millisecond || interval > time.Hour {
		return invalidf("mirror.interval is %s. Set it between 10ms and 1h: each batch makes a part in ClickHouse", c.Interval)
	}
	if _, err := mirror.ParseTables(c.Tables); err != nil {
		return invalidf("mirror.tables: %w", err)
	}
	for table, storage := range c.Storage {
		if err := sink.Layout(storage).Validate(); err != nil {
			return invalidf("mirror.storage.%s: %w", table, err)
		}
	}
	return c.validateDriver()
}

// tables may be called once the section is valid.
func (c *MirrorConfig) tables() []source.Name {
	names, _ := mirror.ParseTables(c.Tables)
	return names
}

// layouts are by bare name in lower case, since a section may name the table as mirror.tables does.
func (c *MirrorConfig) layouts() map[string]sink.Layout {
	layouts := map[string]sink.Layout{}
	for table, storage := range c.Storage {
		if name, err := source.ParseName(table); err == nil {
			table = name.Table
		}
		layouts[strings.ToLower(table)] = sink.Layout(storage)
	}
	return layouts
}
