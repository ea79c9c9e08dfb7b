package testbed

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/local"
)

// Tenant is the user that [Bed.Hosted] makes on both servers, and TenantPassword is its password.
const (
	Tenant         = "tenant"
	TenantPassword = "a-tenant-s-password"
)

// Hosted makes the servers look as a provider's do: reached over TLS, by a user who is no superuser
// and has no privilege yet, in a zone other than UTC. It returns the settings that reach them so.
func (b *Bed) Hosted(t testing.TB) []string {
	t.Helper()
	https := httptest.NewTLSServer(nil) // only for its certificate, which is valid for 127.0.0.1
	https.Close()
	authority := b.servePostgresTLS(t, https.TLS.Certificates[0])

	b.Exec(t, "DROP ROLE IF EXISTS ny_citibike_reader, "+Tenant)
	b.Exec(t, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; ALTER DATABASE %s SET timezone = 'Asia/Kathmandu'", Tenant, TenantPassword, local.Admin))
	b.GrantCH(t)
	return []string{
		fmt.Sprintf("CITIBIKE_POSTGRES_URL=postgres://%s:%s@%s/%s?sslmode=verify-full&sslrootcert=%s", Tenant, TenantPassword, b.PGAddress(), local.Admin, authority),
		fmt.Sprintf("CITIBIKE_CLICKHOUSE_URL=clickhouse://%s:%s@%s?secure=true", Tenant, TenantPassword, terminateTLS(t, https.TLS.Certificates[0], b.CHAddress())),
		"SSL_CERT_FILE=" + authority, "CITIBIKE_FEED_SOURCE=demo", "TZ=Pacific/Auckland",
	}
}

// GrantCH gives [Tenant] exactly these privileges in ClickHouse, each a GRANT statement without its
// TO. libchdb keeps users only in files that it reads at its start, so the server is restarted.
func (b *Bed) GrantCH(t testing.TB, grants ...string) {
	t.Helper()
	const users = `<clickhouse>
		<profiles><%[1]s><session_timezone>America/St_Johns</session_timezone></%[1]s></profiles>
		<users><%[1]s><password>%[2]s</password><profile>%[1]s</profile><grants><query>%[3]s</query></grants></%[1]s></users>
	</clickhouse>`
	folder := filepath.Join(root, "shard1", "clickhouse", "users.d")
	Must(t, os.MkdirAll(folder, 0o700))
	statements := strings.Join(append([]string{"GRANT USAGE ON *.*"}, grants...), "</query><query>")
	Must(t, os.WriteFile(filepath.Join(folder, "tenant.xml"), fmt.Appendf(nil, users, Tenant, TenantPassword, statements), 0o600))
	b.Shards[0].Stop()
	Must(t, b.Shards[0].Start(t.Context()))
}

// servePostgresTLS returns the path of the certificate.
func (b *Bed) servePostgresTLS(t testing.TB, certificate tls.Certificate) string {
	data := filepath.Join(root, "postgres")
	folder, err := os.Stat(data)
	Must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	Must(t, err)
	for name, block := range map[string]*pem.Block{
		"server.crt": {Type: "CERTIFICATE", Bytes: certificate.Certificate[0]},
		"server.key": {Type: "PRIVATE KEY", Bytes: key},
	} {
		Must(t, os.WriteFile(filepath.Join(data, name), pem.EncodeToMemory(block), 0o600))
		Must(t, os.Chown(filepath.Join(data, name), int(folder.Sys().(*syscall.Stat_t).Uid), -1))
	}
	b.Exec(t, "ALTER SYSTEM SET ssl = on")
	b.Exec(t, "SELECT pg_reload_conf()")
	Eventually(t, "Postgres to offer TLS", func() error { return Equal(PG[string](t, b.Servers, "SHOW ssl"), "on") })
	return filepath.Join(data, "server.crt")
}

// terminateTLS stands before a server as a provider's load balancer does, and returns its address.
func terminateTLS(t testing.TB, certificate tls.Certificate, server string) string {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}})
	Must(t, err)
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may hang up
		_ = to.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if backend, err := net.Dial("tcp", server); err == nil {
				go pipe(client, backend)
				go pipe(backend, client)
			} else {
				_ = client.Close()
			}
		}
	}()
	return listener.Addr().String()
}
