package local

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

const chdbVersion = "26.7.3-stable.1"

// chdbPackage is ClickHouse's own build of libchdb for one platform.
type chdbPackage struct{ name, sha512 string }

var chdbPackages = map[string]chdbPackage{
	"linux/amd64": {"@chdb/lib-linux-x64-gnu", "XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw=="},
}

func (p Programs) installLibrary(ctx context.Context) error {
	pkg, pinned := chdbPackages[runtime.GOOS+"/"+runtime.GOARCH]
	if !pinned {
		return fmt.Errorf("found no ClickHouse 24.10 or later, and no download is pinned for %s/%s. Put a `clickhouse` binary on PATH (with Homebrew: brew install --cask clickhouse), or set CHDB_LIB_PATH to a libchdb", runtime.GOOS, runtime.GOARCH)
	}
	if _, err := exec.LookPath("npm"); err != nil {
		return errors.New("found no ClickHouse 24.10 or later, and no npm to fetch one with. Install npm (on Debian or Ubuntu: sudo apt-get install -y npm), or put a `clickhouse` binary on PATH")
	}
	work := filepath.Join(ProgramsDir(), "download")
	if err := errors.Join(os.RemoveAll(work), os.Mkdir(work, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	cmd := exec.CommandContext(ctx, "npm", "pack", "--loglevel=error", "--ignore-scripts", "--cache", filepath.Join(work, "cache"), pkg.name+"@"+chdbVersion)
	cmd.Dir = work
	if err := p.showing("downloading ClickHouse (178 MB) with npm", func() error { return runTethered(cmd) }); err != nil {
		return fmt.Errorf("%w\nCheck that npm can reach its registry, then run `citibike-tui install`", err)
	}
	archives, _ := filepath.Glob(filepath.Join(work, "*.tgz"))
	if len(archives) != 1 {
		return fmt.Errorf("npm pack left %d archives in %s, not one", len(archives), work)
	}
	return p.showing("unpacking ClickHouse (566 MB)", func() error {
		draft := filepath.Join(work, "libchdb.so")
		if err := unpackLibrary(archives[0], pkg.sha512, draft); err != nil {
			return err
		}
		return os.Rename(draft, privateLibrary())
	})
}

// unpackLibrary writes the archive's libchdb to target, if the archive has the checksum.
func unpackLibrary(archive, checksum, target string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha512.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if base64.StdEncoding.EncodeToString(hash.Sum(nil)) != checksum {
		return fmt.Errorf("%s does not have the pinned checksum, so it was not used. Check which registry npm is set to", filepath.Base(archive))
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	entries := tar.NewReader(unzipped)
	for {
		entry, err := entries.Next()
		if err != nil {
			return fmt.Errorf("look for libchdb.so in %s: %w", filepath.Base(archive), err)
		}
		if entry.Name == "package/libchdb.so" {
			return writeDurably(target, entries, 0o755)
		}
	}
}

func writeDurably(path string, content io.Reader, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
