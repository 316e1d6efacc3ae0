package comprobante

import (
	"maps"
	"slices"

	"github.com/shopspring/decimal"
)

// The tables of a catalogue.
const (
	tableIVA            = "iva"
	tableIRBPNR         = "irbpnr"
	tableRenta          = "retencion_renta"
	tableRetencionIVA   = "retencion_iva"
	tableISD            = "retencion_isd"
	tablePago           = "forma_pago"
	tableSustento       = "sustento"
	tableDocumento      = "documento"
	tableIdentificacion = "identificacion"
)

// Catalog holds the SRI's codes and their rates by date. It never changes once
// loaded, so goroutines share it.
type Catalog struct {
	// tables lists each table's rows, those that start latest first.
	tables map[string][]row
}

// row is a code as it stood over a span of days. An empty date is an open end.
type row struct {
	code, name string
	from, to   Date
	// rates has several values where the case decides, and none where any goes.
	rates []decimal.Decimal
	// tarifa is how a request names a row of the IVA table, percent its rate in XML.
	tarifa  Tarifa
	percent string
}

func (r *row) covers(day Date) bool { return r.from <= day && (r.to == "" || day <= r.to) }

// find returns the row of a code that is in force on a day, or nil.
func (c *Catalog) find(table, code string, day Date) *row {
	rows := c.tables[table]
	for i := range rows {
		if rows[i].code == code && rows[i].covers(day) {
			return &rows[i]
		}
	}
	return nil
}

// choose returns the first row in force on a day that suits, or nil.
func (c *Catalog) choose(table string, day Date, suits func(*row) bool) *row {
	rows := c.tables[table]
	for i := range rows {
		if r := &rows[i]; suits(r) && c.find(table, r.code, day) == r {
			return r
		}
	}
	return nil
}

// tarifas lists the rates of IVA in force on a day.
func (c *Catalog) tarifas(day Date) []string {
	var names []string
	for _, code := range c.codes(tableIVA) {
		if r := c.find(tableIVA, code, day); r != nil {
			names = append(names, string(r.tarifa))
		}
	}
	return names
}

func (c *Catalog) codes(table string) []string {
	codes := map[string]bool{}
	for _, r := range c.tables[table] {
		codes[r.code] = true
	}
	return slices.Sorted(maps.Keys(codes))
}

func (c *Catalog) name(table, code string) string {
	for _, r := range c.tables[table] {
		if r.code == code && r.name != "" {
			return r.name
		}
	}
	return ""
}

// FormaPago names a payment form. Like every look-up of a name, it answers in
// Spanish, and with "" for a code that the catalogue lacks.
func (c *Catalog) FormaPago(code string) string { return c.name(tablePago, code) }

// Documento names a type of supporting or modified document, such as "Factura".
func (c *Catalog) Documento(code string) string { return c.name(tableDocumento, code) }

// Identificacion names a type of identification, such as "Cédula".
func (c *Catalog) Identificacion(code string) string { return c.name(tableIdentificacion, code) }

// TarifaIVA names a codigoPorcentaje of IVA: "15%", "Exento de IVA".
func (c *Catalog) TarifaIVA(code string) string { return c.name(tableIVA, code) }

// Retenido names the tax ("Renta", "IVA" or "ISD") and the concept of a withholding.
func (c *Catalog) Retenido(r Retenido) (impuesto, concepto string) {
	for _, tax := range withheldTaxes {
		if tax.codigo == r.Codigo {
			return tax.title, c.name(tax.table, r.CodigoRetencion)
		}
	}
	return "", ""
}

// withheldTaxes are the taxes of a retención by their names in a request (ficha, table 19).
var withheldTaxes = map[string]struct{ codigo, title, table string }{
	"renta": {"1", "Renta", tableRenta},
	"iva":   {"2", "IVA", tableRetencionIVA},
	"isd":   {"6", "ISD", tableISD},
}
