package engine

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration is a setting such as "100ms", "1h30m" or "7d".
type Duration time.Duration

// UnmarshalText reads Go's spelling of a duration, or a number of days, in any letter case.
func (d *Duration) UnmarshalText(text []byte) error {
	plain := strings.ToLower(strings.Join(strings.Fields(string(text)), ""))
	if days, ok := strings.CutSuffix(plain, "d"); ok {
		if n, err := strconv.ParseFloat(days, 64); err == nil {
			plain = strconv.FormatFloat(24*n, 'f', -1, 64) + "h"
		}
	}
	parsed, err := time.ParseDuration(plain)
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a duration. Write a number and a unit, such as \"100ms\", \"1m\", \"2h\" or \"7d\"", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText is the inverse of UnmarshalText.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d Duration) String() string { return time.Duration(d).String() }

// Bytes is a setting such as "512MB" or "8GiB".
type Bytes int64

// UnmarshalText reads a number with a decimal or binary unit. It refuses a comma, which is a
// decimal point to some and a thousands separator to others.
func (b *Bytes) UnmarshalText(text []byte) error {
	parsed, err := humanize.ParseBytes(strings.TrimSpace(string(text)))
	if err != nil || parsed > math.MaxInt64 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size. Write a number and a unit, such as \"512MB\" or \"1.5GiB\"", text)
	}
	*b = Bytes(parsed)
	return nil
}

func (b Bytes) String() string { return humanize.IBytes(uint64(max(b, 0))) }
