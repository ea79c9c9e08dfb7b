package gbfs

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// MaxFileBytes bounds one station file, unpacked. Citi Bike's have about 1 MB.
const MaxFileBytes = 128 << 20

var recordedName = regexp.MustCompile(`^(station_information|system_information|station_status).*\.json(\.gz)?$`)

// Recording is a folder of saved feed files. Its frames are the status files, in name order.
type Recording struct {
	dir      string
	stations string
	system   string
	frames   []string
}

// OpenRecording lists the folder. Of several station lists it takes the last by name.
func OpenRecording(dir string) (*Recording, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	r := &Recording{dir: dir}
	for _, entry := range entries {
		match := recordedName.FindStringSubmatch(strings.ToLower(entry.Name()))
		switch {
		case match == nil || entry.IsDir():
		case match[1] == "station_information":
			r.stations = entry.Name()
		case match[1] == "system_information":
			r.system = entry.Name()
		default:
			r.frames = append(r.frames, entry.Name())
		}
	}
	if r.stations == "" || len(r.frames) == 0 {
		return nil, fmt.Errorf("%s is not a recording, which needs station_information.json and at least one station_status*.json, each plain or .gz", dir)
	}
	return r, nil
}

// Stations implements [Reel].
func (r *Recording) Stations() ([]byte, error) { return r.read(r.stations) }

// Status implements [Reel].
func (r *Recording) Status(frame string) ([]byte, error) { return r.read(frame) }

// Next implements [Reel]. The given frame need not exist any more.
func (r *Recording) Next(frame string) (string, bool) {
	i, found := slices.BinarySearch(r.frames, frame)
	if found {
		i++
	}
	if i == len(r.frames) {
		return "", false
	}
	return r.frames[i], true
}

// Resume returns the frame to show first when frame was the last one pulled. That is the same one
// again if it is still there, since it may have been saved anew.
func (r *Recording) Resume(frame string) string {
	i, _ := slices.BinarySearch(r.frames, frame)
	return r.frames[min(i, len(r.frames)-1)]
}

// Zone implements [Reel].
func (r *Recording) Zone() string {
	var system systemInformation
	if body, err := r.read(r.system); err != nil || decodeJSON(bytes.NewReader(body), maxIndexBytes, &system) != nil {
		return ""
	}
	return system.Data.Timezone
}

// Stamp returns a frame's last_updated as it is written, or "" if that cannot be read.
func (r *Recording) Stamp(frame string) string {
	var file struct {
		LastUpdated json.RawMessage `json:"last_updated"`
	}
	if body, err := r.read(frame); err != nil || json.Unmarshal(body, &file) != nil {
		return ""
	}
	return string(file.LastUpdated)
}

func (r *Recording) read(name string) ([]byte, error) {
	file, err := os.Open(filepath.Join(r.dir, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content io.Reader = file
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		if content, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("cannot unpack %s: %w", name, err)
		}
	}
	body, err := io.ReadAll(io.LimitReader(content, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	if len(body) > MaxFileBytes {
		return nil, fmt.Errorf("%s is longer than %d MB", name, MaxFileBytes>>20)
	}
	return body, nil
}
