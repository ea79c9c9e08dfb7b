package wal

import (
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"
)

const (
	// A nap is too short for Postgres to fill a Unix socket's buffer.
	nap       = 250 * time.Microsecond
	shortRead = 64 << 10
	never     = 1<<63 - 1
)

// pacedSocket reads a stream in gulps. Postgres sends each row by itself, and waking a reader for
// every row is costly on both sides. So the socket is taken out of Go's poller, which would wake
// regardless, and a short read is followed by a nap.
//
// A deadline that passes ends the connection.
type pacedSocket struct {
	net.Conn // closed, and kept for its addresses
	file     *os.File
	drained  bool
	expired  atomic.Bool

	readDeadline, writeDeadline *time.Timer
}

func paced(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		system, ok := conn.(syscall.Conn)
		if err != nil || !ok {
			return conn, err
		}
		defer conn.Close()
		var fd int
		if err := control(system, func(polled int) (err error) {
			fd, err = unix.FcntlInt(uintptr(polled), unix.F_DUPFD_CLOEXEC, 0)
			return err
		}); err != nil {
			return nil, err
		}
		if err := unix.SetNonblock(fd, false); err != nil {
			return nil, errors.Join(err, unix.Close(fd))
		}
		s := &pacedSocket{Conn: conn, file: os.NewFile(uintptr(fd), address)}
		expire := func() { s.expired.Store(true); s.shutDown() }
		s.readDeadline, s.writeDeadline = time.AfterFunc(never, expire), time.AfterFunc(never, expire)
		return s, nil
	}
}

func control(conn syscall.Conn, do func(fd int) error) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var doErr error
	err = raw.Control(func(fd uintptr) { doErr = do(int(fd)) })
	return errors.Join(err, doErr)
}

func (s *pacedSocket) Read(p []byte) (int, error) {
	if s.drained {
		// time.Sleep rounds up to a millisecond. An interrupted nap does no harm.
		timeout := unix.NsecToTimeval(nap.Nanoseconds())
		_, _ = unix.Select(0, nil, nil, nil, &timeout)
	}
	n, err := s.file.Read(p)
	s.drained = n < min(shortRead, len(p))
	return n, s.blame(err)
}

func (s *pacedSocket) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	return n, s.blame(err)
}

func (s *pacedSocket) blame(err error) error {
	if err != nil && s.expired.Load() {
		return &net.OpError{Op: "read", Addr: s.RemoteAddr(), Err: os.ErrDeadlineExceeded}
	}
	return err
}

// shutDown ends a read or a write that is blocked. It fails only on a socket that has ended already.
func (s *pacedSocket) shutDown() {
	_ = control(s.file, func(fd int) error { return unix.Shutdown(fd, unix.SHUT_RDWR) })
}

func (s *pacedSocket) Close() error {
	s.readDeadline.Stop()
	s.writeDeadline.Stop()
	s.shutDown()
	return s.file.Close()
}

func (s *pacedSocket) SetDeadline(t time.Time) error {
	return errors.Join(s.SetReadDeadline(t), s.SetWriteDeadline(t))
}

func (s *pacedSocket) SetReadDeadline(t time.Time) error  { return schedule(s.readDeadline, t) }
func (s *pacedSocket) SetWriteDeadline(t time.Time) error { return schedule(s.writeDeadline, t) }

func schedule(timer *time.Timer, t time.Time) error {
	if timer.Stop(); !t.IsZero() {
		timer.Reset(time.Until(t))
	}
	return nil
}
