package comprobante_test

import (
	"strings"
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
)

func TestGuiaDates(t *testing.T) {
	t.Parallel()
	guia := example(t, c.GuiaRemision)
	got := issue(t, c.GuiaRemision, with(guia, `"fecha_inicio":"2027-01-04"`), context())
	contains(t, got.xml, "<claveAcceso>0201202706", "<fechaIniTransporte>04/01/2027<", "<fechaFinTransporte>04/01/2027<")
	refused(t, c.GuiaRemision, with(guia, `"fecha_inicio":"2027-01-01"`), context(), "fecha_inicio fecha_invalida")
	refused(t, c.GuiaRemision, with(guia, `"fecha_inicio":"2027-01-04","fecha_fin":"2027-01-03"`), context(), "fecha_fin fecha_invalida")
}

func TestGuiaRecipientThatLostItsZero(t *testing.T) {
	t.Parallel()
	recipient := func(id string) string { return strings.Replace(example(t, c.GuiaRemision), `"1799999991001"`, id, 1) }
	for _, id := range []string{"960000016", "960000016001"} {
		contains(t, refused(t, c.GuiaRemision, recipient(id), context(), "destinatarios[0].identificacion identificacion_invalida"), "cero inicial")
	}
	got := issue(t, c.GuiaRemision, recipient(`"960000016","tipo_identificacion":"06"`), context())
	same(t, "a passport", got.doc.Destinatarios[0].Identificacion, "960000016")
}

func TestLiquidacionBearsOnlyIVA(t *testing.T) {
	t.Parallel()
	refused(t, c.LiquidacionCompra, factura(detalles(`"ice":{"codigo":3610,"tarifa":20},"irbpnr":{}`)), context(),
		"detalles[0].ice campos_incompatibles", "detalles[0].irbpnr campos_incompatibles")
}
