package translate_test

import (
	"os"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

func TestBridgeGivesPostgresAnswers(t *testing.T) {
	p := mirrored(t, testbed.Fresh(t))
	t.Run("the same text means the same", p.sameText)
	t.Run("hourly averages show toHour and GROUP BY", p.hourlyAverages)
	t.Run("expressions are pushed", func(t *testing.T) {
		for _, expression := range cases(t, "expressions") {
			// postgres_fdw ships a computed column only as a key of a group.
			p.agree(t, "SELECT id, "+expression+" FROM samples GROUP BY 1, 2", true)
		}
	})
	t.Run("queries are pushed", func(t *testing.T) {
		for _, sql := range cases(t, "pushed") {
			p.agree(t, sql, true)
		}
	})
	t.Run("the rest is computed by Postgres", func(t *testing.T) {
		for _, sql := range cases(t, "kept") {
			p.agree(t, sql, false)
		}
	})
	t.Run("a query that runs often keeps its answer", func(t *testing.T) {
		// By default, ClickHouse compiles what it has run three times.
		for range 5 {
			p.agree(t, "SELECT ok, min(ts), max(at), max(n) FROM samples GROUP BY 1", true)
			p.agree(t, "SELECT ts, at, id FROM samples ORDER BY 1, 2 DESC, 3 LIMIT 50", true)
		}
	})
	t.Run("landing tables hide a repeated poll", p.landing)
	t.Run("generated queries", func(t *testing.T) { p.generated(t, 1, 250) })
}

func TestClusterGivesPostgresAnswers(t *testing.T) {
	p := mirrored(t, testbed.Cluster(t))
	for _, sql := range cases(t, "pushed") {
		p.agree(t, sql, true)
	}
	p.generated(t, 2, 60)
}

// cases reads a file that has one case on each line.
func cases(t *testing.T, name string) (lines []string) {
	data, err := os.ReadFile("testdata/" + name + ".sql")
	testbed.Must(t, err)
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") {
			lines = append(lines, line)
		}
	}
	return lines
}

// sameText has the expressions for which ClickHouse, given the same text, has another answer.
func (p *paths) sameText(t *testing.T) {
	for _, c := range []struct{ sql, want string }{
		{"SELECT i / 2 FROM samples WHERE i = 7 GROUP BY 1", "3"},
		{"SELECT max(1 / i) FROM samples WHERE i = 0", "22012"},
		{"SELECT max(1 / f) FROM samples WHERE f = 0", "22012"},
		{"SELECT round(avg(id)) FROM samples WHERE id IN (2, 3)", "3"},
		{"SELECT sum(id), min(id) FROM samples WHERE id < 0", "NULL|NULL"},
		{"SELECT length(t) FROM samples WHERE t = 'é' GROUP BY 1", "1"},
		{"SELECT lower(v) FROM samples WHERE v = 'É' GROUP BY 1", "é"},
		{"SELECT extract(dow FROM at) FROM samples WHERE at::date = '2024-03-10' GROUP BY 1", "0"},
		{"SELECT n::int FROM samples WHERE n = 2.7 GROUP BY 1", "3"},
		{"SELECT id NOT IN (2, NULL) FROM samples WHERE id = 1 GROUP BY 1", "NULL"},
	} {
		p.agree(t, c.sql, true)
		if got := p.remoteAnswer(t, c.sql); got != c.want {
			t.Errorf("%s gives %q, want %q", c.sql, got, c.want)
		}
	}
}

func (p *paths) remoteAnswer(t *testing.T, sql string) string {
	rewritten, err := p.link.Rewrite(t.Context(), sql)
	testbed.Must(t, err)
	lines, failed := answer(t, p.remote, rewritten.SQL)
	if failed != nil {
		return failed.Code
	}
	return strings.Join(lines[1:], "\n")
}

func (p *paths) hourlyAverages(t *testing.T) {
	const sql = `SELECT extract(hour FROM polled_at) AS hour, count(*), round(avg(num_bikes_available), 2)
		FROM station_status GROUP BY 1 ORDER BY 1`
	p.agree(t, sql, true)
	text, _ := p.sent(t, sql)
	if !strings.HasPrefix(text, "SELECT toHour(polled_at), count(), ") || !strings.Contains(text, "GROUP BY toHour(polled_at)") {
		t.Errorf("ClickHouse was sent:\n%s", text)
	}
}

func (p *paths) landing(t *testing.T) {
	for _, bikes := range []string{"3", "4"} {
		p.ExecCH(t, `INSERT INTO ny_citibike.gbfs_status (polled_at, station_id, num_bikes_available, is_renting)
			VALUES ('2024-03-10 07:00:00', 'é', `+bikes+`, true)`)
	}
	got := p.remoteAnswer(t, `SELECT station_id, polled_at, date_trunc('day', polled_at), is_renting, sum(num_bikes_available), max(last_reported)
		FROM gbfs_status WHERE polled_at > '2024-03-10 06:59:59.5+00' GROUP BY 1, 2, 3, 4`)
	testbed.Must(t, testbed.Equal(got, "é|2024-03-10 07:00:00+00|2024-03-10 00:00:00+00|t|4|NULL"))
}
