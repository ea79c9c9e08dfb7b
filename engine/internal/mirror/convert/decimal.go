package convert

import "math/bits"

// The sign field of a binary numeric.
const (
	signMinus    = 0x4000
	signNaN      = 0xC000
	signInfinity = 0xD000
	signMinusInf = 0xF000
)

var powersOfTen = [...]uint64{1, 10, 100, 1000, 10000}

// int256 is a little-endian integer that is wide enough for any Decimal.
type int256 [4]uint64

func (n *int256) mulAdd(factor, carry uint64) {
	for i := range n {
		hi, lo := bits.Mul64(n[i], factor)
		var c uint64
		n[i], c = bits.Add64(lo, carry, 0)
		carry = hi + c
	}
}

func (n *int256) negate() {
	var borrow uint64
	for i := range n {
		n[i], borrow = bits.Sub64(0, n[i], borrow)
	}
}

func (n *int256) appendTo(dst []byte, width int) []byte {
	if width == 4 {
		return le.AppendUint32(dst, uint32(n[0]))
	}
	for _, word := range n[:width/8] {
		dst = le.AppendUint64(dst, word)
	}
	return dst
}

// decimalEncoder reads a numeric: a count of base-10000 digits, the weight of
// the first, a sign, a display scale, and the digits.
func decimalEncoder(t Type) encoder {
	var largest int256
	for range t.Precision {
		largest.mulAdd(10, 9)
	}
	width := t.width()
	return func(dst, v []byte) ([]byte, fit) {
		weight, sign, digits := int(int16(be.Uint16(v[2:]))), be.Uint16(v[4:]), v[8:]
		var n int256
		var fit fit
		switch {
		case sign == signNaN:
			fit = unknown
		case sign == signInfinity, sign == signMinusInf,
			len(digits) > 0 && magnitude(weight, be.Uint16(digits)) > t.Precision-t.Scale:
			n, fit = largest, clamped
		default:
			n, fit = scaled(digits, 4*weight+t.Scale)
		}
		if sign == signMinus || sign == signMinusInf {
			n.negate()
		}
		return n.appendTo(dst, width), fit
	}
}

// magnitude counts the decimal digits before the point.
func magnitude(weight int, first uint16) int {
	n := 4 * weight
	for ; first > 0; first /= 10 {
		n++
	}
	return n
}

// scaled sums the digits, the first of which stands for 10^exponent, and cuts off any fraction.
func scaled(digits []byte, exponent int) (n int256, fit fit) {
	zeros := 0
	for ; len(digits) > 0; digits, exponent = digits[2:], exponent-4 {
		digit, cut := uint64(be.Uint16(digits)), min(max(-exponent, 0), 4)
		n.mulAdd(powersOfTen[4-cut], digit/powersOfTen[cut])
		if digit%powersOfTen[cut] != 0 {
			fit = clamped
		}
		zeros = exponent
	}
	for ; zeros > 0; zeros -= 4 {
		n.mulAdd(powersOfTen[min(zeros, 4)], 0)
	}
	return n, fit
}
