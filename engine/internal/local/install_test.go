package local

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLibraryIsUnpackedOnlyWithThePinnedChecksum(t *testing.T) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := archive.WriteHeader(&tar.Header{Name: "package/libchdb.so", Size: 4})
	_, writeErr := archive.Write([]byte("code"))
	source, target := filepath.Join(t.TempDir(), "lib.tgz"), filepath.Join(t.TempDir(), "libchdb.so")
	if err := errors.Join(err, writeErr, archive.Close(), zipped.Close(), os.WriteFile(source, packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := unpackLibrary(source, "another", target); err == nil || exists(target) {
		t.Fatalf("an archive with another checksum: error %v, unpacked %v", err, exists(target))
	}
	sum := sha512.Sum512(packed.Bytes())
	if err := unpackLibrary(source, base64.StdEncoding.EncodeToString(sum[:]), target); err != nil || read(target) != "code" {
		t.Fatalf("got %q, %v", read(target), err)
	}
}

func TestSystemPackagesAreInstalledOnlyAfterAYes(t *testing.T) {
	path, ran := t.TempDir(), filepath.Join(t.TempDir(), "ran")
	for _, name := range []string{"apt-get", "sudo"} {
		if err := os.WriteFile(filepath.Join(path, name), []byte("#!/bin/sh\n: > "+ran+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", path)
	for _, answer := range []bool{false, true} {
		programs := Programs{Log: slog.New(slog.DiscardHandler), Confirm: func(string) bool { return answer }}
		err := programs.installPostgres(t.Context(), 16)
		if exists(ran) != answer || (err == nil) != answer {
			t.Fatalf("answer %v: ran %v, error %v", answer, exists(ran), err)
		}
		if err != nil && !strings.Contains(err.Error(), "apt-get install -y postgresql-16 postgresql-16-postgis-3") {
			t.Errorf("the error gives no command: %v", err)
		}
	}
}

func TestOnlyClickHouseWithAppendingViewsIsRecent(t *testing.T) {
	for version, want := range map[string]bool{"ClickHouse server version 18.16.1.": false, "24.9.3": false, "24.10.1": true, "26.7.2.1": true, "": false} {
		if RecentClickHouse(version) != want {
			t.Errorf("%q: want %v", version, want)
		}
	}
}
