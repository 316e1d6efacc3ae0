package comprobante

import (
	"cmp"
	"strings"
)

// formaPagoPruebas stands in until a company states its usual payment form.
const formaPagoPruebas = "20"

// PagoRequest is one payment.
type PagoRequest struct {
	FormaPago    string `json:"forma_pago" digits:"2" doc:"01 efectivo, 15 compensación, 16 tarjeta de débito, 17 dinero electrónico, 18 tarjeta prepago, 19 tarjeta de crédito, 20 transferencia u otros, 21 endoso. Por omisión, la del emisor."`
	Total        Number `json:"total" doc:"Importe del pago. Uno de los pagos puede omitirlo y toma el resto."`
	Plazo        Number `json:"plazo" doc:"Plazo del crédito. Una retención no lo muestra."`
	UnidadTiempo string `json:"unidad_tiempo" format:"palabra" maxLength:"10" doc:"Unidad del plazo, como dias (por omisión) o meses."`
}

// pagos checks the payments of an amount and returns them with their sum. The
// default is the whole amount in the company's form.
func (b *builder) pagos(list string, given []PagoRequest, amount Amount) (pagos []Pago, paid Amount) {
	if len(given) == 0 {
		return []Pago{{FormaPago: b.formaPago(list, ""), Total: amount.String()}}, amount
	}
	pagos = make([]Pago, len(given))
	rest := -1
	for i, p := range given {
		at := item(list, i)
		pagos[i] = Pago{b.formaPago(at+".forma_pago", p.FormaPago), p.Total.amount().String(), p.Plazo.text(), p.UnidadTiempo}
		paid += p.Total.amount()
		if p.Plazo.given {
			pagos[i].UnidadTiempo = cmp.Or(p.UnidadTiempo, "dias")
		}
		switch {
		case p.Total.given || b.faults.touch(at+".total"):
		case rest < 0:
			rest = i
		default:
			b.faults.add(at+".total", codeRequired, "Solo uno de los pagos puede omitir su total.")
		}
	}
	if rest >= 0 && paid <= amount {
		pagos[rest].Total, paid = (amount - paid).String(), amount
	}
	return pagos, paid
}

// paidInFull is pagos for this comprobante's total, which they must add up to.
// If the total is not known, it checks them no further.
func (b *builder) paidInFull(given []PagoRequest, known bool) []Pago {
	total := b.draft.Summary.Totales.ImporteTotal
	pagos, paid := b.pagos("pagos", given, total)
	if known && paid != total && !b.faults.touch("pagos") {
		b.faults.add("pagos", codeMismatch, "Los pagos suman %s y el importe total es %s. Omita el total de un pago para que tome el resto.", paid, total)
	}
	return pagos
}

func (b *builder) formaPago(campo, given string) string {
	code := cmp.Or(given, b.Emisor.FormaPago)
	switch {
	case code == "" && b.Ambiente != Produccion:
		return formaPagoPruebas
	case code == "":
		b.faults.add(campo, codeRequired, "Indique la forma de pago: el emisor no tiene una por omisión (company set --payment).")
	case b.Catalog.FormaPago(code) == "":
		b.faults.add(campo, codeValue, "La forma de pago %s no existe. Use una de estas: %s.", code, strings.Join(b.Catalog.codes(tablePago), ", "))
	}
	return code
}

// expectTotal compares our total with the one that the client computed.
func (b *builder) expectTotal(expected Number) {
	t := b.draft.Summary.Totales
	if expected.given && expected.amount() != t.ImporteTotal {
		b.faults.add("importe_total", codeMismatch, "Se envió %s, pero el total es %s (subtotal %s, IVA %s, otros %s). Revise las líneas y si los precios incluyen IVA.",
			expected.amount(), t.ImporteTotal, t.Subtotal, t.IVA, t.ImporteTotal-t.Subtotal-t.IVA)
	}
}
