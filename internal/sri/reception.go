package sri

import "errors"

// Reception is the SRI's answer to a submission: RECIBIDA, or DEVUELTA with at
// least one message. DEVUELTA with code 43 or 70 means that it has the clave.
type Reception struct {
	Received bool
	Messages []Message
}

// Has reports whether one of the messages has that code.
func (r Reception) Has(code string) bool { return hasCode(r.Messages, code) }

func (r *reply) reception(clave string) (Reception, error) {
	var messages []Message
	for _, comprobante := range r.Comprobantes {
		if another(comprobante.Clave, clave) {
			return Reception{}, mismatch()
		}
		messages = append(messages, tidy(comprobante.Messages)...)
	}
	switch estado := word(r.Estado); {
	case estado == "RECIBIDA":
		return Reception{Received: true, Messages: messages}, nil
	case estado == "DEVUELTA" && len(messages) > 0:
		return Reception{Messages: messages}, nil
	default:
		return Reception{}, malformed(errors.New("neither RECIBIDA nor DEVUELTA with a message"))
	}
}
