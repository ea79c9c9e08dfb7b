package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

const (
	historyEntries = 500
	historyBytes   = 2 * MaxSQLBytes
)

// History is the path of a file of past queries, one JSON string a line.
type History string

// Read returns the queries, oldest first. It passes over a line that is damaged.
func (h History) Read() ([]string, error) {
	data, err := os.ReadFile(string(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var queries []string
	for line := range bytes.Lines(data) {
		var sql string
		if json.Unmarshal(line, &sql) == nil {
			queries = append(queries, sql)
		}
	}
	return queries, err
}

// Add makes a query the newest, and forgets the oldest ones. Several processes can add at once.
func (h History) Add(sql string) error {
	if sql = strings.TrimSpace(sql); sql == "" || len(sql) > MaxSQLBytes {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(h)), 0o700); err != nil {
		return err
	}
	lock := flock.New(string(h) + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	queries, err := h.Read()
	if err != nil {
		return err
	}
	queries = append(slices.DeleteFunc(queries, func(old string) bool { return old == sql }), sql)
	var data bytes.Buffer
	for _, query := range newest(queries) {
		if err := json.NewEncoder(&data).Encode(query); err != nil {
			return err
		}
	}
	draft := string(h) + ".new"
	if err := os.WriteFile(draft, data.Bytes(), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, string(h))
}

func newest(queries []string) []string {
	size := 0
	for i, sql := range slices.Backward(queries) {
		if size += len(sql); size > historyBytes || len(queries)-i > historyEntries {
			return queries[i+1:]
		}
	}
	return queries
}
