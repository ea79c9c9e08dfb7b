package records

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode"
	"unicode/utf16"
)

// members cuts an object into its members, each with the depth of its value. Decoding into a map
// would lose their order, a repeated name and the digits of numbers. On text that is not valid JSON
// only the depth means anything.
func members(object []byte, each func(name, value []byte, depth int) error) error {
	var name []byte
	start, depth, deepest := 1, 0, 0
	for i := 1; i < len(object); i++ {
		switch c := object[i]; {
		case c == '"':
			for i++; i < len(object) && object[i] != '"'; i++ {
				if object[i] == '\\' {
					i++
				}
			}
		case c == '{' || c == '[':
			depth++
			if deepest = max(deepest, depth); deepest > maxDepth {
				return each(name, nil, deepest)
			}
		case depth > 0:
			if c == '}' || c == ']' {
				depth--
			}
		case c == ':':
			name, start = bytes.TrimSpace(object[start:i]), i+1
		case name != nil && (c == ',' || c == '}'):
			if err := each(name, bytes.TrimSpace(object[start:i]), deepest); err != nil {
				return err
			}
			name, start, deepest = nil, i+1, 0
		}
	}
	return nil
}

// unquote returns a JSON string's text, and nothing for what is not one.
func unquote(quoted []byte) string {
	if len(quoted) >= 2 && bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text)
	return text
}

// replaceUnstorable overwrites, in valid JSON, each \u0000 and each half of a surrogate pair that
// lacks the other, and counts them.
func replaceUnstorable(text []byte) (replaced int64) {
	const width = len(`\u0000`)
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return replaced
		}
		text = text[i:]
		switch r := escaped(text); {
		case r > 0 && utf16.DecodeRune(r, escaped(text[width:])) != unicode.ReplacementChar:
			text = text[width:]
		case r == 0 || utf16.IsSurrogate(r):
			copy(text, `\ufffd`)
			replaced++
		}
		text = text[2:]
	}
}

// escaped returns the code of the \u escape that text begins with, or -1.
func escaped(text []byte) rune {
	if !bytes.HasPrefix(text, []byte(`\u`)) {
		return -1
	}
	code, _ := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(code)
}
