// Package disk keeps a pipeline that is left on from filling its disk: it measures the tables, and
// removes landing rows and facts that have grown old.
package disk

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	pgSizesSQL      = db.PG("disk/sizes.sql#tables")
	oldestSampleSQL = db.PG("disk/sizes.sql#oldest_sample")
	sampleSQL       = db.PG("disk/sizes.sql#sample")
	chSizesSQL      = db.CH("disk/sizes.sql")
)

// ProbeSQL lists the statements behind [Meter.Probe].
var ProbeSQL = []string{pgSizesSQL, chSizesSQL}

// The values of [status.TableSize.Engine].
const (
	Postgres   = "postgres"
	ClickHouse = "clickhouse"
)

const (
	day = 24 * time.Hour
	// shortestSpan is the least time over which growth says anything.
	shortestSpan = time.Minute
)

// sample is the bytes of each table, by engine and name.
type sample map[string]int64

func keyOf(t status.TableSize) string { return t.Engine + "." + t.Name }

func sampleOf(tables []status.TableSize) sample {
	bytes := sample{}
	for _, t := range tables {
		bytes[keyOf(t)] = t.Bytes
	}
	return bytes
}

// Meter measures size and growth. It is not safe for concurrent use.
type Meter struct {
	Servers *db.Servers
	// Sampled says that the control schema exists. Without its samples, growth is counted from the first probe.
	Sampled bool
	// Embedded names the engines that keep their data in Dir.
	Embedded []string
	Dir      string

	first   sample
	firstAt time.Time
}

// Probe only reads.
func (m *Meter) Probe(ctx context.Context) (status.Disk, error) {
	tables, err := sizes(ctx, m.Servers)
	if err != nil {
		return status.Disk{}, err
	}
	if m.first == nil {
		m.first, m.firstAt = sampleOf(tables), time.Now().Round(0)
	}
	before, seconds := m.first, time.Since(m.firstAt).Seconds()
	if m.Sampled {
		var stored sample
		if err := m.Servers.PG.QueryRow(ctx, oldestSampleSQL).Scan(&seconds, &stored); err == nil {
			before = stored
		} else if !errors.Is(err, pgx.ErrNoRows) {
			return status.Disk{}, err
		}
	}
	out := status.Disk{Tables: tables}
	if len(m.Embedded) > 0 {
		if out.FreeBytes, err = Free(m.Dir); err != nil {
			return out, err
		}
	}
	return forecast(out, before, seconds, m.Embedded), nil
}

// Free returns the bytes that are left on a folder's disk.
func Free(dir string) (int64, error) {
	var fs syscall.Statfs_t
	err := syscall.Statfs(dir, &fs)
	return int64(fs.Bavail * uint64(fs.Bsize)), err
}

// forecast fills in the growth since a sample that is so many seconds old, and what follows from it.
func forecast(d status.Disk, before sample, seconds float64, embedded []string) status.Disk {
	if seconds < shortestSpan.Seconds() {
		return d
	}
	d.GrowthSeconds = seconds
	var filling float64
	for i := range d.Tables {
		t := &d.Tables[i]
		t.BytesPerDay = float64(t.Bytes-before[keyOf(*t)]) * day.Seconds() / seconds
		if slices.Contains(embedded, t.Engine) {
			filling += t.BytesPerDay
		}
	}
	if filling > 0 {
		d.DaysUntilFull = new(float64(d.FreeBytes) / filling)
	}
	return d
}

// Sample stores the present sizes, so that any process can tell the growth.
func Sample(ctx context.Context, s *db.Servers) error {
	tables, err := sizes(ctx, s)
	if err == nil {
		_, err = s.PG.Exec(ctx, sampleSQL, sampleOf(tables))
	}
	return err
}

// sizes lists each engine's tables, largest first.
func sizes(ctx context.Context, s *db.Servers) ([]status.TableSize, error) {
	rows, _ := s.PG.Query(ctx, pgSizesSQL)
	tables, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (status.TableSize, error) {
		t := status.TableSize{Engine: Postgres}
		err := row.Scan(&t.Name, &t.Bytes, &t.Rows)
		return t, err
	})
	if err != nil {
		return nil, err
	}
	nodes, err := s.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	sums := map[string]parts{}
	for _, node := range nodes {
		if err := addParts(ctx, node, s.Cluster != "", sums); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(sums), func(a, b string) int {
		return cmp.Or(cmp.Compare(sums[b].bytes, sums[a].bytes), cmp.Compare(a, b))
	}) {
		p := sums[name]
		tables = append(tables, status.TableSize{
			Engine: ClickHouse, Name: name, Bytes: p.bytes, Rows: p.rows, Parts: p.count, Compression: float64(p.raw) / float64(max(p.packed, 1)),
		})
	}
	return tables, nil
}

type parts struct{ bytes, rows, count, raw, packed int64 }

func addParts(ctx context.Context, node db.Node, sharded bool, sums map[string]parts) error {
	var flag int64
	if sharded {
		flag = 1
	}
	rows, err := node.CH.Query(ctx, chSizesSQL, db.CHNumber("sharded", flag))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		var p parts
		if err := rows.Scan(&name, &p.bytes, &p.rows, &p.count, &p.raw, &p.packed); err != nil {
			return err
		}
		sum := sums[name]
		sums[name] = parts{sum.bytes + p.bytes, sum.rows + p.rows, sum.count + p.count, sum.raw + p.raw, sum.packed + p.packed}
	}
	return rows.Err()
}
