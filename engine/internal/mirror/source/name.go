package source

import (
	"fmt"
	"regexp"
	"strings"
)

// Name is a table's name as a user gave it. It matches a table of exactly that
// spelling, or else one in lower case.
type Name struct{ Schema, Table string }

const namePart = `\s*("(?:[^"]|"")+"|[^."\s](?:[^."]*[^."\s])?)\s*`

var namePattern = regexp.MustCompile(`^(?:` + namePart + `\.)?` + namePart + `$`)

// ParseName reads schema.table, where either part may be in double quotes. A bare name is in public.
func ParseName(text string) (Name, error) {
	parts := namePattern.FindStringSubmatch(text)
	if parts == nil {
		return Name{}, fmt.Errorf("%q is not a table's name. Write it as schema.table, with double quotes around a part that holds a dot", text)
	}
	if parts[1] == "" {
		parts[1] = "public"
	}
	return Name{unquote(parts[1]), unquote(parts[2])}, nil
}

func unquote(part string) string {
	if part[0] != '"' {
		return part
	}
	return strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
}

func (n Name) String() string { return n.Schema + "." + n.Table }
