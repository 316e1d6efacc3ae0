package comprobante

import "cmp"

// The types of identification (ficha, table 6).
const (
	idRUC             = "04"
	idCedula          = "05"
	idPasaporte       = "06"
	idConsumidorFinal = "07"
	idExterior        = "08"
)

const (
	consumidorFinalID   = "9999999999999"
	consumidorFinalName = "CONSUMIDOR FINAL"
	cedulaDigits        = 10
	rucDigits           = 13
)

// Party is the other party of a comprobante: the buyer, the supplier or, on a
// guía, the carrier.
type Party struct {
	TipoIdentificacion      string `json:"tipo_identificacion" format:"tipo_identificacion" doc:"04 RUC, 05 cédula, 06 pasaporte, 07 consumidor final u 08 identificación del exterior. Obligatorio, salvo con factura_id."`
	Identificacion          string `json:"identificacion" format:"identificacion" maxLength:"20" doc:"Identificación de la otra parte: comprador, proveedor o transportista. Obligatoria, salvo para consumidor final o con factura_id."`
	RazonSocial             string `json:"razon_social" doc:"Nombre o razón social de la otra parte. Obligatoria, salvo para consumidor final o con factura_id."`
	Direccion               string `json:"direccion" doc:"Dirección de la otra parte."`
	Email                   string `json:"email" format:"emails" doc:"Correo que recibe el comprobante; varios se separan con coma o punto y coma."`
	Telefono                string `json:"telefono" doc:"Teléfono de la otra parte."`
	OmitirDigitoVerificador bool   `json:"omitir_digito_verificador" doc:"Acepta una cédula aunque no pase la comprobación del dígito verificador."`
}

// identify checks the other party and records it as the comprobante's.
func (b *builder) identify(p Party) Party {
	if p.TipoIdentificacion == idConsumidorFinal {
		p.Identificacion, p.RazonSocial = cmp.Or(p.Identificacion, consumidorFinalID), cmp.Or(p.RazonSocial, consumidorFinalName)
		if b.draft.Tipo != Factura {
			b.faults.add("tipo_identificacion", codeConsumidorFinal, "Solo una factura puede emitirse a consumidor final. Identifique a la otra parte.")
		}
	}
	b.require("tipo_identificacion", p.TipoIdentificacion)
	b.require("identificacion", p.Identificacion)
	b.require("razon_social", p.RazonSocial)
	b.checkIdentificacion("identificacion", p)
	b.party = p
	return p
}

func (b *builder) checkIdentificacion(campo string, p Party) {
	if problem := p.identificacionProblem(); problem != nil {
		b.faults.add(campo, problem.code, "%s", problem.message)
	}
}

func (p Party) identificacionProblem() *problem {
	id := p.Identificacion
	switch {
	case p.TipoIdentificacion == "":
		return nil
	case p.TipoIdentificacion == idConsumidorFinal && id != consumidorFinalID:
		return problemf(codeIdentificacion, "La identificación de consumidor final es %s; omítala o cambie tipo_identificacion.", consumidorFinalID)
	case p.TipoIdentificacion != idConsumidorFinal && id == consumidorFinalID:
		return problemf(codeIdentificacion, "%s es consumidor final, que lleva tipo_identificacion 07.", id)
	case p.TipoIdentificacion == idRUC:
		// The SRI issues RUCs that fail the historic check digit, so none is checked.
		return checkDigits(id, "Un RUC", rucDigits)
	case p.TipoIdentificacion == idCedula:
		if problem := checkDigits(id, "Una cédula", cedulaDigits); problem != nil || p.OmitirDigitoVerificador || validCedula(id) {
			return problem
		}
		return problemf(codeCheckDigit, "La cédula %s no es válida: falla su dígito verificador o su provincia. Corríjala o, si es auténtica, envíe omitir_digito_verificador: true.", id)
	}
	return nil
}

func checkDigits(id, subject string, length int) *problem {
	var hint string
	switch {
	case !isDigits(id):
		return problemf(codeIdentificacion, "%s tiene %d dígitos y ningún otro carácter.", subject, length)
	case len(id) == length:
		return nil
	case len(id) == length-1 && id[0] != '0':
		hint = " Si perdió el cero inicial al guardarse como número, envíe el valor como texto: \"0" + id + "\"."
	case len(id) == cedulaDigits:
		hint = " Si es una cédula, use tipo_identificacion 05."
	case len(id) == rucDigits:
		hint = " Si es un RUC, use tipo_identificacion 04."
	}
	return problemf(codeIdentificacion, "%s tiene %d dígitos y este valor tiene %d.%s", subject, length, len(id), hint)
}

// validCedula checks the province (30 is abroad) and the modulo 10 digit.
func validCedula(id string) bool {
	if province := id[:2]; province == "00" || province > "24" && province != "30" {
		return false
	}
	sum := 0
	for i := range cedulaDigits {
		product := int(id[i]-'0') * (2 - i%2)
		sum += product/10 + product%10
	}
	return sum%10 == 0
}
