package simulator

import (
	"bytes"
	"encoding/base64"
	"time"

	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/sri/soap"
)

func (s *Simulator) receive(argument []byte, step Behaviour, faults Faults) []byte {
	clave := "N/A"
	doc, returned := open(argument, faults.Trust)
	if returned == nil {
		clave = doc.Issuer.Clave
		returned = s.ledger.submit(s.examine(doc, step, faults))
	}
	switch {
	case step.effect == internal:
		returned = injected("50")
	case step.effect == returnAlways:
		returned = injected(step.code)
	case step.effect == busy && (returned == nil || returned.Codigo == "43"):
		returned = injected("70")
	}
	r := newResponse(soap.Reception)
	if returned == nil {
		r.raw("<estado>RECIBIDA</estado><comprobantes/>")
		return r.end()
	}
	r.raw("<estado>DEVUELTA</estado><comprobantes><comprobante>")
	r.field("claveAcceso", clave)
	r.message(returned)
	r.raw("</comprobante></comprobantes>")
	return r.end()
}

// open decodes and parses the argument of validarComprobante.
func open(argument []byte, trust bool) (*document, *sri.Message) {
	if bytes.IndexByte(argument, ' ') >= 0 || bytes.IndexByte(argument, '\t') >= 0 {
		argument = bytes.Join(bytes.Fields(argument), nil) // xs:base64Binary allows white space
	}
	signed, err := base64.StdEncoding.AppendDecode(nil, argument)
	switch {
	case err != nil:
		return nil, problem("35", "El argumento xml no está en base64.")
	case len(signed) == 0:
		return nil, problem("49", "Falta el argumento xml.")
	case len(signed) > maxDocument:
		return nil, problem("26", "El comprobante tiene %d bytes y el máximo es %d.", len(signed), maxDocument)
	}
	return parse(signed, trust)
}

// examine does all that needs no lock: the checks and the compression.
func (s *Simulator) examine(doc *document, step Behaviour, faults Faults) submission {
	sub := submission{doc: doc, at: s.now(), processing: faults.Processing}
	if doc.production() {
		sub.before = problem("35", "Este es un simulador y no acepta comprobantes de producción. El comprobante no llegó al SRI.")
		return sub
	}
	sub.packed = s.packer.pack(doc.Issuer.RUC, doc.signed)
	if sub.before = doc.checkStructure(); sub.before != nil {
		return sub
	}
	sub.after = doc.checkDates(sub.at)
	sub.refusal = doc.judge(sub.at, faults.Trust)
	switch {
	case step.effect == internal && !step.stores:
		sub.before = injected("50")
	case step.effect == returnAlways:
		sub.before = injected(step.code)
	case step.effect == returnIfNew && sub.after == nil:
		sub.after = injected(step.code)
	case step.effect == reject && sub.refusal == nil:
		sub.refusal = injected(step.code)
	case step.effect == staleRefusal:
		sub.staleFor = faults.StaleFor
	}
	return sub
}

// judge runs the checks of the authorisation stage and stops at the first fault.
func (d *document) judge(now time.Time, trust bool) *sri.Message {
	if m := d.checkClave(); m != nil {
		return m
	}
	if !trust {
		if m := checkSignature(d.signed, now); m != nil {
			return m
		}
	}
	if m := d.checkParty(); m != nil || trust {
		return m
	}
	return d.checkArithmetic()
}
