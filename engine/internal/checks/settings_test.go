package checks

import (
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestSettingsAreJudgedWithARemedy(t *testing.T) {
	var none, mirrored status.Status
	mirrored.Slots.Value.Slots = []status.Slot{{Ours: true}}
	for name, c := range map[string]struct {
		got  finding
		want status.Outcome
	}{
		"no PostGIS":               {postGIS(postgresFacts{}, none), status.Fail},
		"PostGIS not yet created":  {postGIS(postgresFacts{postGISAvailable: true}, none), status.Warn},
		"wal_level replica":        {walLevel(postgresFacts{walLevel: "replica"}, none), status.Fail},
		"no slot for the mirror":   {freeSlots(postgresFacts{freeSenders: 5}, none), status.Fail},
		"no slot beside ours":      {freeSlots(postgresFacts{freeSenders: 5}, mirrored), status.Warn},
		"one slot beside ours":     {freeSlots(postgresFacts{freeSlots: 1, freeSenders: 1}, mirrored), status.Pass},
		"no cap":                   {slotCap(postgresFacts{slotCap: "-1"}, none), status.Warn},
		"a linguistic collation":   {collation(postgresFacts{collation: "en_US.UTF-8"}, none), status.Warn},
		"a byte collation":         {collation(postgresFacts{collation: "C.UTF-8"}, none), status.Pass},
		"pg_clickhouse 0.3":        {pgClickHouse(postgresFacts{pgClickHouse: "0.3"}, none), status.Warn},
		"pg_clickhouse 0.11":       {pgClickHouse(postgresFacts{pgClickHouse: "0.11"}, none), status.Pass},
		"clocks off in both ways":  {judgeSkew(-3*time.Second, 3*time.Second), status.Warn},
		"a clock an hour behind":   {judgeSkew(0, -time.Hour), status.Fail},
		"clocks that nearly agree": {judgeSkew(time.Second, 0), status.Pass},
	} {
		if c.got.outcome != c.want || (c.got.remedy == "") != (c.want == status.Pass) {
			t.Errorf("%s: got %+v, want %s", name, c.got, c.want)
		}
	}
}

func TestSkewLeavesOutTheTimeThatAskingTook(t *testing.T) {
	for _, offset := range []time.Duration{0, time.Hour, -time.Hour} {
		got, _ := skew(func(clock *time.Time) error { *clock = time.Now().Add(offset); return nil })
		if got.Round(time.Minute) != offset || (offset == 0 && got != 0) {
			t.Errorf("a clock off by %s: got %s", offset, got)
		}
	}
}
