package main

import (
	"encoding/json"
	"io"
	"strings"
	"unicode"
)

// printable keeps text from a feed, a file or a server from acting on the terminal. Line ends and
// tabs stay.
func printable(text string) string { return strings.Map(printableRune, text) }

func printableRune(r rune) rune {
	if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
		return unicode.ReplacementChar
	}
	return r
}

// oneLine is printable, for a cell of a table.
func oneLine(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
