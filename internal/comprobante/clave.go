package comprobante

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	claveDigits      = 49
	secuencialDigits = 9
	// emisionNormal is the only tipoEmision since contingency keys ended.
	emisionNormal = "1"
)

// Series is an establishment and one of its emission points, three digits each.
type Series struct {
	Establecimiento, PuntoEmision string
}

// ParseSeries reads "001-001", with or without the leading zeros.
func ParseSeries(text string) (Series, error) {
	first, second, _ := strings.Cut(text, "-")
	establecimiento, ok1 := serial(first, 3)
	punto, ok2 := serial(second, 3)
	if !ok1 || !ok2 {
		return Series{}, fmt.Errorf("%.40q is not a series: write the establishment and the emission point, each from 1 to 999, like 001-001", text)
	}
	return Series{establecimiento, punto}, nil
}

// String writes the series as "001-001".
func (s Series) String() string { return s.Establecimiento + "-" + s.PuntoEmision }

// Numero is a comprobante's printed number, "001-001-000000001".
func (s Series) Numero(secuencial int64) string {
	return s.String() + "-" + padNumber(secuencial, secuencialDigits)
}

// Clave holds the parts of a clave de acceso (ficha, 5.2 to 5.4).
type Clave struct {
	Fecha      Date
	Tipo       Tipo
	RUC        string
	Ambiente   Ambiente
	Series     Series
	Secuencial int64
	// Code is the issuer's free choice, of up to eight digits.
	Code int
}

// String writes the 49 digits.
func (c Clave) String() string {
	digits := strings.ReplaceAll(c.Fecha.DayFirst(), "/", "") + c.Tipo.CodDoc() + c.RUC + c.Ambiente.Code() +
		c.Series.Establecimiento + c.Series.PuntoEmision + padNumber(c.Secuencial, secuencialDigits) +
		padNumber(int64(c.Code), 8) + emisionNormal
	return digits + claveCheckDigit(digits)
}

// ParseClave reads 49 digits and verifies the last.
func ParseClave(text string) (Clave, error) {
	if len(text) != claveDigits || !isDigits(text) {
		return Clave{}, errors.New("a clave de acceso has 49 digits")
	}
	if claveCheckDigit(text[:48]) != text[48:] {
		return Clave{}, errors.New("the clave de acceso has a wrong check digit")
	}
	fecha, err := ParseDate(text[:2] + "/" + text[2:4] + "/" + text[4:8])
	if err != nil {
		return Clave{}, fmt.Errorf("date of the clave de acceso: %w", err)
	}
	c := Clave{Fecha: fecha, Tipo: tipoOf(text[8:10]), RUC: text[10:23], Ambiente: Pruebas, Series: Series{text[24:27], text[27:30]}}
	if text[23:24] == Produccion.Code() {
		c.Ambiente = Produccion
	}
	c.Secuencial, _ = strconv.ParseInt(text[30:39], 10, 64)
	c.Code, _ = strconv.Atoi(text[39:47])
	if c.String() != text {
		return Clave{}, errors.New("the clave de acceso has an unknown document type, environment or emission type")
	}
	return c, nil
}

// claveCheckDigit is modulo 11 with the weights 2 to 7 from the right.
func claveCheckDigit(digits string) string {
	sum := 0
	for i := range len(digits) {
		sum += int(digits[len(digits)-1-i]-'0') * (2 + i%6)
	}
	digit := (11 - sum%11) % 11
	if digit == 10 {
		digit = 1
	}
	return strconv.Itoa(digit)
}
