package input

import (
	"archive/zip"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

var dataEndings = []string{".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".gz"}

func isZip(r io.ReaderAt) bool {
	var magic [4]byte
	_, _ = r.ReadAt(magic[:], 0) // a short file matches nothing
	return string(magic[:]) == "PK\x03\x04" || string(magic[:]) == "PK\x05\x06"
}

// archive walks one zip file on disk, and holds all that is inside it to the limits.
type archive struct {
	*Listing
	size     int64
	unpacked uint64
	members  int
}

func (l *Listing) addArchive(name string, r io.ReaderAt, size int64) error {
	before := len(l.Files)
	if err := (&archive{Listing: l, size: size}).walk(name, r, size, 1); err != nil {
		return err
	}
	if len(l.Files) == before {
		return fmt.Errorf("%s holds no data file. Their names must end in one of %s", name, strings.Join(dataEndings, " "))
	}
	return nil
}

func (a *archive) walk(name string, r io.ReaderAt, size int64, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%s: archives are nested more than %d deep, which is the limit. Unpack the outer one", name, maxDepth)
	}
	z, err := zip.NewReader(r, size)
	if err != nil {
		return fmt.Errorf("%s: %w", name, damaged(err))
	}
	if a.members += len(z.File); a.members > maxMembers {
		return fmt.Errorf("%s has more than %d members, which is the limit. Split it", name, maxMembers)
	}
	members := slices.SortedStableFunc(slices.Values(z.File), func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, member := range members {
		if member.Name == "xl/workbook.xml" || member.Name == "content.xml" {
			return fmt.Errorf("%s is a spreadsheet, which cannot be loaded. %s", name, saveAsCSV)
		}
		if err := a.add(name+"/"+member.Name, member, r, depth); err != nil {
			return err
		}
	}
	return nil
}

func (a *archive) add(name string, member *zip.File, outer io.ReaderAt, depth int) error {
	plain := strings.ToLower(strings.ReplaceAll(member.Name, `\`, "/"))
	ending := path.Ext(plain)
	switch {
	case strings.HasSuffix(plain, "/") || isLitter(plain):
		return nil
	case ending != ".zip" && !slices.Contains(dataEndings, ending):
		a.Passed = append(a.Passed, name)
		return nil
	}
	if err := a.admit(member); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	size := int64(member.UncompressedSize64)
	switch {
	case ending != ".zip":
		a.Files = append(a.Files, File{Name: name, Size: size, packed: min(int64(member.CompressedSize64), a.size), open: member.Open})
		return nil
	case member.Method == zip.Store:
		offset, err := member.DataOffset()
		if err != nil {
			return fmt.Errorf("%s: %w", name, damaged(err))
		}
		return a.walk(name, io.NewSectionReader(outer, offset, size), size, depth+1)
	default:
		inner := &rewinder{open: member.Open}
		defer inner.forget()
		return a.walk(name, inner, size, depth+1)
	}
}

// admit can trust the declared size, since archive/zip fails a member that outgrows it.
func (a *archive) admit(member *zip.File) error {
	const encrypted = 1
	if member.Flags&encrypted != 0 || member.Method != zip.Store && member.Method != zip.Deflate {
		return fmt.Errorf("it has a password, or is packed by another method than deflate. %s", unpackFirst)
	}
	a.unpacked += min(member.UncompressedSize64, maxUnpacked+1)
	return checkUnpacked(a.unpacked, uint64(a.size))
}

func isLitter(name string) bool {
	base := path.Base(name)
	return strings.Contains("/"+name, "/__macosx/") || strings.HasPrefix(base, "._") || base == ".ds_store" || base == "thumbs.db"
}
