package jsontree

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Limits on a number as written. They bound the cost of exact arithmetic.
const (
	MaxDigits   = 32
	MaxExponent = 32
)

// Errors of ParseDecimal. Each completes a Spanish sentence about the number.
var (
	ErrNotNumber = errors.New("no es un número")
	ErrTooLong   = fmt.Errorf("tiene más de %d dígitos o un exponente fuera de ±%d", MaxDigits, MaxExponent)
)

// Decimal is the exact value Digits × 10^Exponent in its shortest form, so that
// equal numbers are equal structs however they were spelled. Zero has no digits.
type Decimal struct {
	Negative bool
	Digits   string
	Exponent int
}

// ParseDecimal reads a JSON number, or the like of it in a string ("007", ".5").
func ParseDecimal(text string) (Decimal, error) {
	text, negative := strings.CutPrefix(text, "-")
	exponent := 0
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		var err error
		// Out of range, Atoi returns the nearest int, which the limit refuses.
		if exponent, err = strconv.Atoi(text[at+1:]); errors.Is(err, strconv.ErrSyntax) {
			return Decimal{}, ErrNotNumber
		}
		text = text[:at]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	if digits == "" || strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
		return Decimal{}, ErrNotNumber
	}
	if len(digits) > MaxDigits || exponent > MaxExponent || exponent < -MaxExponent {
		return Decimal{}, ErrTooLong
	}
	short := strings.TrimRight(digits, "0")
	if short == "" {
		return Decimal{}, nil
	}
	exponent += len(digits) - len(short) - len(fraction)
	return Decimal{Negative: negative, Digits: strings.TrimLeft(short, "0"), Exponent: exponent}, nil
}
