// Package convert turns Postgres values into ClickHouse columns.
//
// The initial copy, the stream and verify all read values in Postgres's binary
// form and append them to a [Block], which holds them in ClickHouse's native
// form. There is one conversion, so the three cannot disagree. A value that
// ClickHouse cannot hold is clamped to the nearest one that it can, and counted.
package convert

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"
)

// Kind is a family of Postgres types that convert alike.
type Kind string

// The kinds. Text is every type whose binary form is its text. Other is every
// type that only Postgres can print.
const (
	Int16       Kind = "int16"
	Int32       Kind = "int32"
	Int64       Kind = "int64"
	Float32     Kind = "float32"
	Float64     Kind = "float64"
	Decimal     Kind = "decimal"
	Bool        Kind = "bool"
	UUID        Kind = "uuid"
	Date        Kind = "date"
	Time        Kind = "time"
	Timestamp   Kind = "timestamp"
	Timestamptz Kind = "timestamptz"
	Text        Kind = "text"
	Enum        Kind = "enum"
	Bytea       Kind = "bytea"
	JSON        Kind = "json"
	JSONB       Kind = "jsonb"
	Geometry    Kind = "geometry"
	Other       Kind = "other"
)

// A numeric with no declared precision gets half of ClickHouse's digits on each side of the point.
const (
	maxPrecision = 76
	defaultScale = 38
)

// Type says how one column is held in ClickHouse.
type Type struct {
	Kind      Kind
	Precision int  `json:",omitempty"`
	Scale     int  `json:",omitempty"`
	Array     bool `json:",omitempty"` // Kind then describes the elements
	Nullable  bool `json:",omitempty"`
	// OID is the type as which Postgres prints a value of kind Other.
	OID uint32 `json:",omitempty"`
}

// PGType is what the catalog says of a column's type, with domains resolved.
type PGType struct {
	OID      uint32
	Modifier int32
	// Dimensions is 0 for a scalar. The Element fields describe a scalar itself.
	Dimensions    int
	ElementOID    uint32
	ElementName   string
	ElementIsEnum bool
	NotNull       bool
	InKey         bool
}

var kindByOID = map[uint32]Kind{
	pgtype.Int2OID: Int16, pgtype.Int4OID: Int32, pgtype.Int8OID: Int64,
	pgtype.Float4OID: Float32, pgtype.Float8OID: Float64, pgtype.NumericOID: Decimal,
	pgtype.BoolOID: Bool, pgtype.UUIDOID: UUID, pgtype.ByteaOID: Bytea,
	pgtype.DateOID: Date, pgtype.TimeOID: Time,
	pgtype.TimestampOID: Timestamp, pgtype.TimestamptzOID: Timestamptz,
	pgtype.TextOID: Text, pgtype.VarcharOID: Text, pgtype.BPCharOID: Text, pgtype.NameOID: Text,
	pgtype.JSONOID: JSON, pgtype.JSONBOID: JSONB,
}

// An extension's types have no fixed OID.
var kindByName = map[string]Kind{"geometry": Geometry, "geography": Geometry, "citext": Text}

// Map chooses the ClickHouse form of a Postgres type.
func Map(pg PGType) Type {
	t := Type{Kind: kindByOID[pg.ElementOID], Array: pg.Dimensions > 0, Nullable: !pg.NotNull}
	switch {
	case pg.ElementIsEnum:
		t.Kind = Enum
	case t.Kind == "":
		t.Kind = kindByName[pg.ElementName]
	case t.Kind == Decimal:
		t.Precision, t.Scale = decimalSize(pg.Modifier)
	}
	// ClickHouse does not order by an array whose elements may be NULL.
	if t.Kind == "" || pg.Dimensions > 1 || t.Array && pg.InKey || t.Precision > maxPrecision {
		return Type{Kind: Other, Nullable: t.Nullable, OID: pg.OID}
	}
	return t
}

// decimalSize unpacks a numeric's modifier. Postgres allows a scale below zero
// or above the precision, and ClickHouse allows neither.
func decimalSize(modifier int32) (precision, scale int) {
	if modifier < 0 {
		return maxPrecision, defaultScale
	}
	precision = int((modifier - 4) >> 16)
	scale = int(((modifier-4)&0x7ff)^1024) - 1024
	if scale < 0 {
		return precision - scale, 0
	}
	return max(precision, scale), scale
}

// ClickHouse returns the column's type in ClickHouse. An array cannot be
// Nullable there: see [NullFlag].
func (t Type) ClickHouse() string {
	switch {
	case t.Array:
		return "Array(Nullable(" + t.scalar() + "))"
	case t.Nullable:
		return "Nullable(" + t.scalar() + ")"
	}
	return t.scalar()
}

// IsString reports whether the column, or each of its elements, is a String.
func (t Type) IsString() bool { return t.width() == 0 }

// HasNullFlag reports whether the column has a [NullFlag] column beside it.
func (t Type) HasNullFlag() bool { return t.Array && t.Nullable }

// NullFlag names the Bool column that tells a NULL array from an empty one.
func NullFlag(column string) string { return "_peerdb_null_" + column }

var scalars = map[Kind]struct {
	name  string
	width int
}{
	Int16: {"Int16", 2}, Int32: {"Int32", 4}, Int64: {"Int64", 8},
	Float32: {"Float32", 4}, Float64: {"Float64", 8},
	Bool: {"Bool", 1}, UUID: {"UUID", 16}, Date: {"Date32", 4},
	Time:        {"DateTime64(6, 'UTC')", 8},
	Timestamp:   {"DateTime64(6, 'UTC')", 8},
	Timestamptz: {"DateTime64(6, 'UTC')", 8},
}

func (t Type) scalar() string {
	if t.Kind == Decimal {
		return fmt.Sprintf("Decimal(%d, %d)", t.Precision, t.Scale)
	}
	if s, ok := scalars[t.Kind]; ok {
		return s.name
	}
	return "String"
}

// width is the size of one value, and 0 for a String.
func (t Type) width() int {
	switch {
	case t.Kind != Decimal:
		return scalars[t.Kind].width
	case t.Precision <= 9:
		return 4
	case t.Precision <= 18:
		return 8
	case t.Precision <= 38:
		return 16
	}
	return 32
}
