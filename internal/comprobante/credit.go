package comprobante

import (
	"fmt"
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

// Admits checks that the factura is valid, and that what is left of it covers a
// note computed earlier. The error is Faults.
func (o Original) Admits(note Summary) error {
	if !o.Authorized {
		return Faults{{"factura_id", codeFactura, notAuthorized}}
	}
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
			fmt.Sprintf("Con %s la nota acredita %s de base y %s de impuesto, pero a la factura le quedan %s y %s. Envíe en detalles solo lo que falta por acreditar.",
				name, tax.Base, tax.Valor, left.Base, left.Valor)})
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
		t.Valor += steer(*t, left, rate, included)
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

// earlyDrift leaves room for one more note that cannot be steered.
var earlyDrift = decimal.New(85, -4)

// steer returns the cent by which a note should round the other way, or 0. Many
// notes that round alike would leave the last one with an IVA far from its base.
func steer(note, left TaxTotal, rate decimal.Decimal, included bool) Amount {
	gap := func(base, iva Amount) decimal.Decimal { return iva.decimal().Sub(base.percent(rate)) }
	drift := gap(left.Base-note.Base, left.Valor-note.Valor)
	step, limit := Amount(drift.Sign()), cent
	// With IVA included the cent comes out of the base, which not every note can
	// bear within a cent of exact; so one that can is steered sooner.
	if included && gap(note.Base-step, note.Valor+step).Abs().LessThanOrEqual(cent) {
		limit = earlyDrift
	}
	if drift.Abs().GreaterThan(limit) {
		return step
	}
	return 0
}
