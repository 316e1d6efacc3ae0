package sri

import "errors"

// Status is what ConsultaComprobante says of a clave, in the SRI's words.
type Status string

// The values of Status.
const (
	StatusAuthorized Status = "AUTORIZADO"
	StatusRefused    Status = "NO AUTORIZADO"
	StatusAnnulling  Status = "PENDIENTE DE ANULAR" // still valid
	StatusAnnulled   Status = "ANULADO"
	// StatusUnknown (code 99) says nothing of the document: the SRI also gives
	// it, now and then, for an authorised one.
	StatusUnknown Status = "RECHAZADA"
)

func (r *reply) status(clave string) (Status, error) {
	if another(r.Clave, clave) {
		return "", mismatch()
	}
	switch status := Status(word(r.EstadoAutorizacion)); status {
	case StatusAuthorized, StatusRefused, StatusAnnulling, StatusAnnulled:
		return status, nil
	case "RECHAZADO":
		return StatusRefused, nil
	}
	switch messages := tidy(r.Messages); {
	case hasCode(messages, codeMalformedClave):
		return "", queryRefused()
	case Status(word(r.EstadoConsulta)) == StatusUnknown || hasCode(messages, "99"):
		return StatusUnknown, nil
	default:
		return "", malformed(errors.New("no known estadoAutorizacion"))
	}
}
