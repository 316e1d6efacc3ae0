package comprobante

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/unavez/unavez/internal/jsontree"
)

// Number is an exact, optional number of a request: a JSON number or a string.
type Number struct {
	value decimal.Decimal
	given bool
}

func (n Number) amount() Amount {
	if !n.given {
		return 0
	}
	return round(n.value)
}

func (n Number) or(otherwise decimal.Decimal) decimal.Decimal {
	if !n.given {
		return otherwise
	}
	return n.value
}

// text is the number in its shortest form, or "" if it was not given.
func (n Number) text() string {
	if !n.given {
		return ""
	}
	return n.value.String()
}

// maxWholeDigits is what the schemas leave before the point, in amounts (14 - 2)
// as in quantities and prices (18 - 6).
const maxWholeDigits = 12

func (m *member) number(from jsontree.Value) (Number, *problem) {
	if from.Kind != jsontree.Number && from.Kind != jsontree.String {
		return Number{}, problemf(codeType, "Debe ser un número.")
	}
	text := CleanText(from.Text)
	parsed, err := jsontree.ParseDecimal(strings.TrimPrefix(text, "+"))
	switch {
	case errors.Is(err, jsontree.ErrNotNumber) && strings.Contains(text, ","):
		return Number{}, problemf(codeFormat, "%.40q lleva coma. Use punto decimal y ningún separador de miles, como en 1234.50.", text)
	case errors.Is(err, jsontree.ErrNotNumber):
		return Number{}, problemf(codeFormat, "%.40q no es un número. Escriba solo cifras y punto decimal, sin símbolos ni espacios, como en 1234.50.", text)
	case err != nil:
		return Number{}, problemf(codeRange, "El número %s.", err)
	case len(parsed.Digits)+parsed.Exponent > maxWholeDigits:
		return Number{}, problemf(codeRange, "Es demasiado grande: el SRI admite %d cifras enteras.", maxWholeDigits)
	}
	value, ok := withDecimals(parsed, m.decimals)
	switch {
	case !ok && m.decimals == 0:
		return Number{}, problemf(codeDecimals, "%s debe ser un número entero.", text)
	case !ok:
		return Number{}, problemf(codeDecimals, "%s tiene más de %d decimales, que es el máximo del SRI. Redondéelo.", text, m.decimals)
	case parsed.Negative && !value.IsZero():
		return Number{}, problemf(codeRange, "No puede ser negativo.")
	case m.positive && value.IsZero():
		return Number{}, problemf(codeRange, "Debe ser mayor que cero.")
	case !m.maximum.IsZero() && value.GreaterThan(m.maximum):
		return Number{}, problemf(codeRange, "No puede ser mayor que %s.", m.maximum)
	}
	return Number{value, true}, nil
}

// floatNoise is the most that binary floating point adds to sums of everyday size.
var floatNoise = decimal.New(1, -9)

// withDecimals returns a number's absolute value, unless it has more decimals
// than allowed. The noise in 0.30000000000000004 does not count as decimals.
func withDecimals(n jsontree.Decimal, decimals int) (decimal.Decimal, bool) {
	if -n.Exponent <= decimals {
		// With at most 12 + 6 digits it fits; zero has none, and gives 0.
		digits, _ := strconv.ParseInt(n.Digits, 10, 64)
		return decimal.New(digits, int32(n.Exponent)), true
	}
	exact := decimal.RequireFromString(n.Digits).Shift(int32(n.Exponent))
	rounded := exact.Round(int32(decimals))
	// A float64 holds 15 digits for certain, so a large one has more noise.
	return rounded, exact.Sub(rounded).Abs().LessThan(decimal.Max(floatNoise, exact.Shift(-15)))
}

var tarifaRule = member{decimals: 2}

func readTarifa(from jsontree.Value) (Tarifa, *problem) {
	if from.Kind == jsontree.String {
		text := CleanText(from.Text)
		if word := Tarifa(strings.TrimSuffix(keyword(text), "_de_iva")); word == exento || word == noObjeto {
			return word, nil
		}
		from.Text = strings.TrimSuffix(text, "%")
	}
	if len(from.Text) <= 2 && isDigits(from.Text) && from.Text[0] != '0' {
		return Tarifa(from.Text), nil
	}
	n, p := tarifaRule.number(from)
	switch {
	case p != nil && strings.Contains(from.Text, ","):
		return "", p
	case p != nil:
		return "", problemf(codeValue, `Debe ser el porcentaje de IVA, como 15 o 0, o bien "exento" o "no_objeto".`)
	case isFraction(n.value):
		return "", problemf(codeValue, "%s parece una fracción. Escriba el porcentaje: %s.", n.value, n.value.Shift(2))
	}
	return Tarifa(n.text()), nil
}

func readDate(from jsontree.Value) (Date, *problem) {
	text := CleanText(from.Text)
	date, err := ParseDate(text)
	switch {
	case err == nil:
		return date, nil
	case strings.Contains(text, ":"):
		return "", problemf(codeDate, "%.40q lleva hora. Envíe solo el día en Ecuador, como 2027-01-31.", text)
	}
	return "", problemf(codeDate, "No es una fecha válida de este siglo. Escríbala como 2027-01-31 o, con el día primero, 31/01/2027.")
}

func readBool(from jsontree.Value) (bool, *problem) {
	value, ok := truth[keyword(CleanText(from.Text))]
	if !ok {
		return false, problemf(codeType, "Debe ser true o false.")
	}
	return value, nil
}

// text reads a string member. A number stands for its digits, since codes and
// references often are numbers in the client's system.
func (m *member) text(from jsontree.Value) (text string, p *problem) {
	if from.Kind != jsontree.String && from.Kind != jsontree.Number {
		return "", problemf(codeType, "Debe ser un texto.")
	}
	text = CleanText(from.Text)
	if from.Kind == jsontree.Number && (m.digits > 0 || m.format != nil) {
		text = strings.TrimSuffix(text, ".0") // a code that went through a float
	}
	if m.digits > 0 {
		var ok bool
		if text, ok = padDigits(text, m.digits); !ok {
			return "", problemf(codeFormat, "Debe ser un código numérico de hasta %d dígitos.", m.digits)
		}
	}
	if m.format != nil {
		if text, p = m.format(text); p != nil {
			return "", p
		}
	}
	if len(m.enum) > 0 {
		if text = keyword(text); !slices.Contains(m.enum, text) {
			return "", problemf(codeValue, "Debe ser uno de estos valores: %s.", strings.Join(m.enum, ", "))
		}
	}
	if len(text) > m.maxLength && textLength(text) > m.maxLength {
		return "", problemf(codeTooLong, "Tiene %d caracteres; el máximo es %d.", textLength(text), m.maxLength)
	}
	return text, nil
}
