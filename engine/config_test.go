package engine

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/pelletier/go-toml/v2/unstable"
)

// loadText loads a configuration with none of the tester's own variables.
func loadText(t *testing.T, text string, variables ...string) (Config, error) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "CITIBIKE_") {
			t.Setenv(name, "")
		}
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadConfig(path)
}

func projectFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// settings lists the keys of a section. TABLE stands for a name that the user chooses.
func settings(prefix string, section reflect.Type) (keys []string) {
	for field := range section.Fields() {
		key := prefix + field.Tag.Get("toml")
		switch {
		case field.Type.Kind() == reflect.Struct:
			keys = append(keys, settings(key+".", field.Type)...)
		case field.Type.Kind() == reflect.Map && field.Type.Elem().Kind() == reflect.Struct:
			keys = append(keys, settings(key+".TABLE.", field.Type.Elem())...)
		default:
			keys = append(keys, key)
		}
	}
	return keys
}

func TestExampleIsTheDefaultsAndShowsEverySetting(t *testing.T) {
	example := projectFile(t, "config.toml.example")
	config, err := loadText(t, example)
	if diff := cmp.Diff(DefaultConfig(), config, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("the example: %v\n%s", err, diff)
	}
	whole := regexp.MustCompile(`(?m)^# (\[|\w+ = )`).ReplaceAllString(example, "$1")
	if _, err := loadText(t, whole); err != nil {
		t.Errorf("the example's commented lines: %v", err)
	}
	shown := keysOf(strings.ReplaceAll(whole, "storage.trip_history", "storage.TABLE"))
	for _, key := range settings("", reflect.TypeFor[Config]()) {
		if !slices.Contains(shown, key) {
			t.Errorf("config.toml.example lacks %s", key)
		}
	}
}

// keysOf lists the sections and keys of a TOML text.
func keysOf(text string) (keys []string) {
	var parser unstable.Parser
	section := ""
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		var parts []string
		for part := parser.Expression().Key(); part.Next(); {
			parts = append(parts, string(part.Node().Data))
		}
		if key := strings.Join(parts, "."); parser.Expression().Kind == unstable.Table {
			keys, section = append(keys, key), key+"."
		} else {
			keys = append(keys, section+key)
		}
	}
	return keys
}

func TestReferenceListsExactlyTheSettings(t *testing.T) {
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z][\\w.]*)` \\|").FindAllStringSubmatch(projectFile(t, "docs/configuration.md"), -1) {
		listed = append(listed, row[1])
	}
	if diff := cmp.Diff(settings("", reflect.TypeFor[Config]()), listed, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("docs/configuration.md (-settings +listed):\n%s", diff)
	}
}

func TestVariablesComeBeforeTheFile(t *testing.T) {
	config, err := loadText(t, "[feed]\nstatus_every = '5s'\nstations_every = '2h'\n",
		"CITIBIKE_FEED_STATUS_EVERY=7s", "CITIBIKE_MIRROR_TABLES=public.a, public.b", "CITIBIKE_READ_ONLY=true")
	want := DefaultConfig()
	want.Feed.StatusEvery, want.Feed.StationsEvery = Duration(7*time.Second), Duration(2*time.Hour)
	want.Mirror.Tables, want.ReadOnly = []string{"public.a", "public.b"}, true
	if diff := cmp.Diff(want, config); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestFileAsPeopleSaveItReadsAsACleanOne(t *testing.T) {
	want, err := loadText(t, "[sync]\nscheduler = \"pg_cron\"\n[retention]\nfacts = \"48h\"\n[postgres]\nmax_slot_wal = \"1GiB\"\n")
	if err != nil {
		t.Fatal(err)
	}
	got, err := loadText(t, "\uFEFF\r\n[Sync]\r\n\tScheduler = 'PG_Cron '\r\n\r\n[retention]\r\nfacts = '2 D'\r\n[postgres]\r\nmax_slot_wal = '1 gib'")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestBadSettingIsNamedAndItsPasswordIsNot(t *testing.T) {
	for text, want := range map[string]string{
		"[feed]\n\nsorce = 'demo'":                                               "line 3: unknown key feed.sorce",
		"[postgres]\nurl = postgres://u:hunter2@h/d":                             "line 2",
		"[postgres]\nuri = 'postgres://u:hunter2@h'":                             "unknown key postgres.uri",
		"[pushdown]\nlisten = '6543'":                                            "HOST:PORT",
		"[pushdown]\nadvertise = 'engine.example'":                               "Set pushdown.listen",
		"[pushdown]\nadvertise = 'postgres://h'":                                 "HOST or HOST:PORT",
		"[feed]\nstatus_every = 60":                                              "60",
		"[feed]\nstatus_every = '1.5s'":                                          "whole seconds",
		"[retention]\nfacts = '3m'":                                              "retention.facts",
		"[postgres]\nmax_slot_wal = '1,5GB'":                                     "not a size",
		"[postgres]\nport = '5432'":                                              "line 2, column 8: this setting takes no string",
		"[postgres]\nport = 70000":                                               "postgres.port",
		"[mirror]\ndriver = 'debezium'":                                          "builtin, materialized_postgresql",
		"[mirror]\nslot = 'a-b'":                                                 "mirror.slot",
		"[mirror]\ndriver = 'peerdb'":                                            "mirror.peerdb.name is not set",
		"[mirror]\ndriver = 'peerdb'\npeerdb.url = 'http://:hunter2@h'":          "no credentials",
		"[mirror]\ndriver = 'clickpipes'\nclickpipes.id = 'hunter2'":             "mirror.clickpipes.id is not a UUID",
		"[mirror]\ndriver = 'clickpipes'\nclickpipes.url = 'http://api.example'": "unencrypted",
		"[clickhouse]\ncluster = 'c'":                                            "clickhouse.url",
		"[thresholds]\nchurn = -1.0":                                             "thresholds.churn",
		strings.Repeat("#\n", maxConfigBytes):                                    "larger than 1 MiB",
	} {
		_, err := loadText(t, text)
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: want %q, got %v", text, want, err)
		}
	}
}
