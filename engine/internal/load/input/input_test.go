package input

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// zipped takes names and contents in turn. Writes to memory cannot fail.
func zipped(method uint16, members ...string) string {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		w, _ := z.CreateHeader(&zip.FileHeader{Name: members[i], Method: method})
		_, _ = io.WriteString(w, members[i+1])
	}
	_ = z.Close()
	return out.String()
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// contents lists what a file named f holds.
func contents(t *testing.T, data string) (found []string, err error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f", []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	l, err := List([]string{"f"})
	if err != nil {
		return nil, err
	}
	defer l.Close()
	for _, file := range l.Files {
		r, err := file.Open(new(atomic.Int64))
		if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(r)
		if err := errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
		found = append(found, file.Name+"="+string(text))
	}
	return append(found, l.Passed...), nil
}

func TestArchivesAreReadInPlaceWithoutTheirLitter(t *testing.T) {
	inner := zipped(zip.Deflate, "2.csv", "two", "1.CSV", "\uFEFFone", "3.csv.gz", gzipped("\xff\xfeh\x00i\x00"))
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		got, err := contents(t, zipped(method, "y/", "", "y/in.zip", inner, "__MACOSX/y/._in.zip", "x", "y/.DS_Store", "x", "README.txt", "x", "a.csv", "a"))
		if diff := cmp.Diff([]string{"f/a.csv=a", "f/y/in.zip/1.CSV=one", "f/y/in.zip/2.csv=two", "f/y/in.zip/3.csv.gz=hi", "f/README.txt"}, got); err != nil || diff != "" {
			t.Errorf("method %d: %v\n%s", method, err, diff)
		}
	}
}

func TestDamagedAndOversizedFilesAreRefused(t *testing.T) {
	var rows strings.Builder
	for i := range 2000 {
		fmt.Fprintln(&rows, i)
	}
	deep := zipped(zip.Store, "a.csv", "a")
	for range maxDepth {
		deep = zipped(zip.Deflate, "in.zip", deep)
	}
	var swollen bytes.Buffer
	z := zip.NewWriter(&swollen)
	_, _ = z.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: ratioFloor + 1})
	_ = z.Close()
	for _, c := range [][2]string{
		{gzipped(rows.String())[:2000], "cut short"},
		{zipped(zip.Deflate, "a.csv", rows.String())[:2000], "cut short"},
		{strings.Replace(zipped(zip.Store, "a.csv", rows.String()), "1999", "1998", 1), "checksum"},
		{deep, "nested more than 4 deep"},
		{swollen.String(), "200 times its size"},
		{zipped(zip.Store, "notes.txt", "a"), "holds no data file"},
		{zipped(zip.Store, "xl/workbook.xml", "a"), "spreadsheet"},
		{"PAR1\x15\x04", "Parquet"},
	} {
		if _, err := contents(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
	nearLimit := &unpacking{r: strings.NewReader("ab"), packed: func() int64 { return 1000 }, unpacked: ratioFloor - 1}
	if _, err := io.ReadAll(nearLimit); err == nil {
		t.Error("a gzip stream went past the limit")
	}
}
