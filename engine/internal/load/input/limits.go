package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// The publisher's largest archive unpacks to about 9 GB, five times its size, from two levels of zip.
const (
	maxUnpacked = 256 << 30
	maxRatio    = 200
	// ratioFloor spares small files, which can be as repetitive as they like.
	ratioFloor = 256 << 20
	maxDepth   = 4
	maxMembers = 10_000
)

func checkUnpacked(unpacked, packed uint64) error {
	switch {
	case unpacked > maxUnpacked:
		return fmt.Errorf("it unpacks to more than the limit of %d GiB. Split it", maxUnpacked>>30)
	case unpacked > ratioFloor && unpacked/maxRatio > packed:
		return fmt.Errorf("it unpacks to more than %d MiB and %d times its size, which is the limit. If you trust it, unpack it first", ratioFloor>>20, maxRatio)
	}
	return nil
}

// unpacking holds a gzip stream, which declares no size, to the limits.
type unpacking struct {
	r        io.Reader
	packed   func() int64
	unpacked uint64
}

func (u *unpacking) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, damaged(err)
	}
	u.unpacked += uint64(n)
	if err := checkUnpacked(u.unpacked, uint64(u.packed())); err != nil {
		return 0, err
	}
	return n, err
}

const (
	headSize    = 512
	unpackFirst = "Unpack it, or pack it as gzip or zip"
	saveAsCSV   = "Save it as CSV"
)

var binaries = []struct {
	offset            int
	magic, is, remedy string
}{
	{0, "PK\x03\x04", "a zip archive inside a pipe, a gzip file or a member with another ending", "Name the zip file itself"},
	{0, "\x1f\x8b", "gzipped twice", "Unpack it once"},
	{257, "ustar\x00", "a tar archive", unpackFirst},
	{257, "ustar  \x00", "a tar archive", unpackFirst},
	{0, "\x28\xb5\x2f\xfd", "packed with zstd", unpackFirst},
	{0, "\xfd7zXZ", "packed with xz", unpackFirst},
	{4, "1AY&SY", "packed with bzip2", unpackFirst},
	{0, "7z\xbc\xaf", "a 7z archive", unpackFirst},
	{0, "PAR1\x15", "a Parquet file", saveAsCSV},
	{0, "\xd0\xcf\x11\xe0", "a spreadsheet", saveAsCSV},
}

func refuseBinary(head []byte) error {
	for _, b := range binaries {
		if len(head) > b.offset && bytes.HasPrefix(head[b.offset:], []byte(b.magic)) {
			return fmt.Errorf("it is %s, which cannot be loaded. %s", b.is, b.remedy)
		}
	}
	return nil
}
