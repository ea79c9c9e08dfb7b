package local

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/adrg/xdg"
)

const oldestPostgres = 15

// Home is the folder of the default stores and of privately installed programs.
func Home() string { return filepath.Join(xdg.DataHome, "citibike-tui") }

// ProgramsDir is where programs are installed privately. Under root, Postgres runs as another user,
// who cannot enter root's home.
func ProgramsDir() string {
	if dir := os.Getenv("CITIBIKE_PROGRAMS_DIR"); dir != "" {
		return dir
	}
	if os.Geteuid() == 0 {
		return "/var/lib/citibike-tui/programs"
	}
	return filepath.Join(Home(), "programs")
}

// findPostgres returns the folder of a Postgres with PostGIS, or "". A major version of 0 takes any
// that is recent enough.
func findPostgres(major int) string {
	for _, bin := range postgresCandidates() {
		if found := postgresMajor(bin); found >= oldestPostgres && (major == 0 || found == major) && hasExtension(bin, "postgis") {
			return bin
		}
	}
	return ""
}

func postgresCandidates() []string {
	if bin := os.Getenv("CITIBIKE_POSTGRES_BIN"); bin != "" {
		return []string{bin}
	}
	var bins []string
	if initdb, err := exec.LookPath("initdb"); err == nil {
		if initdb, err = filepath.EvalSymlinks(initdb); err == nil {
			bins = append(bins, filepath.Dir(initdb))
		}
	}
	if bin := pgConfig("", "--bindir"); bin != "" {
		bins = append(bins, bin)
	}
	for _, pattern := range []string{"/usr/lib/postgresql/*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin"} {
		found, _ := filepath.Glob(pattern)
		slices.Reverse(found)
		bins = append(bins, found...)
	}
	private, _ := os.ReadDir(ProgramsDir())
	for _, entry := range private {
		if prefix := filepath.Join(ProgramsDir(), entry.Name()); exists(filepath.Join(prefix, completeMark)) {
			bins = append(bins, filepath.Join(prefix, "bin"))
		}
	}
	return bins
}

// pgConfig asks the pg_config in bin, or on PATH when bin is empty. It returns "" on any failure.
func pgConfig(bin, option string) string {
	out, err := exec.Command(filepath.Join(bin, "pg_config"), option).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

var versionNumber = regexp.MustCompile(`(\d+)(?:\.(\d+))?`)

// ParseVersion returns the first two numbers of the first version in a text, or zeros.
func ParseVersion(text string) (major, minor int) {
	if match := versionNumber.FindStringSubmatch(text); match != nil {
		major, _ = strconv.Atoi(match[1])
		minor, _ = strconv.Atoi(match[2])
	}
	return major, minor
}

func postgresMajor(bin string) int {
	if !exists(filepath.Join(bin, "postgres")) {
		return 0
	}
	major, _ := ParseVersion(pgConfig(bin, "--version"))
	return major
}

// storeMajor is the Postgres version that wrote a store, or 0 for a new store.
func storeMajor(dir string) int {
	major, _ := ParseVersion(read(filepath.Join(postgresData(dir), "PG_VERSION")))
	return major
}

func hasExtension(bin, name string) bool {
	return exists(filepath.Join(pgConfig(bin, "--sharedir"), "extension", name+".control"))
}

// RecentClickHouse reports whether a version has refreshable views that can append, as 24.10 does.
func RecentClickHouse(version string) bool {
	major, minor := ParseVersion(version)
	return major > 24 || (major == 24 && minor >= 10)
}

func findClickHouse() (ClickHouseProgram, bool) {
	if library := os.Getenv("CHDB_LIB_PATH"); library != "" {
		if absolute, err := filepath.Abs(library); err == nil {
			library = absolute
		}
		return ClickHouseProgram{Library: library}, true
	}
	// A private copy comes first: it may have written a store that an older binary cannot read.
	if exists(privateLibrary()) {
		return ClickHouseProgram{Library: privateLibrary()}, true
	}
	if binary, err := exec.LookPath("clickhouse"); err == nil {
		if version, err := exec.Command(binary, "server", "--version").Output(); err == nil && RecentClickHouse(string(version)) {
			return ClickHouseProgram{Binary: binary}, true
		}
	}
	return ClickHouseProgram{}, false
}

func privateLibrary() string {
	return filepath.Join(ProgramsDir(), "libchdb-"+chdbVersion+"-"+runtime.GOARCH+".so")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
