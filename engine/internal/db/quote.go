package db

import (
	"strings"

	"github.com/jackc/pgx/v5"
)

var (
	pgLiteral = strings.NewReplacer(`\`, `\\`, `'`, `''`)
	chIdent   = strings.NewReplacer(`\`, `\\`, "`", "\\`", "\x00", `\0`)
	chLiteral = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\x00", `\0`)
)

// PGIdent quotes a Postgres name; several parts are joined by dots.
func PGIdent(parts ...string) string { return pgx.Identifier(parts).Sanitize() }

// PGLiteral quotes text for Postgres statements that take no parameters, such as DDL. It holds
// whatever standard_conforming_strings says.
func PGLiteral(text string) string {
	quoted := "'" + pgLiteral.Replace(text) + "'"
	if strings.Contains(text, `\`) {
		return "E" + quoted
	}
	return quoted
}

// CHIdent quotes a ClickHouse name; several parts are joined by dots.
func CHIdent(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = "`" + chIdent.Replace(part) + "`"
	}
	return strings.Join(quoted, ".")
}

// CHLiteral quotes text for ClickHouse statements that take no parameters, such as DDL.
func CHLiteral(text string) string { return "'" + chLiteral.Replace(text) + "'" }

// Storable replaces what Postgres cannot keep in a text value: NUL and invalid UTF-8.
func Storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
