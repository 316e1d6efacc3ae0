// Package comprobante is the tax domain: request bodies, their rules and totals,
// the dated catalogues, the clave de acceso and the XML of the six comprobantes.
// It is pure: it has no clock, database or network.
//
// A body goes through Parse, Request.Build and Draft.XML; Read gives the XML
// back as a Document. "The ficha" is the SRI's Ficha Técnica de Comprobantes
// Electrónicos Esquema Offline, version 2.34.
package comprobante

import (
	"reflect"
	"strings"
)

// Tipo is a kind of comprobante, as the API names it.
type Tipo string

// The six comprobantes.
const (
	Factura           Tipo = "factura"
	NotaCredito       Tipo = "nota_credito"
	Retencion         Tipo = "retencion"
	NotaDebito        Tipo = "nota_debito"
	GuiaRemision      Tipo = "guia_remision"
	LiquidacionCompra Tipo = "liquidacion_compra"
)

// Tipos lists every Tipo.
var Tipos = []Tipo{Factura, NotaCredito, Retencion, NotaDebito, GuiaRemision, LiquidacionCompra}

var tipos = map[Tipo]struct {
	route, codDoc, title string
	root, version        string
	body                 reflect.Type
}{
	Factura:           {"facturas", "01", "Factura", "factura", "1.1.0", reflect.TypeFor[FacturaRequest]()},
	NotaCredito:       {"notas-credito", "04", "Nota de crédito", "notaCredito", "1.1.0", reflect.TypeFor[NotaCreditoRequest]()},
	Retencion:         {"retenciones", "07", "Comprobante de retención", "comprobanteRetencion", "2.0.0", reflect.TypeFor[RetencionRequest]()},
	NotaDebito:        {"notas-debito", "05", "Nota de débito", "notaDebito", "1.0.0", reflect.TypeFor[NotaDebitoRequest]()},
	GuiaRemision:      {"guias-remision", "06", "Guía de remisión", "guiaRemision", "1.1.0", reflect.TypeFor[GuiaRemisionRequest]()},
	LiquidacionCompra: {"liquidaciones-compra", "03", "Liquidación de compra", "liquidacionCompra", "1.1.0", reflect.TypeFor[LiquidacionCompraRequest]()},
}

// Route is the type's name in a URL, such as "notas-credito".
func (t Tipo) Route() string { return tipos[t].route }

// CodDoc is the SRI's two-digit code for the type.
func (t Tipo) CodDoc() string { return tipos[t].codDoc }

// Title is the type's name for people, such as "Nota de crédito".
func (t Tipo) Title() string { return tipos[t].title }

// RequestType is the struct that describes the type's request body. Its tags
// are the rules that Parse applies:
//
//	json, doc      the member's name, and its description in Spanish
//	required       "true" if it cannot be absent, null or empty
//	maxLength      of a string; 300 if not given
//	enum           a string's values, in any letter case
//	digits         a code of that many digits, whose leading zeros are optional
//	format         one of the normalisations in formats
//	decimals       of a Number; 2 if not given
//	positive       "true" if a Number cannot be zero; none can be negative
//	maximum        of a Number
//	maxItems       of a list or of Pairs
//
// A Number or Tarifa is a JSON number or string, a Date is a string, and Pairs
// is an object of strings. Embedded structs lend their members.
func RequestType(t Tipo) reflect.Type { return tipos[t].body }

func tipoOf(codDoc string) Tipo {
	for _, t := range Tipos {
		if t.CodDoc() == codDoc {
			return t
		}
	}
	return ""
}

// Ambiente is one of the SRI's two environments.
type Ambiente string

// The environments. Only Produccion has tax validity.
const (
	Pruebas    Ambiente = "pruebas"
	Produccion Ambiente = "produccion"
)

// Ambientes lists the environments.
var Ambientes = []Ambiente{Pruebas, Produccion}

// Code is the environment's digit in the XML and the clave.
func (a Ambiente) Code() string {
	if a == Produccion {
		return "2"
	}
	return "1"
}

// TipoNamed returns the type that a person means by its name or its route, or "".
func TipoNamed(name string) Tipo {
	for _, tipo := range Tipos {
		if strings.EqualFold(name, string(tipo)) || strings.EqualFold(name, tipo.Route()) {
			return tipo
		}
	}
	return ""
}
