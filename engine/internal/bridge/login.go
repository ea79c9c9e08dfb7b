package bridge

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"
)

const (
	loginTimeout = 10 * time.Second
	// The longest messages, in bytes, before and after the password.
	maxLoginMessage = 10 << 10
	maxMessage      = 16 << 20
)

// newVerifier hashes the password once only: it is 128 random bits, which stretching cannot improve,
// and Postgres would pay for each round at each connection.
func newVerifier(password string) (*scram.Server, error) {
	client, err := scram.SHA256.NewClient(User, password, "")
	if err != nil {
		return nil, err
	}
	stored, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: rand.Text(), Iters: 1})
	if err != nil {
		return nil, err
	}
	return scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return stored, nil })
}

// selfSigned serves sslmode=require, which encrypts and checks no certificate.
func selfSigned() (*tls.Config, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{NotBefore: time.Now(), NotAfter: time.Now().AddDate(10, 0, 0)}
	template.Subject.CommonName = "citibike-tui bridge"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}, nil
}

// admit returns a connection that has proved the password. For a cancel request it returns none.
func (b *Bridge) admit(conn net.Conn) (*wire, error) {
	if err := conn.SetDeadline(time.Now().Add(loginTimeout)); err != nil {
		return nil, err
	}
	for w := newWire(conn); ; {
		first, err := w.in.ReceiveStartupMessage()
		if err != nil {
			return nil, err
		}
		switch first := first.(type) {
		case *pgproto3.GSSEncRequest:
			_, err = conn.Write([]byte{'N'})
		case *pgproto3.SSLRequest:
			_, err = conn.Write([]byte{'S'})
			w = newWire(tls.Server(conn, b.tls))
		case *pgproto3.CancelRequest:
			if s, ok := b.sessions.Load(string(first.SecretKey)); ok {
				s.(*session).interrupt()
			}
			return nil, nil
		case *pgproto3.StartupMessage:
			if first.ProtocolVersion != pgproto3.ProtocolVersion30 {
				w.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30})
			}
			if err := b.checkPassword(w); err != nil {
				w.send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28P01", Message: "the bridge's password is wrong", Hint: "It changes at each start. Use the user mapping for PUBLIC."})
				return nil, errors.Join(err, w.flush())
			}
			w.in.SetMaxBodyLen(maxMessage)
			return w, conn.SetDeadline(time.Time{})
		}
		if err != nil {
			return nil, err
		}
	}
}

func (b *Bridge) checkPassword(w *wire) error {
	talk := b.scram.NewConversation()
	w.send(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{"SCRAM-SHA-256"}})
	challenge, err := step(w, talk, pgproto3.AuthTypeSASL)
	if err != nil {
		return err
	}
	w.send(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)})
	signature, err := step(w, talk, pgproto3.AuthTypeSASLContinue)
	if err != nil {
		return err
	}
	if !talk.Valid() {
		return errors.New("the password was not proved")
	}
	w.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)}, &pgproto3.AuthenticationOk{})
	return nil
}

// step reads the client's next part of the SCRAM exchange, and returns the answer to it.
func step(w *wire, talk *scram.ServerConversation, expected uint32) (string, error) {
	if err := errors.Join(w.flush(), w.in.SetAuthType(expected)); err != nil {
		return "", err
	}
	message, err := w.in.Receive()
	if err != nil {
		return "", err
	}
	switch message := message.(type) {
	case *pgproto3.SASLInitialResponse:
		return talk.Step(string(message.Data))
	case *pgproto3.SASLResponse:
		return talk.Step(string(message.Data))
	}
	return "", fmt.Errorf("%T in place of a password", message)
}
