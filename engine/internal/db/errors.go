package db

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pgx/v5/pgconn"
)

// Class is a kind of failure that calls for the same reaction on either engine.
type Class int

// The classes of failure.
const (
	Other       Class = iota
	Unreachable       // the server is down, starting, or cut off
	BadPassword
	BadCertificate
	Denied  // a privilege is missing
	Missing // no such table, schema, database or function
	DiskFull
)

// Classify reads the class from a SQLSTATE, a ClickHouse error code or a system error.
func Classify(err error) Class {
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		return sqlStates[pg.Code]
	}
	if ch, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return clickHouseCodes[ch.Code]
	}
	if errors.Is(err, syscall.ENOSPC) {
		return DiskFull
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return BadCertificate
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return Unreachable
	}
	return Other
}

var sqlStates = map[string]Class{
	"28P01": BadPassword, "28000": BadPassword,
	"42501": Denied,
	"42P01": Missing, "3F000": Missing, "42883": Missing, "42704": Missing,
	"53100": DiskFull,
	"57P01": Unreachable, "57P02": Unreachable, "57P03": Unreachable,
}

var clickHouseCodes = map[int32]Class{
	192: BadPassword, 193: BadPassword, 194: BadPassword, 516: BadPassword,
	497: Denied,
	60:  Missing, 81: Missing,
	243: DiskFull,
}

var remedies = map[Class]string{
	Unreachable:    "Check that the server is running, and that its host and port can be reached from here.",
	BadPassword:    "Check the user and password in postgres.url or clickhouse.url, and that the server lets this user in from here.",
	BadCertificate: "Name the server's certificate authority: sslrootcert in postgres.url, or SSL_CERT_FILE for ClickHouse.",
	Denied:         "Grant that privilege; `citibike-tui doctor` lists what is needed.",
	DiskFull:       "Free some space on the server's disk. Nothing committed is lost, and the routes resume by themselves.",
}

// WithDetail adds what pgx leaves out of an error's text: the key or the view that is in the way, or why a connection failed.
func WithDetail(err error) error {
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.Detail != "" {
		return fmt.Errorf("%w: %.500s", err, strings.TrimSuffix(strings.Join(strings.Fields(pg.Detail), " "), "."))
	}
	return err
}

// explained keeps the cause for errors.Is and errors.As, under a message that is safe to show.
type explained struct {
	message string
	cause   error
}

func (e *explained) Error() string { return e.message }
func (e *explained) Unwrap() error { return e.cause }

// Explain adds the remedy for the error's class, and takes the servers' passwords out of its text.
// Nil stays nil, and explaining twice adds nothing. It works on a nil Servers too.
func (s *Servers) Explain(err error) error {
	if err == nil {
		return nil
	}
	message := s.Redact(err.Error())
	if remedy := remedies[Classify(err)]; !strings.Contains(message, remedy) {
		message = strings.TrimRight(message, ". \n") + ". " + remedy
	}
	return &explained{message, err}
}

// Redact takes the servers' passwords out of a text. A password that is also the user's name, or so
// short that it would match ordinary words, is hidden only where a URL or a literal would hold it.
func (s *Servers) Redact(text string) string {
	if s == nil {
		return text
	}
	const distinctive = 8
	pg, ch := s.pgConfig, s.chOptions.Auth
	for _, login := range [][2]string{{pg.User, pg.Password}, {ch.Username, ch.Password}} {
		switch user, password := login[0], login[1]; {
		case password == "":
		case len(password) >= distinctive && password != user:
			text = strings.ReplaceAll(text, password, "xxxxx")
		default:
			text = strings.NewReplacer(":"+password+"@", ":xxxxx@", "'"+password+"'", "'xxxxx'").Replace(text)
		}
	}
	return text
}
