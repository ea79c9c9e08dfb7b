package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestTableAddedToTheConfigurationIsMirroredVerifiedAndResynced(t *testing.T) {
	bed, p := testbed.Fresh(t), testbed.NewProgram(t)
	p.Env = append(p.Env, bed.Env()...)
	bed.Exec(t, `CREATE TABLE goals (id int PRIMARY KEY, n int); INSERT INTO goals SELECT i, i FROM generate_series(1, 100) i;
		UPDATE ny_citibike_ctl.routes SET wanted = false WHERE name <> 'mirror'`)
	file := filepath.Join(t.TempDir(), "config.toml")
	configure := func(text string) { testbed.Must(t, os.WriteFile(file, []byte(text), 0o600)) }
	definition := func() string {
		return testbed.CH[string](t, bed.Servers, "SELECT max(create_table_query) FROM system.tables WHERE startsWith(name, 'goals')")
	}
	configure("")
	run := p.Start(t, "run", "--config", file)
	awaitRoutes(t, p, status.Running, status.RouteMirror)

	configure("[mirror]\ntables = ['public.goals']\nstorage.goals.codecs.n = 'ZSTD(7)'\nstorage.gaols.order_by = ['id']")
	p.OK(t, "verify", "--config", file)
	copied := definition()
	if !strings.Contains(copied, "ZSTD(7)") {
		t.Errorf("the storage setting was not followed: %s", copied)
	}
	configure("[mirror")
	testbed.Eventually(t, "a word on the broken file", func() error {
		return testbed.Equal(strings.Contains(run.Stderr(), "the mirror keeps its tables"), true)
	})
	if result := run.Terminate(t); result.Code != 0 || strings.Count(result.Stderr, "tables=[gaols]") != 1 {
		t.Errorf("want exit 0 and one word on the misspelt table, got %+v", result)
	}

	// These commands run the mirror themselves, without the file.
	bed.Exec(t, "UPDATE goals SET n = 0 WHERE id = 1")
	bed.ExecCH(t, `INSERT INTO ny_citibike.goals (id, n, _peerdb_version) SETTINGS async_insert = 0, distributed_foreground_insert = 1
		VALUES (9, 0, 1), (42, 0, 1)`)
	wantExit(t, p, 1, "verify", "goals from id 9 to 42", "resync")
	testbed.Must(t, errors.Join(testbed.Equal(definition(), copied), testbed.Equal(p.OK(t, "resync", "goals"), "copied goals afresh\n")))
	if out := p.OK(t, "verify"); !strings.Contains(out, "ok       goals: 100 rows") {
		t.Errorf("verify printed %s", out)
	}
	wantExit(t, p, 2, "resync gaols", "gaols is not mirrored", "goals")
}
