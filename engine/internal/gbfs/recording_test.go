package gbfs

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func get(t *testing.T, address string) string {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(body))
}

func TestRecordingIsServedInNameOrderAndRepeatsAFrameUntilShownTheNext(t *testing.T) {
	recording, err := OpenRecording(folder(t, map[string]string{
		"Station_Information.JSON": "list", "system_information.json": `{"data":{"timezone":"Asia/Tokyo"}}`,
		"station_status-2.json.gz": gzipped("two"), "station_status-1.json": "one", "station_status-3.json.gz": "junk",
		"._station_status-1.json": "litter", "expected.json": "other",
	}))
	if err != nil {
		t.Fatal(err)
	}
	server, err := Serve(recording, "")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	got := []string{server.Files().Zone, get(t, server.Files().Stations)}
	for frame, ok := recording.Next(""); ok; frame, ok = recording.Next(frame) {
		server.Show(frame)
		before := server.Served()
		get(t, server.Files().Status)
		if before || !server.Served() {
			t.Errorf("%s: Served is %v before a request and %v after", frame, before, server.Served())
		}
		got = append(got, get(t, server.Files().Status))
	}
	if want := []string{"Asia/Tokyo", "list", "one", "two", "cannot unpack station_status-3.json.gz: unexpected EOF"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFolderWithoutStatusFilesIsRefused(t *testing.T) {
	_, err := OpenRecording(folder(t, map[string]string{"station_information.json": "{}"}))
	if err == nil || !strings.Contains(err.Error(), "station_status*.json") {
		t.Errorf("got %v", err)
	}
}
