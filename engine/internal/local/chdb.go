package local

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/ebitengine/purego"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// libchdb holds all of clickhouse-local, listeners included, but has no main function. This program
// supplies one by running itself with hostArgument, which init catches so that it works in every
// program that imports the engine.
const hostArgument = "__embedded-clickhouse"

var hostSQL = db.CH("schema/embedded.sql#host")

func init() {
	if len(os.Args) == 4 && os.Args[1] == hostArgument {
		if err := host(os.Args[2], os.Args[3]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func hostCommand(library, config string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, hostArgument, library, config)
	if runtime.GOOS == "linux" {
		cmd.Path = "/proc/self/exe" // still there after an upgrade has replaced the file
	}
	return cmd, nil
}

// host serves until the waiting query at the end of hostSQL is killed.
func host(library, config string) error {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return fmt.Errorf("load libchdb: %w. Delete that file and run `citibike-tui install`, or correct CHDB_LIB_PATH", err)
	}
	if err := surviveClients(library, handle); err != nil {
		fmt.Fprintf(os.Stderr, "with this libchdb, a client's wrong password restarts the server: %v\n", err)
	}
	var (
		setSignalHandlers func(enabled int32)
		query             func(argc int32, argv []*byte) uintptr
		resultError       func(result uintptr) string
	)
	purego.RegisterLibFunc(&setSignalHandlers, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&query, handle, "chdb_query_cmdline")
	purego.RegisterLibFunc(&resultError, handle, "chdb_result_error")

	var argv []*byte
	for _, arg := range []string{"clickhouse", "--config-file=" + config, "--log-level=warning", "--query=" + hostSQL} {
		argv = append(argv, &append([]byte(arg), 0)[0])
	}
	setSignalHandlers(0)
	result := query(int32(len(argv)), append(argv, nil))
	runtime.KeepAlive(argv)
	if message := resultError(result); message != "" {
		return fmt.Errorf("clickhouse: %s", message)
	}
	return nil
}
