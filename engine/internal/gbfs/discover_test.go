package gbfs

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func publisher(t *testing.T, code int, index string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/system" {
			_, _ = io.WriteString(w, `{"data":{"timezone":"Europe/Paris"}}`)
			return
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, strings.ReplaceAll(index, "BASE", "http://"+r.Host))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestDiscoverReadsEveryVersionsIndex(t *testing.T) {
	const feeds = `{"feeds":[{"name":"system_information","url":"BASE/system"},
		{"name":"station_information","url":"BASE/info"},{"name":"station_status","url":"BASE/status"}]}`
	for name, index := range map[string]string{
		"3.0":                  `{"version":"3.0","data":` + feeds + `}`,
		"1.x, one language":    `{"data":{"ja":` + feeds + `}}`,
		"2.x, English first":   `{"data":{"de":` + strings.ReplaceAll(feeds, "BASE", "BASE/de") + `,"en":` + feeds + `}}`,
		"an incomplete list":   `{"data":{"en":{"feeds":[]},"fr":` + feeds + `}}`,
		"relative addresses":   `{"data":` + strings.ReplaceAll(feeds, "BASE/", "") + `}`,
		"a byte order mark":    "\ufeff" + `{"data":` + feeds + `}`,
		"names with extension": `{"data":` + strings.ReplaceAll(feeds, `","url`, `.json","url`) + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			base := publisher(t, http.StatusOK, index)
			got, err := Discover(t.Context(), base+"/gbfs.json")
			if want := (Files{base + "/info", base + "/status", "Europe/Paris"}); err != nil || got != want {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		})
	}
}

func TestDiscoverNamesTheCauseAndHidesKeys(t *testing.T) {
	for want, address := range map[string]string{
		"answered 429":        publisher(t, http.StatusTooManyRequests, ""),
		"not GBFS JSON":       publisher(t, http.StatusOK, "<html>"),
		"longer than 4 MB":    publisher(t, http.StatusOK, strings.Repeat(" ", maxIndexBytes+1)),
		"does not list both":  publisher(t, http.StatusOK, `{"data":{"en":{"feeds":[{"name":"free_bike_status","url":"BASE/x"}]}}}`),
		"not an http or http": "file://" + t.TempDir(),
		"cannot be pulled": publisher(t, http.StatusOK, `{"data":{"feeds":[{"name":"station_information","url":"BASE/x"},
			{"name":"station_status","url":"file://`+t.TempDir()+`/status.json"}]}}`),
	} {
		_, err := Discover(t.Context(), address+"/gbfs.json?key=hunter2")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q and no key, got: %v", want, err)
		}
	}
}
