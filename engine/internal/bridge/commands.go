package bridge

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
)

// RefusalsQuery is the Remote SQL that reads the constructs which the bridge has declined in the
// present transaction. It is the only way back to the client, since postgres_fdw drops notices.
const RefusalsQuery = "SELECT construct FROM ny_citibike_fn.bridge_refusals"

// command matches the fixed words of each statement that postgres_fdw sends to read a table. What
// follows an EXPLAIN or a DECLARE is left to the translator's parser.
var command = regexp.MustCompile(`^(?:` +
	`(EXPLAIN|SET|START TRANSACTION|COMMIT TRANSACTION|ABORT TRANSACTION|DEALLOCATE ALL) ?|` +
	`(DECLARE) (c\d+) CURSOR FOR\n|(FETCH) (\d{1,9}) FROM (c\d+)$|(CLOSE|MOVE BACKWARD ALL IN) (c\d+)$|` +
	`(SAVEPOINT|RELEASE SAVEPOINT|ROLLBACK TO SAVEPOINT) s(\d{1,9}))`)

// execute sends a statement's rows, if it has any, and returns its command tag.
func (s *session) execute(ctx context.Context, r request) (tag string, err error) {
	words := slices.DeleteFunc(command.FindStringSubmatch(r.sql), func(word string) bool { return word == "" })
	if len(words) == 0 {
		return "", errOnlyReads
	}
	rest, verb, args := r.sql[len(words[0]):], words[1], words[2:]
	number := func() int { n, _ := strconv.Atoi(args[0]); return n }
	switch verb {
	case "SET", "DEALLOCATE ALL": // values are always written as these settings ask
	case "START TRANSACTION":
		s.depth, s.refusals = 1, nil
	case "COMMIT TRANSACTION", "ABORT TRANSACTION":
		s.unwind(0)
		s.depth = 0
	case "SAVEPOINT":
		s.depth = number()
	case "ROLLBACK TO SAVEPOINT": // its RELEASE is in the same message
		s.unwind(number())
		s.release(number())
	case "RELEASE SAVEPOINT":
		s.release(number())
	case "EXPLAIN":
		s.explain(rest)
	case "DECLARE":
		return "DECLARE CURSOR", s.declare(ctx, args[0], rest, r.params)
	case "FETCH":
		rows, err := s.fetch(ctx, args[1], number())
		return "FETCH " + strconv.Itoa(rows), err
	case "MOVE BACKWARD ALL IN": // early minor versions of Postgres 15 rescan so
		return "MOVE 0", s.rewind(ctx, args[0])
	case "CLOSE":
		s.close(args[0])
	}
	return verb, nil
}

// explain never fails, since that would end the query, where a high price only makes Postgres do
// that part itself.
func (s *session) explain(sql string) {
	line := refusedEstimate
	tables := s.bridge.tables.Load()
	if statement, err := s.translate(tables, sql); err == nil {
		line = price(statement.Shape, len(statement.Columns), tables.Rows)
	}
	s.wire.describe(1)
	s.wire.send(&pgproto3.DataRow{Values: [][]byte{[]byte(line.String())}})
}

func (s *session) translate(tables *Tables, sql string) (*translate.Statement, error) {
	statement, err := tables.Catalog.Translate(sql)
	if refusal, ok := errors.AsType[*translate.Refusal](err); ok && !slices.Contains(s.refusals, refusal.Construct) {
		s.refusals = append(s.refusals, refusal.Construct)
	}
	return statement, err
}

func (s *session) declare(ctx context.Context, name, sql string, params [][]byte) error {
	c := &cursor{depth: s.depth, columns: 1, produce: listing(slices.Clone(s.refusals))}
	if sql != RefusalsQuery {
		statement, err := s.translate(s.bridge.tables.Load(), sql)
		if err != nil {
			return err
		}
		c.columns, c.produce = len(statement.Columns), s.query(statement, params)
	}
	s.close(name)
	s.cursors[name] = c
	c.start(ctx, &s.streams)
	return nil
}

func (s *session) rewind(ctx context.Context, name string) error {
	c, ok := s.cursors[name]
	if !ok {
		return errNoCursor
	}
	c.stop()
	c.start(ctx, &s.streams)
	return nil
}

func (s *session) fetch(ctx context.Context, name string, limit int) (int, error) {
	c, ok := s.cursors[name]
	if !ok {
		return 0, errNoCursor
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.cancel.Store(&cancel)
	s.wire.describe(c.columns)
	rows, err := c.fetch(ctx, limit, s.wire.write)
	if err != nil {
		s.close(name)
	}
	return rows, err
}
