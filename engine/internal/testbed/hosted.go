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

	b.Exec(t, "DROP ROLE IF EXISTS "+Tenant)
	b.Exec(t, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; ALTER DATABASE %s SET timezone = 'Asia/Kathmandu'", Tenant, TenantPassword, local.Admin))
	b.ExecCH(t, fmt.Sprintf("CREATE USER OR REPLACE %s IDENTIFIED BY '%s' SETTINGS session_timezone = 'America/St_Johns'", Tenant, TenantPassword))
	return []string{
		fmt.Sprintf("CITIBIKE_POSTGRES_URL=postgres://%s:%s@%s/%s?sslmode=verify-full&sslrootcert=%s", Tenant, TenantPassword, b.PGAddress(), local.Admin, authority),
		fmt.Sprintf("CITIBIKE_CLICKHOUSE_URL=clickhouse://%s:%s@%s?secure=true", Tenant, TenantPassword, terminateTLS(t, https.TLS.Certificates[0], b.CHAddress())),
		"SSL_CERT_FILE=" + authority, "CITIBIKE_FEED_SOURCE=demo", "TZ=Pacific/Auckland",
	}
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
