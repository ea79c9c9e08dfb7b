package translate

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// mostCharacters bounds the length of a text, which Postgres holds to a gigabyte.
const mostCharacters = 1 << 30

func (q *query) textOperator(a expr, operator string, b expr) expr {
	switch operator {
	case "||":
		return strict(text, fn("concat", a.sql, b.sql), a, b)
	case "^@":
		return strict(boolean, fn("startsWith", a.sql, b.sql), a, b)
	}
	if strings.HasSuffix(operator, "*") {
		a, b = q.lower(a), q.lower(b)
	}
	if operator[0] == '!' {
		return infix(boolean, a, "NOT LIKE", pattern(b))
	}
	return infix(boolean, a, "LIKE", pattern(b))
}

// pattern drops the backslashes before plain characters, which ClickHouse would take literally.
func pattern(e expr) expr {
	if e.value == nil {
		return e.with(fn("replaceRegexpAll", e.sql, db.CHLiteral(`(?s)(\\[%_\\])|\\(.)`), db.CHLiteral(`\1\2`)))
	}
	var out strings.Builder
	var escaping bool
	for _, r := range *e.value {
		if escaping && strings.ContainsRune(`%_\`, r) {
			out.WriteByte('\\')
		}
		if escaping = r == '\\' && !escaping; !escaping {
			out.WriteRune(r)
		}
	}
	if escaping {
		panic(refuse("a LIKE pattern that ends in a backslash"))
	}
	return constant(text, out.String())
}

func (q *query) checkCase() {
	if !q.catalog.unicodeCase {
		panic(refuse("letter case in this database's locale"))
	}
}

// lower maps each letter by itself. ClickHouse would give İ a combining dot, and end a word in ς.
func (q *query) lower(e expr) expr {
	q.checkCase()
	if e.value != nil {
		return constant(text, strings.ToLower(*e.value))
	}
	return e.with(fn("lowerUTF8", fn("replaceAll", fn("replaceAll", e.sql, "'İ'", "'i'"), "'Σ'", "'σ'")))
}

// upper keeps a letter such as ß, for which ClickHouse would write two.
func (q *query) upper(e expr) expr {
	q.checkCase()
	const subscripted = "ᾀᾁᾂᾃᾄᾅᾆᾇᾐᾑᾒᾓᾔᾕᾖᾗᾠᾡᾢᾣᾤᾥᾦᾧᾳῃῳ" // these have a capital of one letter as well
	const each = `if(lengthUTF8(upperUTF8(%[1]s)) = lengthUTF8(%[1]s), upperUTF8(%[1]s), %[2]s)`
	letter := fmt.Sprintf(each, "_peerdb_letter", fn("translateUTF8", "_peerdb_letter", "'"+subscripted+"'", "'"+strings.Map(unicode.ToUpper, subscripted)+"'"))
	letters := fn("arrayStringConcat", fn("arrayMap", "_peerdb_letter -> "+letter, fn("ngrams", fn("ifNull", e.sql, "''"), "1")))
	if e.nullable {
		letters = fn("if", nullTest(e, true).sql, null, letters)
	}
	return e.with(fmt.Sprintf(each, e.sql, letters))
}

func (q *query) textFunction(name string, args []expr) (expr, bool) {
	e := args[0]
	if len(args) > 1 {
		return textPart(name, e, args[1:])
	}
	switch name {
	case "lower":
		return q.lower(e), true
	case "upper":
		return q.upper(e), true
	case "length", "char_length", "character_length":
		return sized(integer, fn("lengthUTF8", e.sql), mostCharacters, e), true
	case "octet_length":
		return sized(integer, fn("length", e.sql), mostCharacters, e), true
	case "btrim", "ltrim", "rtrim":
		return e.with(fn(map[string]string{"btrim": "trimBoth", "ltrim": "trimLeft", "rtrim": "trimRight"}[name], e.sql)), true
	}
	return expr{}, false
}

func textPart(name string, e expr, rest []expr) (expr, bool) {
	n, counted := rest[0].small()
	switch {
	case name == "starts_with":
		return strict(boolean, fn("startsWith", e.sql, rest[0].sql), e, rest[0]), true
	case (name == "strpos" || name == "position") && rest[0].kind == text:
		return sized(integer, fn("positionUTF8", e.sql, rest[0].sql), mostCharacters, e, rest[0]), true
	case name == "replace" && len(rest) == 2:
		return strict(text, fn("replaceAll", e.sql, rest[0].sql, rest[1].sql), e, rest[0], rest[1]), true
	case (name == "left" || name == "right") && counted && n > 0:
		return e.with(fn(name+"UTF8", e.sql, strconv.Itoa(n))), true
	case name != "substr" && name != "substring" || !counted || n < 1:
		return expr{}, false
	case len(rest) == 1:
		return e.with(fn("substringUTF8", e.sql, strconv.Itoa(n))), true
	}
	length, ok := rest[1].small()
	return e.with(fn("substringUTF8", e.sql, strconv.Itoa(n), strconv.Itoa(length))), ok && length >= 0
}
