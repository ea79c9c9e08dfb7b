// Package spelling recognises numbers, dates and times in the ways that people and spreadsheets
// write them. Where a text has two readings, as 1.234 and 01/02/2024 do, it gives both, and the
// caller decides from the rest of the file.
package spelling

import (
	"slices"
	"strconv"
	"strings"
)

// Markers are the ways in which programs write that there is no value.
var Markers = []string{"", `\N`, "NULL", "null", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"}

// IsMarker reports whether text is one of the [Markers].
func IsMarker(text string) bool {
	return text == "" || len(text) <= len("NULL") && text[0]-'0' > 9 && slices.Contains(Markers, text)
}

// Mark is the sign before a number's decimals. The other one may then set off thousands.
type Mark byte

// The marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

// Other returns the sign that sets off thousands.
func (m Mark) Other() Mark { return Point + Comma - m }

// Spacers set off thousands under either mark. A plain space does not, since it does in phone numbers.
const Spacers = "\u00a0\u202f'’"

// Minus is the sign that typeset tables have in place of a hyphen.
const Minus = "\u2212"

// Number is the outline of a number.
type Number struct {
	// Whole has the sign and the digits before the mark, with nothing between them.
	Whole string
	// Decimals are the digits after the mark.
	Decimals string
	Exponent int
	// Grouped, Marked and Scaled say that it has thousands set off, the mark, and an exponent.
	Grouped, Marked, Scaled bool
}

// ParseNumber reads digits with an optional sign, thousands, decimals and exponent.
func ParseNumber(text string, mark Mark) (n Number, ok bool) {
	if rest, found := strings.CutPrefix(text, Minus); found {
		text = "-" + rest
	}
	signs := signLength(text)
	lead := digitRun(text[signs:])
	n.Whole, text = text[:signs+lead], text[signs+lead:]
	for lead > 0 && lead <= 3 && n.Whole[signs] != '0' {
		rest, found := cutGroupSign(text, mark)
		if !found || digitRun(rest) != 3 || len(n.Whole) > 100 {
			break
		}
		n.Whole, n.Grouped, text = n.Whole+rest[:3], true, rest[3:]
	}
	if text != "" && text[0] == byte(mark) {
		end := 1 + digitRun(text[1:])
		n.Decimals, n.Marked, text = text[1:end], true, text[end:]
		if n.Decimals == "" {
			return n, false
		}
	}
	if text != "" && text[0]|0x20 == 'e' {
		exponent, err := strconv.ParseInt(text[1:], 10, 16)
		if err != nil {
			return n, false
		}
		n.Exponent, n.Scaled, text = int(exponent), true, ""
	}
	return n, text == "" && (lead > 0 || n.Marked)
}

// Digits returns the digits before the mark.
func (n Number) Digits() string { return n.Whole[signLength(n.Whole):] }

func cutGroupSign(text string, mark Mark) (rest string, found bool) {
	if text == "" || text[0] == byte(mark) {
		return text, false
	}
	if text[0] == byte(mark.Other()) {
		return text[1:], true
	}
	for _, spacer := range Spacers {
		if rest, found = strings.CutPrefix(text, string(spacer)); found {
			break
		}
	}
	return rest, found
}

func signLength(text string) int {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return 1
	}
	return 0
}

func digitRun(text string) (n int) {
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}
