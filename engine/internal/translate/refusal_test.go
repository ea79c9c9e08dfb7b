package translate

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

func smallCatalog(collate, ctype, provider string) *Catalog {
	of := func(oid uint32, stored string) column {
		return column{pg: convert.PGType{OID: oid, ElementOID: oid}, stored: stored}
	}
	c := &Catalog{tables: map[string]*table{"t": {from: "t", columns: map[string]column{
		"i": of(pgtype.Int4OID, "Int32"), "s": of(pgtype.TextOID, "String"), "at": of(pgtype.TimestamptzOID, "DateTime64(6, 'UTC')"),
	}}}}
	c.setLocale(collate, ctype, provider)
	return c
}

func construct(err error) string {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Construct
	}
	return ""
}

func TestRefusalNamesTheConstruct(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT md5(s) FROM t":                                              "the function md5(text)",
		"SELECT i FROM t WHERE (s ~ 'a')":                                   "the operator text ~ text",
		"SELECT i FROM t WHERE (at < 'infinity')":                           `the timestamptz value "infinity"`,
		"SELECT i FROM t WHERE (s ~~ E'a\\\\'::text)":                       "a LIKE pattern that ends in a backslash",
		"SELECT ny_citibike_fn.timezone('Mars/Base'::refcursor, at) FROM t": `the time zone "mars/base"`,
		"SELECT geom FROM t":                                                "the column t.geom, which ClickHouse does not have,",
		"SELECT i FROM t FOR UPDATE":                                        "locking rows",
		"SELECT i FROM url('x')":                                            "this form of FROM",
		"SELECT sleep(3) FROM t":                                            "the function sleep(integer)",
		"SELECT i FROM t; SELECT i FROM t":                                  "anything but one SELECT",
		"DELETE FROM t":                                                     "anything but one SELECT",
		"SELECT i FROM t WHERE (at > $1::interval)":                         "a parameter of type interval",
		"SELECT " + strings.Repeat("upper(", 30) + "s" + strings.Repeat(")", 30) + " FROM t": "a statement of more than 255 kB",
	} {
		if _, err := smallCatalog("C", "C.UTF-8", "c").Translate(sql); construct(err) != want {
			t.Errorf("%.60s: got %v, want the refusal of %s", sql, err, want)
		}
	}
}

func TestTextIsSortedAndCasedOnlyWhereTheLocaleAgrees(t *testing.T) {
	for _, c := range []struct {
		collate, ctype, provider string
		sorts, cases             bool
	}{
		{"C", "C.UTF-8", "c", true, true}, {"C", "C", "c", true, false}, {"en_US.UTF-8", "en_US.UTF-8", "c", false, true},
		{"tr_TR.UTF-8", "tr_TR.UTF-8", "c", false, false}, {"C", "C.UTF-8", "i", false, false},
	} {
		for sql, want := range map[string]bool{
			"SELECT i FROM t ORDER BY s": c.sorts, "SELECT max(s) FROM t": c.sorts, "SELECT lower(s) FROM t": c.cases, "SELECT i FROM t WHERE (s = 'a')": true,
		} {
			if _, err := smallCatalog(c.collate, c.ctype, c.provider).Translate(sql); (err == nil) != want {
				t.Errorf("%s under %v: %v", sql, c, err)
			}
		}
	}
}

func TestParameterThatIsNotOfItsTypeIsRefused(t *testing.T) {
	s, err := smallCatalog("C", "C", "c").Translate("SELECT s FROM t WHERE (i = $1::integer)")
	if err != nil {
		t.Fatal(err)
	}
	for _, values := range [][][]byte{{[]byte("1 OR 1")}, nil} {
		if _, err := s.Query(values, nil); construct(err) == "" {
			t.Errorf("%q: got %v, want a refusal", values, err)
		}
	}
}
