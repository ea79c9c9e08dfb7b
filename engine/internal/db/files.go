package db

import (
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	chfiles "github.com/citibike-tui/citibike-tui/clickhouse"
	pgfiles "github.com/citibike-tui/citibike-tui/sql"
)

const sectionMark = "-- name: "

// PG returns a file under sql/, such as "control/routes.sql". With "#read" after the path it returns
// only the section that follows the line "-- name: read". It panics when there is no such file or
// section, so call it in a package-level variable, where every test meets the mistake.
func PG(ref string) string { return embedded(pgfiles.Files, ref) }

// CH is [PG] for the files under clickhouse/.
func CH(ref string) string { return embedded(chfiles.Files, ref) }

func embedded(files fs.FS, ref string) string {
	path, section, sectioned := strings.Cut(ref, "#")
	data, err := fs.ReadFile(files, path)
	if err != nil {
		panic(err)
	}
	text := string(data)
	if sectioned {
		var found bool
		if _, text, found = strings.Cut(text, sectionMark+section+"\n"); !found {
			panic("no SQL section " + ref)
		}
		text, _, _ = strings.Cut(text, "\n"+sectionMark)
	}
	return strings.TrimSpace(text)
}

// RenderPG fills a text/template of Postgres SQL. The functions ident and literal quote, and join
// joins a list. It panics on a mistake in the template, which no input can cause.
func RenderPG[T any](text string, data T) string {
	return render(text, template.FuncMap{"ident": PGIdent, "literal": PGLiteral, "join": strings.Join}, data)
}

// RenderCH is [RenderPG] for ClickHouse.
func RenderCH[T any](text string, data T) string {
	return render(text, template.FuncMap{"ident": CHIdent, "literal": CHLiteral, "join": strings.Join}, data)
}

func render[T any](text string, funcs template.FuncMap, data T) string {
	var out strings.Builder
	parsed := template.Must(template.New("sql").Funcs(funcs).Option("missingkey=error").Parse(text))
	if err := parsed.Execute(&out, data); err != nil {
		panic(fmt.Errorf("SQL template: %w", err))
	}
	return out.String()
}

// Statements splits a ClickHouse script, which the server takes one statement at a time, at each
// semicolon that ends a line. Split before rendering, so that no value can end a statement.
func Statements(script string) []string {
	var statements []string
	for statement := range strings.SplitSeq(script+"\n", ";\n") {
		if statement = strings.TrimSpace(statement); statement != "" {
			statements = append(statements, statement)
		}
	}
	return statements
}
