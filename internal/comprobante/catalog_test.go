package comprobante_test

import (
	"fmt"
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
)

const operatorRates = "\ufeffTable,Code,Rate,From,To,Name,Source\r\n" +
	"# New Year\r\n" +
	"iva, 8, 8%,01/01/2027,04/01/2027,8%,\"Decreto, por ejemplo\"\r\n" +
	",,,,,,\r\n" +
	"iva,4,15,2024-04-01,2027-06-30,15%,ends\r\n" +
	"iva,10,13,2027-07-01,,13%,starts\r\n" +
	"retencion_renta,312,2.5,2027-02-01,,,raised\r\n"

func TestOperatorRates(t *testing.T) {
	t.Parallel()
	catalog, err := c.LoadCatalog([]byte(operatorRates))
	same(t, "error", err, nil)
	on := func(day c.Date) c.Context {
		ctx := context()
		ctx.Catalog, ctx.Today = catalog, day
		return ctx
	}
	const notInForce = "detalles[0].tarifa_iva tarifa_no_vigente"
	tourism := factura(detalles(`"tarifa_iva":8`))
	contains(t, issue(t, c.Factura, tourism, on("2027-01-04")).xml, "<codigoPorcentaje>8<", "<importeTotal>10.80<")
	refused(t, c.Factura, tourism, on("2027-01-05"), notInForce)
	refused(t, c.Factura, tourism, context(), notInForce)
	issue(t, c.Factura, factura(), on("2027-06-30"))
	refused(t, c.Factura, factura(), on("2027-07-01"), notInForce)
	contains(t, issue(t, c.Factura, factura(detalles(`"tarifa_iva":13`)), on("2027-07-01")).xml, "<codigoPorcentaje>10<")
	contains(t, issue(t, c.Retencion, retencion("", ""), on("2027-01-31")).xml, "<valorRetenido>20.00<")
	contains(t, issue(t, c.Retencion, retencion("", ""), on("2027-02-01")).xml, "<valorRetenido>25.00<")

	tax, concept := catalog.Retenido(c.Retenido{Codigo: "1", CodigoRetencion: "312"})
	same(t, "a name outlives a row without one", tax+": "+concept, "Renta: Bienes muebles")
}

func TestOperatorFileErrorsNameLineAndCause(t *testing.T) {
	t.Parallel()
	for row, cause := range map[string]string{
		"iva;8;8;;;;":                     "separated by commas",
		"retencion_renta,312,1,75,,,,":    "decimal point",
		`retencion_renta,312,"1,75",,,,`:  "decimal point",
		"ice,3031,75,,,,":                 "unknown table",
		"iva,8,0.08,,,,":                  "fraction",
		"iva,8,,,,,":                      "exactly one rate",
		"iva,ocho,8,,,,":                  "code",
		"forma_pago,22,,,,,":              "code",
		"retencion_renta,312,12.25,,,,":   "three digits",
		"iva,8,8,31/02/2027,,,":           "from",
		"iva,8,8,2027-02-02,2027-02-01,,": "before it starts",
		"iva,9,10,,,,":                    "line 1 has the same",
		`iva,8,8,,,"8%,`:                  "quote",
	} {
		_, err := c.LoadCatalog([]byte("iva,9,9,,,,\n" + row))
		contains(t, fmt.Sprint(err), "line 2", cause)
	}
	_, err := c.LoadCatalog([]byte("iva,8,8,,,,Resoluci\xf3n"))
	contains(t, fmt.Sprint(err), "UTF-8")
}

func TestNames(t *testing.T) {
	t.Parallel()
	names := c.DefaultCatalog()
	same(t, "names", fmt.Sprintf("%q", []string{names.FormaPago("19"), names.Documento("01"), names.Identificacion("05"), names.TarifaIVA("7"), names.FormaPago("99")}),
		`["Tarjeta de crédito" "Factura" "Cédula" "Exento de IVA" ""]`)
}
