package schema_test

import (
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/schema"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func kind(t *testing.T, bed *testbed.Bed) schema.Kind {
	t.Helper()
	kind, err := schema.Inspect(t.Context(), bed.Servers)
	testbed.Must(t, err)
	return kind
}

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	bed := testbed.Blank(t)
	testbed.Must(t, testbed.Equal(kind(t, bed), schema.Empty))
	var group errgroup.Group
	for range 3 {
		group.Go(func() error { return schema.Migrate(t.Context(), bed.Servers) })
	}
	testbed.Must(t, group.Wait())
	testbed.Must(t, testbed.Equal(kind(t, bed), schema.Ours))
	testbed.Must(t, testbed.Equal(testbed.PG[int](t, bed.Servers, "SELECT count(*) FROM ny_citibike_ctl.routes"), 5))
}

func TestTablesWithoutTheControlSchemaAreSomeoneElses(t *testing.T) {
	bed := testbed.Blank(t)
	bed.Exec(t, "CREATE SCHEMA ny_citibike; CREATE TABLE ny_citibike.stations ()")
	testbed.Must(t, testbed.Equal(kind(t, bed), schema.Adopted))
}

func TestStoreFromANewerReleaseIsRefused(t *testing.T) {
	for name, age := range map[string]func(*testing.T, *testbed.Bed){
		"postgres": func(t *testing.T, bed *testbed.Bed) {
			bed.Exec(t, "UPDATE ny_citibike_ctl.schema_version SET version = 999")
		},
		"clickhouse": func(t *testing.T, bed *testbed.Bed) {
			bed.ExecCH(t, "INSERT INTO ny_citibike._migrations (version) SELECT 999")
		},
	} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.Fresh(t)
			age(t, bed)
			if err := schema.Migrate(t.Context(), bed.Servers); err == nil || !strings.Contains(err.Error(), "newer citibike-tui") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestStoreKeepsItsFirstFeed(t *testing.T) {
	bed := testbed.Fresh(t)
	for _, feed := range []string{"demo", "citibike"} {
		held, err := schema.ClaimFeed(t.Context(), bed.Servers, feed)
		testbed.Must(t, err)
		testbed.Must(t, testbed.Equal(held, "demo"))
	}
}
