package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

// A later change can hide a lost one, so journal is only ever appended to.
const stormTables = `CREATE TABLE churned (id int PRIMARY KEY, n int, body text);
	CREATE TABLE journal (id bigserial PRIMARY KEY, entry text);
	INSERT INTO churned SELECT i, 0, 'copied' FROM generate_series(1, 200) i`

// seed is fixed, so that a run can be repeated. CITIBIKE_TEST_SEED tries another.
func seed(t *testing.T) uint64 {
	seed, _ := strconv.ParseUint(os.Getenv("CITIBIKE_TEST_SEED"), 10, 64)
	t.Log("seed", seed)
	return seed
}

func randomChange(random *rand.Rand) string {
	id, other := random.IntN(300), random.IntN(300)
	switch n := random.IntN(200); {
	case n == 0:
		return "TRUNCATE churned"
	case n < 10:
		return fmt.Sprintf("UPDATE churned SET body = %s || n WHERE id = %d", longText, id)
	case n < 80:
		return fmt.Sprintf("INSERT INTO churned SELECT i, %d, 'inserted' FROM generate_series(%d, %[2]d + 9) i ON CONFLICT DO NOTHING", other, id)
	case n < 130:
		return fmt.Sprintf("UPDATE churned SET n = n + 1 WHERE id BETWEEN %d AND %[1]d + 9", id)
	case n < 165:
		return fmt.Sprintf("UPDATE churned SET id = %d WHERE id = %d AND NOT EXISTS (SELECT FROM churned WHERE id = %[1]d)", other, id)
	default:
		return fmt.Sprintf("DELETE FROM churned WHERE id BETWEEN %d AND %[1]d + 4", id)
	}
}

func randomTransaction(random *rand.Rand) string {
	statements := []string{"INSERT INTO journal (entry) SELECT md5(random()::text) FROM generate_series(1, 20)"}
	for range random.IntN(5) {
		statements = append(statements, randomChange(random))
	}
	switch random.IntN(10) {
	case 0:
		statements = append(statements, "SELECT 1 / 0") // rolls back
	case 1, 2: // as someone who waits for the mirror does, so that confirmations are frequent
		statements = append(statements, "SELECT pg_logical_emit_message(false, 'ny_citibike', '')")
	}
	return strings.Join(statements, "; ")
}

// write runs transactions on two connections until stop is called. Many fail, since Postgres is killed too.
func (s *storm) write() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var writers sync.WaitGroup
	for range 2 {
		random := rand.New(rand.NewPCG(s.random.Uint64(), 0))
		writers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(40 * time.Millisecond) {
				_, _ = s.PG.Exec(context.Background(), randomTransaction(random))
			}
		})
	}
	return func() { cancel(); writers.Wait() }
}

// endure applies the faults under writes, lets the mirror recover, and compares both sides row by row.
func (s *storm) endure(faults []fault) error {
	func() {
		defer s.write()()
		for _, f := range faults {
			// Most faults hit a mirror that is working again; the others hit its recovery.
			if s.random.IntN(4) > 0 {
				s.wait()
			}
			time.Sleep(time.Duration(s.random.IntN(200)) * time.Millisecond)
			s.t.Log("fault:", f.name)
			f.strike(s)
		}
	}()
	s.wait()
	s.PG.Reset()
	return errors.Join(s.differs("churned", "id", "n", "body"), s.differs("journal", "id", "entry"))
}

// draw returns n faults, with every kind among each run of as many.
func (s *storm) draw(n int) (drawn []fault) {
	for len(drawn) < n {
		for _, i := range s.random.Perm(len(faults)) {
			drawn = append(drawn, faults[i])
		}
	}
	return drawn[:n]
}

func TestBothSidesEndEqualAfterEveryKindOfFault(t *testing.T) {
	s := newStorm(t, false)
	testbed.Must(t, s.endure(s.draw(len(faults))))
	if rows := len(s.copied("journal", "id")); rows == 0 {
		t.Fatal("nothing was written")
	}
}

func TestFaultsCatchAMirrorThatConfirmsBeforeItInserts(t *testing.T) {
	s := newStorm(t, true)
	for range 40 {
		if err := s.endure([]fault{cutInsert}); err != nil {
			t.Logf("caught: %.200s", err)
			return
		}
	}
	t.Fatal("the broken mirror passed")
}
