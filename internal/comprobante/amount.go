package comprobante

import (
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"
)

// Amount is a sum of dollars that has been rounded, held as whole cents so that
// it adds and compares exactly. Whatever multiplies or divides does so in
// decimals and comes back through round.
type Amount int64

// maxAmount is the most that the schemas' fourteen digits hold.
const maxAmount Amount = 1e14 - 1

var (
	one        = decimal.New(1, 0)
	hundred    = decimal.New(100, 0)
	cent       = decimal.New(1, -2)
	pastAmount = (maxAmount + 1).decimal()
)

// round is the one rounding to cents: half up. A value too large for the schemas
// becomes the first such amount, which Build refuses, so sums cannot overflow.
func round(exact decimal.Decimal) Amount {
	rounded := exact.Round(2)
	if rounded.Cmp(pastAmount) >= 0 {
		return maxAmount + 1
	}
	return Amount(rounded.CoefficientInt64())
}

func (a Amount) decimal() decimal.Decimal { return decimal.New(int64(a), -2) }

// percent is the exact, unrounded share of a.
func (a Amount) percent(rate decimal.Decimal) decimal.Decimal {
	return decimal.New(int64(a), -4).Mul(rate)
}

// String writes the amount with two decimals, "75.00".
func (a Amount) String() string {
	if a < 0 {
		return "-" + (-a).String()
	}
	text := strconv.AppendInt(make([]byte, 0, 24), int64(a/100), 10)
	return string(append(text, '.', byte('0'+a/10%10), byte('0'+a%10)))
}

// MarshalText makes the amount a two-decimal string in JSON.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (a *Amount) UnmarshalText(text []byte) error {
	value, err := decimal.NewFromString(string(text))
	if err != nil {
		return fmt.Errorf("reading an amount: %w", err)
	}
	*a = round(value)
	return nil
}
