package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Config is every setting. Start from [DefaultConfig] or [LoadConfig]; docs/configuration.md
// describes each key.
type Config struct {
	// DataDir is the store's folder. Empty means one per feed, in the user's data folder.
	DataDir string `toml:"data_dir"`
	// ReadOnly forbids creating or changing anything, on the servers and on disk.
	ReadOnly bool `toml:"read_only"`

	Feed       FeedConfig       `toml:"feed"`
	Postgres   PostgresConfig   `toml:"postgres"`
	ClickHouse ClickHouseConfig `toml:"clickhouse"`
	Sync       SyncConfig       `toml:"sync"`
	Mirror     MirrorConfig     `toml:"mirror"`
	Pushdown   PushdownConfig   `toml:"pushdown"`
	Query      QueryConfig      `toml:"query"`
	Retention  RetentionConfig  `toml:"retention"`
	Thresholds Thresholds       `toml:"thresholds"`
	Log        LogConfig        `toml:"log"`
	// Keys rebinds the console's actions.
	Keys map[string][]string `toml:"keys"`
}

// PostgresConfig is the [postgres] section.
type PostgresConfig struct {
	// URL is empty for the embedded server, which the other settings are for.
	URL        string `toml:"url"`
	Port       int    `toml:"port"`
	MaxSlotWAL Bytes  `toml:"max_slot_wal"`
}

// ClickHouseConfig is the [clickhouse] section.
type ClickHouseConfig struct {
	// URL is empty for the embedded server, which the ports are for.
	URL string `toml:"url"`
	// HTTPURL is the HTTP interface of the server at URL. Empty means its usual port.
	HTTPURL  string `toml:"http_url"`
	Cluster  string `toml:"cluster"`
	Port     int    `toml:"port"`
	HTTPPort int    `toml:"http_port"`
}

// LogConfig is the [log] section.
type LogConfig struct {
	// Format is text or json.
	Format string `toml:"format"`
	// Level is debug, info, warn or error.
	Level string `toml:"level"`
}

// DefaultConfig runs embedded servers on the store last used, or else on the demo.
func DefaultConfig() Config {
	return Config{
		Feed:      defaultFeedConfig(),
		Postgres:  PostgresConfig{MaxSlotWAL: 8 << 30},
		Sync:      defaultSyncConfig(),
		Mirror:    defaultMirrorConfig(),
		Pushdown:  defaultPushdownConfig(),
		Query:     defaultQueryConfig(),
		Retention: defaultRetentionConfig(),
		Log:       LogConfig{Format: "text", Level: "info"},
	}
}

// validate also brings values to their plain spelling.
func (c *Config) validate() error {
	c.Postgres.URL, c.ClickHouse.URL = strings.TrimSpace(c.Postgres.URL), strings.TrimSpace(c.ClickHouse.URL)
	errs := []error{
		c.Feed.validate(), c.Sync.validate(), c.Mirror.validate(), c.Pushdown.validate(), c.Query.validate(), c.Retention.validate(), c.Thresholds.validate(),
		oneOf("log.format", &c.Log.Format, "text", "json"),
		oneOf("log.level", &c.Log.Level, "debug", "info", "warn", "error"),
		validPort("postgres.port", c.Postgres.Port),
		validPort("clickhouse.port", c.ClickHouse.Port),
		validPort("clickhouse.http_port", c.ClickHouse.HTTPPort),
	}
	if c.Postgres.MaxSlotWAL < 32<<20 {
		errs = append(errs, invalidf("postgres.max_slot_wal is %s, less than two WAL segments. Set it to 32MiB or more", c.Postgres.MaxSlotWAL))
	}
	if c.ClickHouse.Cluster != "" && c.ClickHouse.URL == "" {
		errs = append(errs, invalidf("clickhouse.cluster is set, but the embedded ClickHouse is one server. Set clickhouse.url to a node of the cluster"))
	}
	return errors.Join(errs...)
}

// oneOf checks a setting that is a choice, in any letter case.
func oneOf(key string, value *string, choices ...string) error {
	plain := strings.ToLower(strings.TrimSpace(*value))
	if !slices.Contains(choices, plain) {
		return invalidf("%s is %q. Use one of: %s", key, *value, strings.Join(choices, ", "))
	}
	*value = plain
	return nil
}

func validPort(key string, port int) error {
	if port < 0 || port > 65535 {
		return invalidf("%s is %d. Use a port up to 65535, or 0 for any free one", key, port)
	}
	return nil
}

// ErrInvalid marks an error in the configuration or in a call's arguments: trying again cannot help.
var ErrInvalid = errors.New("invalid configuration or usage")

type invalidError struct{ error }

func (invalidError) Is(target error) bool { return target == ErrInvalid }
func (e invalidError) Unwrap() error      { return e.error }

func invalidf(format string, args ...any) error { return invalidError{fmt.Errorf(format, args...)} }
