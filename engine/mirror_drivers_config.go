package engine

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// MaterializedPostgreSQLConfig is the [mirror.materialized_postgresql] section.
type MaterializedPostgreSQLConfig struct {
	// PostgresAddress is Postgres's host and port as ClickHouse reaches it. Empty means those of postgres.url.
	PostgresAddress string `toml:"postgres_address"`
}

// PeerDBConfig is the [mirror.peerdb] section.
type PeerDBConfig struct {
	// URL is the API's address, without /v1.
	URL string `toml:"url"`
	// Name is the mirror's.
	Name string `toml:"name"`
	// Password is that of PeerDB's UI, if the API is reached through it.
	Password string `toml:"password"`
}

// ClickPipesConfig is the [mirror.clickpipes] section.
type ClickPipesConfig struct {
	// URL is the address of ClickHouse Cloud's API, without /v1.
	URL string `toml:"url"`
	// Organization, Service and ID, which is the pipe's, are UUIDs.
	Organization string `toml:"organization"`
	Service      string `toml:"service"`
	ID           string `toml:"id"`
	KeyID        string `toml:"key_id"`
	KeySecret    string `toml:"key_secret"`
}

const clickHouseCloudAPI = "https://api.clickhouse.cloud"

var slotName = regexp.MustCompile(`^[a-z0-9_]{0,63}$`)

// validateDriver checks the settings of the driver in use. No error quotes a value, which may be a
// secret in the wrong place.
func (c *MirrorConfig) validateDriver() error {
	if c.Slot = strings.ToLower(strings.TrimSpace(c.Slot)); !slotName.MatchString(c.Slot) {
		return invalidf("mirror.slot is not a slot's name, which has up to 63 letters, digits and underscores. `citibike-tui status` lists the slots")
	}
	switch c.Driver {
	case driverMaterialized:
		address := &c.MaterializedPostgreSQL.PostgresAddress
		*address = strings.TrimSpace(*address)
		if _, _, err := net.SplitHostPort(*address); *address != "" && (err != nil || strings.ContainsAny(*address, "/@")) {
			return invalidf("mirror.materialized_postgresql.postgres_address cannot be read. Write it as HOST:5432")
		}
	case driverPeerDB:
		return errors.Join(apiURL("mirror.peerdb.url", &c.PeerDB.URL, "http://localhost:3000/api"), required("mirror.peerdb.name", &c.PeerDB.Name))
	case driverClickPipes:
		return c.ClickPipes.validate()
	}
	return nil
}

func (c *ClickPipesConfig) validate() error {
	const section = "mirror.clickpipes."
	err := apiURL(section+"url", &c.URL, clickHouseCloudAPI)
	if address, _ := url.Parse(c.URL); err == nil && address.Scheme != "https" && !db.IsLocal(address.Host) {
		err = invalidf("%surl would send the key unencrypted. Use https", section)
	}
	return errors.Join(err,
		cloudID(section+"organization", &c.Organization), cloudID(section+"service", &c.Service), cloudID(section+"id", &c.ID),
		required(section+"key_id", &c.KeyID), required(section+"key_secret", &c.KeySecret))
}

func required(key string, value *string) error {
	if *value = strings.TrimSpace(*value); *value == "" {
		return invalidf("%s is not set, and this mirror.driver needs it. docs/mirror-drivers.md has an example", key)
	}
	return nil
}

func cloudID(key string, value *string) error {
	id, err := uuid.Parse(strings.TrimSpace(*value))
	if err != nil {
		return invalidf("%s is not a UUID. Copy it from ClickHouse Cloud's console", key)
	}
	*value = id.String()
	return nil
}

// apiURL takes an address with or without the /v1 that begins every path.
func apiURL(key string, value *string, example string) error {
	*value = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(*value), "/"), "/v1")
	switch address, err := url.Parse(*value); {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return invalidf("%s is not the address of an API. Write it as %s", key, example)
	case address.User != nil || strings.ContainsAny(*value, "?#"):
		return invalidf("%s is shown in messages, so it may hold no credentials and no query. The section has a setting for the secret", key)
	}
	return nil
}
