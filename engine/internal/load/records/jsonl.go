package records

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const toJSONLines = "Each line must hold one whole JSON object; `jq -c` writes them so, and `jq -c '.[]'` does from an array"

// Field is one member of a line's object.
type Field struct {
	Name string
	// Value is a string's own text, and any other value's JSON.
	Value    string
	IsString bool
}

// JSONLines reads one object from each line.
type JSONLines struct {
	// Replaced counts the escapes that Postgres cannot store, and that U+FFFD now stands for.
	Replaced int64

	lines  *bufio.Scanner
	line   int64
	fields []Field
}

// JSONLines reads the text as JSON Lines.
func (t *Text) JSONLines() *JSONLines {
	j := &JSONLines{lines: bufio.NewScanner(t.r)}
	j.lines.Buffer(make([]byte, headSize), maxLine+len("\r\n"))
	return j
}

// Line is that of the latest object.
func (j *JSONLines) Line() int64 { return j.line }

// Next returns an object's members in their order, which the next call overwrites, or io.EOF.
func (j *JSONLines) Next() ([]Field, error) {
	for j.lines.Scan() {
		j.line++
		// After a failed read the scanner hands over what it has, which is only part of a line.
		if line := bytes.TrimSpace(j.lines.Bytes()); len(line) > 0 && j.lines.Err() == nil {
			return j.parse(line)
		}
	}
	switch err := j.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, At(j.line+1, "", errLongLine)
	case err != nil:
		return nil, err
	}
	return nil, io.EOF
}

func (j *JSONLines) parse(line []byte) ([]Field, error) {
	if line[0] != '{' {
		return nil, At(j.line, "", errors.New("this is not a JSON object. "+toJSONLines))
	}
	valid := json.Valid(line)
	if valid {
		j.Replaced += replaceUnstorable(line)
	}
	j.fields = j.fields[:0]
	err := members(line, func(name, value []byte, depth int) error {
		switch {
		case depth > maxDepth:
			return At(j.line, unquote(name), fmt.Errorf("the value is nested more than %d deep, which is the limit. Flatten it, or store it as a string", maxDepth))
		case !valid:
			return nil
		case len(j.fields) == MaxColumns:
			return At(j.line, "", ErrWide)
		case !utf8.Valid(name) || !utf8.Valid(value):
			return At(j.line, unquote(name), errEncoding)
		case value[0] == '"':
			j.fields = append(j.fields, Field{Name: unquote(name), Value: unquote(value), IsString: true})
		default:
			j.fields = append(j.fields, Field{Name: unquote(name), Value: string(value)})
		}
		return nil
	})
	if err == nil && !valid {
		err = j.syntaxError(line)
	}
	return j.fields, err
}

func (j *JSONLines) syntaxError(line []byte) error {
	err := json.Unmarshal(line, new(json.RawMessage))
	column := int64(len(line))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		column = syntax.Offset
	}
	return fmt.Errorf("line %d, column %d: %w. %s", j.line, column, err, toJSONLines)
}
