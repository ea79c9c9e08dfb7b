package input

import (
	"errors"
	"io"
	"slices"
	"sync"
)

// maxCursors exceeds the number of members that are read at once, so that each keeps its own.
const maxCursors = 8

// rewinder gives archive/zip the random access that it needs to an inner archive, which exists only
// as a compressed stream. It reads forward from the nearest earlier position that it has kept, or
// else from the start. Members are read from front to back, so each costs about one pass.
type rewinder struct {
	open func() (io.ReadCloser, error)

	mu      sync.Mutex
	cursors []cursor // the least recently used comes first
}

type cursor struct {
	stream io.Reader
	offset int64
}

func (r *rewinder) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c, err := r.take(offset)
	if err != nil {
		return 0, err
	}
	if _, err := io.CopyN(io.Discard, c.stream, offset-c.offset); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(c.stream, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return n, io.EOF
	} else if err == nil {
		r.cursors = append(r.cursors[max(0, len(r.cursors)+1-maxCursors):], cursor{c.stream, offset + int64(n)})
	}
	return n, err
}

func (r *rewinder) take(offset int64) (cursor, error) {
	nearest := -1
	for i, c := range r.cursors {
		if c.offset <= offset && (nearest < 0 || c.offset > r.cursors[nearest].offset) {
			nearest = i
		}
	}
	if nearest < 0 {
		stream, err := r.open() // a zip member holds only memory, so it needs no closing
		return cursor{stream: stream}, err
	}
	c := r.cursors[nearest]
	r.cursors = slices.Delete(r.cursors, nearest, nearest+1)
	return c, nil
}

// forget frees the decompressors that reading the archive's directory left behind.
func (r *rewinder) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cursors = nil
}
