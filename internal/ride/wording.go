package ride

import (
	"cmp"
	"strings"
)

// The widest that a column of codes or of numbers grows.
const codeLimit, numberLimit = 96.0, 90.0

// plain is a cell of ordinary text.
func plain(s string) cell { return cell{bodyStyle.of(s)} }

// fact is a field of ordinary text.
func fact(name, value string, span int) field { return field{name, bodyStyle.of(value), span} }

// prefixed puts a name before a value, or says nothing without one.
func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

// named falls back on a code for which the catalogue has no name.
func named(name, code string) string { return cmp.Or(name, prefixed("Código ", code)) }

// number writes a decimal of the XML with at least so many places, and no
// trailing zeros beyond them. It never rounds.
func number(value string, places int) string {
	if value == "" {
		return ""
	}
	whole, fraction, _ := strings.Cut(value, ".")
	fraction = strings.TrimRight(fraction, "0")
	return whole + prefixed(".", fraction+strings.Repeat("0", max(0, places-len(fraction))))
}

func money(value string) string { return number(value, 2) }

func percent(value string) string { return number(value, 0) + "%" }

// isZero says whether a decimal of the XML is zero or absent.
func isZero(value string) bool { return strings.Trim(value, "0.") == "" }

// party names someone and their identification, whose type may be unknown.
func (r *ride) party(role, name, idType, id string) []field {
	return []field{
		{role, leadStyle.of(name), 3},
		{cmp.Or(r.catalog.Identificacion(idType), "Identificación"), leadStyle.of(id), 1},
	}
}

// reference names another document, such as "Factura 001-001-000000001".
func (r *ride) reference(codDoc, numero string) string {
	// A retención writes the number with no dashes.
	if len(numero) == 15 && !strings.Contains(numero, "-") {
		numero = numero[:3] + "-" + numero[3:6] + "-" + numero[6:]
	}
	return cmp.Or(r.catalog.Documento(codDoc), prefixed("Documento tipo ", codDoc)) + " " + numero
}
