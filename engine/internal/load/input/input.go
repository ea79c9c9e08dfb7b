// Package input turns the paths that a user names into streams of text. It looks inside gzip files
// and zip archives, inner ones too, and writes nothing to disk. What a file is, it learns from the
// first bytes and not from the name.
package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bufferSize = 64 << 10

// File is one data file, on disk or in an archive.
type File struct {
	// Name is the path, followed by the paths inside each archive.
	Name string
	// Size counts bytes before any gzip is undone. It is 0 for a pipe.
	Size int64

	packed int64 // what the file takes on disk
	open   func() (io.ReadCloser, error)
}

// Listing is what a set of paths holds.
type Listing struct {
	Files []File
	// Passed names the members of archives that are neither data nor litter.
	Passed []string

	archives []*os.File
}

// List finds the data files, in the order of the paths and of names within an archive. They can be
// opened until Close.
func List(paths []string) (*Listing, error) {
	l := new(Listing)
	for _, path := range paths {
		if err := l.add(path); err != nil {
			l.Close()
			return nil, err
		}
	}
	return l, nil
}

// Close releases the archives.
func (l *Listing) Close() {
	for _, archive := range l.archives {
		_ = archive.Close() // it was only read
	}
}

func (l *Listing) add(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w. Check the path", path, errors.Unwrap(err))
	case info.IsDir():
		return fmt.Errorf("%s is a folder. Name the files in it, such as %[1]s/*.csv", path)
	case !info.Mode().IsRegular():
		l.Files = append(l.Files, pipe(path))
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	var magic [2]byte
	if _, _ = file.ReadAt(magic[:], 0); string(magic[:]) == "PK" && isZip(file) {
		l.archives = append(l.archives, file)
		return l.addArchive(path, file, info.Size())
	}
	open := func() (io.ReadCloser, error) { return os.Open(path) }
	l.Files = append(l.Files, File{Name: path, Size: info.Size(), packed: info.Size(), open: open})
	return file.Close()
}

// ErrPipe is the answer to opening a pipe again.
var ErrPipe = errors.New("a pipe can be read only once")

func pipe(path string) File {
	var opened atomic.Bool
	return File{Name: path, open: func() (io.ReadCloser, error) {
		if opened.Swap(true) {
			return nil, ErrPipe
		}
		return os.Open(path)
	}}
}

// Open returns the file's text without its byte order mark, and as UTF-8 if the mark says UTF-16.
// read is raised, towards Size, as the text is read.
func (f File) Open(read *atomic.Int64) (io.ReadCloser, error) {
	raw, err := f.open()
	if err != nil {
		return nil, err
	}
	text, err := f.decode(raw, read)
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{text, raw}, nil
}

func (f File) decode(raw io.Reader, read *atomic.Int64) (io.Reader, error) {
	r := bufio.NewReaderSize(counter{raw, read}, bufferSize)
	if magic, _ := r.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unpacked, err := gzip.NewReader(r)
		if err != nil {
			return nil, damaged(err)
		}
		packed := func() int64 { return f.packed }
		if f.packed == 0 {
			packed = read.Load
		}
		r = bufio.NewReaderSize(&unpacking{r: unpacked, packed: packed}, bufferSize)
	}
	head, err := r.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := refuseBinary(head); err != nil {
		return nil, err
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

type counter struct {
	r    io.Reader
	read *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.read.Add(int64(n))
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

// errDamaged keeps a stream that is cut short from passing for one that has ended.
var errDamaged = errors.New("the file is damaged or cut short")

func damaged(cause error) error {
	if errors.Is(cause, errDamaged) {
		return cause
	}
	return fmt.Errorf("%w (%s). Download or copy it again", errDamaged, cause.Error())
}
