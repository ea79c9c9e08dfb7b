package result

import (
	"bytes"
	"math/big"
	"slices"
	"strconv"
)

func (v *vector) big(row int) *big.Int {
	if v.width <= 8 {
		return big.NewInt(v.integer(row))
	}
	value := slices.Clone(v.at(row))
	slices.Reverse(value)
	n := new(big.Int).SetBytes(value)
	if value[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*v.width)))
	}
	return n
}

func (v *vector) appendNumber(dst []byte, row, decimals int) []byte {
	var buffer [80]byte
	if v.width > 8 {
		return appendScaled(dst, v.big(row).Append(buffer[:0], 10), v.scale, decimals)
	}
	if v.scale == 0 && decimals <= 0 {
		return strconv.AppendInt(dst, v.integer(row), 10)
	}
	return appendScaled(dst, strconv.AppendInt(buffer[:0], v.integer(row), 10), v.scale, decimals)
}

// appendScaled puts the point before the last scale digits. Those beyond decimals are zeros.
func appendScaled(dst, digits []byte, scale, decimals int) []byte {
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	units := max(len(digits)-scale, 0)
	if dst = append(dst, digits[:units]...); units == 0 {
		dst = append(dst, '0')
	}
	point := len(dst)
	dst = append(appendZeros(append(dst, '.'), scale-len(digits)), digits[units:]...)
	if decimals == Fewest {
		decimals = len(bytes.TrimRight(dst[point+1:], "0"))
	}
	if decimals == 0 {
		return dst[:point]
	}
	return appendZeros(dst, decimals-scale)[:point+1+decimals]
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

func power(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// appendAverage divides as Postgres does: to at least 16 significant digits, judged by the first
// digit in base 10000 of each operand, and with a half rounded away from zero.
func appendAverage(dst []byte, sum *big.Int, scale int, count int64) []byte {
	rows := big.NewInt(count)
	placeA, firstA := lead(sum, scale)
	placeB, firstB := lead(rows, 0)
	place := placeA - placeB
	if firstA <= firstB {
		place--
	}
	decimals := max(16-4*place, scale)
	twice := new(big.Int).Mul(sum, power(decimals-scale))
	twice.Quo(twice.Lsh(twice, 1), rows)
	twice.Add(twice, big.NewInt(int64(sum.Sign())))
	return appendScaled(dst, twice.Quo(twice, big.NewInt(2)).Append(nil, 10), decimals, decimals)
}

func lead(n *big.Int, scale int) (place, first int) {
	if n.Sign() == 0 {
		return 0, 0
	}
	padding := -scale & 3
	digits := appendZeros(new(big.Int).Abs(n).Append(nil, 10), padding)
	first, _ = strconv.Atoi(string(digits[:(len(digits)-1)%4+1]))
	return (len(digits)-1)/4 - (scale+padding)/4, first
}
