package translate

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/result"
)

// settings pins everything that the text's meaning rests on, whatever the server's profile says. A
// server ignores those that it does not know.
var settings = []ch.Setting{
	{Key: "join_use_nulls", Value: "1"},
	{Key: "join_default_strictness", Value: "ALL"},
	{Key: "allow_experimental_join_condition", Value: "1"},
	{Key: "enable_analyzer", Value: "1"},
	{Key: "cast_keep_nullable", Value: "1"},
	{Key: "transform_null_in", Value: "0"},
	{Key: "aggregate_functions_null_for_empty", Value: "0"},
	{Key: "empty_result_for_aggregation_by_empty_set", Value: "0"},
	{Key: "enable_extended_results_for_datetime_functions", Value: "1"},
	{Key: "precise_float_parsing", Value: "1"},
	{Key: "output_format_decimal_trailing_zeros", Value: "0"},
	{Key: "short_circuit_function_evaluation", Value: "enable"},
	{Key: "optimize_arithmetic_operations_in_aggregate_functions", Value: "0"},
	{Key: "optimize_rewrite_aggregate_function_with_if", Value: "0"},
	{Key: "compile_expressions", Value: "0"},
	{Key: "optimize_move_to_prewhere_if_final", Value: "0"},
	{Key: "skip_unavailable_shards", Value: "0"},
	{Key: "use_query_cache", Value: "0"},
	{Key: "low_cardinality_allow_in_native_format", Value: "0"},
}

var extremes = regexp.MustCompile(`\b(min|max)\w*\(`)

// settingsFor leaves aggregates compiled where it can, which is faster. Once compiled, min and max
// take a time before 1970 for the latest (ClickHouse 26.1 to 26.7).
func settingsFor(sql string) []ch.Setting {
	all := slices.Clip(settings)
	if extremes.MatchString(sql) {
		return append(all, ch.Setting{Key: "compile_aggregate_expressions", Value: "0"})
	}
	return all
}

// Query binds the text values of $1, $2 and so on, of which nil is NULL. The query calls each for
// every block that has rows. A block is valid only during that call. An error is a [*Refusal].
func (s *Statement) Query(params [][]byte, each func(*result.Block) error) (ch.Query, error) {
	bound, err := s.bind(params)
	block := result.NewBlock(s.Columns)
	return ch.Query{
		Body: s.SQL, Parameters: bound, Settings: settingsFor(s.SQL), Result: block,
		OnResult: func(context.Context, proto.Block) error {
			if block.Rows() == 0 {
				return nil
			}
			return each(block)
		},
	}, err
}

// failure is an error that a statement raises as it runs.
type failure struct{ code, message string }

var (
	dividedByZero = failure{"22012", "division by zero"}
	outOfRange    = failure{"22003", "integer out of range"}
	overflowed    = failure{"22003", "numeric field overflow"}
	negativeRoot  = failure{"2201F", "cannot take square root of a negative number"}
	// Postgres has an answer here, and ClickHouse has too few digits for it.
	tooManyDigits = failure{"0A000", refuse("a numeric of this many digits").Error()}
)

// when is SQL for 0 that raises the failure where the condition holds.
func (f failure) when(condition string) string {
	return fn("throwIf", fn("ifNull", condition, "0"), db.CHLiteral(f.message))
}

// Failure gives Postgres's SQLSTATE and message for an error of a running query that Postgres
// would have raised too, such as a division by zero. 0A000 is a value that only Postgres can handle.
func Failure(err error) (code, message string, ok bool) {
	exception, ok := errors.AsType[*clickhouse.Exception](err)
	if !ok {
		return "", "", false
	}
	raisedBy := proto.Error(exception.Code)
	switch raisedBy {
	case proto.ErrIllegalDivision:
		if strings.Contains(exception.Message, "minimal signed number") {
			return outOfRange.code, outOfRange.message, true
		}
		return dividedByZero.code, dividedByZero.message, true
	case proto.ErrCannotConvertType:
		return outOfRange.code, outOfRange.message, true
	case proto.ErrDecimalOverflow:
		return tooManyDigits.code, tooManyDigits.message, true
	}
	// The rest of the message quotes the expression, with the text of every failure in it.
	raised, _, _ := strings.Cut(exception.Message, ": while executing")
	for _, f := range []failure{dividedByZero, overflowed, negativeRoot, tooManyDigits} {
		if raisedBy == proto.ErrFunctionThrowIfValueIsNonZero && strings.Contains(raised, f.message) {
			return f.code, f.message, true
		}
	}
	return "", "", false
}
