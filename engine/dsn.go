package engine

import (
	"net"
	"net/url"
)

// DSN returns a TCP URL, with the administrator's credentials, for the server "postgres",
// "clickhouse" or "clickhouse-http".
func (e *Engine) DSN(server string) (string, error) {
	switch server {
	case "postgres":
		return e.db.Postgres, nil
	case "clickhouse":
		return e.db.ClickHouse, nil
	case "clickhouse-http":
		return e.clickHouseHTTP(), nil
	}
	return "", invalidf("unknown server %q. Use postgres, clickhouse or clickhouse-http", server)
}

// clickHouseHTTP falls back on ClickHouse's usual HTTP ports, beside the native URL.
func (e *Engine) clickHouseHTTP() string {
	if e.db.ClickHouseHTTP != "" {
		return e.db.ClickHouseHTTP
	}
	options := e.db.CHOptions()
	host, _, _ := net.SplitHostPort(options.Addr[0])
	u := url.URL{Scheme: "http", User: url.UserPassword(options.Auth.Username, options.Auth.Password), Host: net.JoinHostPort(host, "8123"), Path: "/"}
	if options.TLS != nil {
		u.Scheme, u.Host = "https", net.JoinHostPort(host, "8443")
	}
	return u.String()
}
