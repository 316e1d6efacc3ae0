package comprobante

import (
	"slices"

	"github.com/shopspring/decimal"
)

const notAuthorized = "La factura no está autorizada. Si está en proceso, espere su autorización; si fue rechazada o anulada, no hay nada que acreditar."

// Original is a factura of ours that a nota de crédito refers to.
type Original struct {
	// XML is the factura's, signed or not.
	XML        []byte
	Summary    Summary
	Authorized bool
	// Notes are its other notas de crédito that are not rejected or annulled.
	Notes []Summary
}

// Admits checks that what is left of the factura covers a note computed earlier.
// The error is Faults.
func (o Original) Admits(note Summary) error {
	var faults Faults
	if o.checkCap(note, &faults); len(faults) > 0 {
		return faults
	}
	return nil
}

// left is what has not been credited of one of the factura's rates.
func (o Original) left(rate TaxTotal) TaxTotal {
	of := func(s Summary) TaxTotal {
		if i := slices.IndexFunc(s.Impuestos, rate.sameRate); i >= 0 {
			return s.Impuestos[i]
		}
		return TaxTotal{}
	}
	left := of(o.Summary)
	for _, note := range o.Notes {
		credited := of(note)
		left.Base, left.Valor = left.Base-credited.Base, left.Valor-credited.Valor
	}
	return left
}

func (o Original) checkCap(note Summary, faults *Faults) {
	for _, tax := range note.Impuestos {
		left := o.left(tax)
		if tax.Valor <= left.Valor && (tax.Codigo != CodigoIVA || tax.Base <= left.Base) {
			continue
		}
		name := map[string]string{CodigoIVA: "IVA " + string(tax.Tarifa), CodigoICE: "ICE " + tax.CodigoPorcentaje, CodigoIRBPNR: "IRBPNR"}[tax.Codigo]
		*faults = append(*faults, Fault{"detalles", codeOverCredit,
			"Con " + name + " la nota acredita " + tax.Base.String() + " de base y " + tax.Valor.String() + " de impuesto, pero a la factura le quedan " +
				left.Base.String() + " y " + left.Valor.String() + ". Envíe en detalles solo lo que falta por acreditar."})
		if faults.full() {
			return
		}
	}
}

// settler returns how a note's IVA at a rate is fitted to what is left of the
// factura, so that partial notes add up to it exactly.
func (o Original) settler(included bool) func(*TaxTotal, decimal.Decimal) {
	return func(t *TaxTotal, rate decimal.Decimal) {
		left, gross := o.left(*t), t.Base+t.Valor
		if included && gross > left.Base+left.Valor || !included && t.Base > left.Base {
			return // checkCap refuses it
		}
		// Many notes that round the same way would leave the last one with an IVA
		// far from its base. Once the rest is over a cent off, this one rounds the
		// other way.
		drift := (left.Valor - t.Valor).decimal().Sub((left.Base - t.Base).percent(rate))
		if drift.Abs().GreaterThan(cent) {
			t.Valor += Amount(drift.Sign())
		}
		t.Valor = max(min(t.Valor, left.Valor), 0)
		switch {
		case included:
			t.Base = max(min(gross-t.Valor, left.Base), 0)
			t.Valor = gross - t.Base
		case t.Base == left.Base:
			t.Valor = left.Valor
		}
	}
}
