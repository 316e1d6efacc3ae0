package simulator

import (
	"strconv"
	"time"

	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/sri/soap"
)

func (s *Simulator) authorizations(clave string, step Behaviour) []byte {
	r := newResponse(soap.Authorization)
	r.field("claveAccesoConsultada", clave)
	if !isDigits(clave, claveLength) {
		malformed := problem("80", "La clave de acceso debe tener 49 dígitos.")
		malformed.Tipo = ""
		r.raw("<autorizaciones><autorizacion><estado>RECHAZADA</estado>")
		r.message(malformed)
		r.raw("</autorizacion></autorizaciones>")
		return r.end()
	}
	verdicts, state := s.ledger.look(clave, s.now(), step.effect == staleRefusal)
	switch {
	case step.effect == inProcess || state == StateProcessing && step.effect != falseZero:
		r.raw("<autorizaciones><autorizacion><estado>EN PROCESO</estado></autorizacion></autorizaciones>")
	case step.effect == falseZero || len(verdicts) == 0:
		r.raw("<numeroComprobantes>0</numeroComprobantes><autorizaciones/>")
	default:
		r.field("numeroComprobantes", strconv.Itoa(len(verdicts)))
		r.raw("<autorizaciones>")
		for _, v := range verdicts {
			r.verdict(clave, v)
		}
		r.raw("</autorizaciones>")
	}
	return r.end()
}

func (r *response) verdict(clave string, v verdict) {
	signed := v.packed.unpack()
	r.Grow(len(signed) * 3 / 2)
	r.raw("<autorizacion>")
	r.field("estado", v.state())
	message := v.refusal
	if message == nil {
		r.field("numeroAutorizacion", clave)
		message = testWarning
	}
	r.field("fechaAutorizacion", v.fecha())
	r.field("ambiente", "PRUEBAS")
	r.field("comprobante", string(signed))
	r.message(message)
	r.raw("</autorizacion>")
}

func (v verdict) fecha() string {
	return time.UnixMilli(v.at).In(ecuador.Zone).Format("2006-01-02T15:04:05.999-07:00")
}

func (s *Simulator) status(clave string, step Behaviour) []byte {
	r := newResponse(soap.Status)
	verdicts, state := s.ledger.look(clave, s.now(), false)
	if step.effect == falseZero || len(verdicts) == 0 || state == StateProcessing {
		r.field("estadoConsulta", "RECHAZADA")
		r.field("claveAcceso", clave)
		r.message(problem("99", "No existen datos para los parámetros ingresados."))
		return r.end()
	}
	r.field("claveAcceso", clave)
	r.raw("<mensajes/>")
	r.field("estadoAutorizacion", state)
	r.field("tipoComprobante", kindTitle(clave[8:10]))
	r.field("rucEmisor", clave[10:23])
	r.field("fechaAutorizacion", verdicts[len(verdicts)-1].fecha())
	return r.end()
}
