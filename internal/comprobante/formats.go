package comprobante

import (
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"time"
)

// formats are the normalisations that a format tag names. Each gets clean text.
var formats = map[string]func(string) (string, *problem){
	"autorizacion":        formatAutorizacion,
	"codigo_ice":          formatCodigoICE,
	"codigo_retencion":    formatCodigoRetencion,
	"emails":              formatEmails,
	"identificacion":      formatIdentificacion,
	"numero":              formatNumero,
	"palabra":             func(text string) (string, *problem) { return keyword(text), nil },
	"periodo":             formatPeriodo,
	"placa":               formatPlaca,
	"serie":               formatSerie,
	"tipo_identificacion": formatTipoIdentificacion,
}

func formatSerie(text string) (string, *problem) {
	code, ok := serial(text, 3)
	if !ok {
		return "", problemf(codeFormat, "Debe ser un número de 001 a 999.")
	}
	return code, nil
}

// formatNumero reads a document's number as 001-001-000000123, 1-1-123 or 15 digits.
func formatNumero(text string) (string, *problem) {
	parts := strings.FieldsFunc(text, isSeparator)
	if len(text) == 15 && isDigits(text) {
		parts = []string{text[:3], text[3:6], text[6:]}
	}
	if len(parts) == 3 {
		series, err := ParseSeries(parts[0] + "-" + parts[1])
		if secuencial, ok := serial(parts[2], secuencialDigits); ok && err == nil {
			return series.String() + "-" + secuencial, nil
		}
	}
	return "", problemf(codeFormat, "Debe ser establecimiento, punto de emisión y secuencial, como 001-001-000000123.")
}

func formatAutorizacion(text string) (string, *problem) {
	digits := CleanIdentificacion(text)
	if !isDigits(digits) || len(digits) < 10 || len(digits) > claveDigits {
		return "", problemf(codeFormat, "Debe tener de 10 a 49 dígitos; en un comprobante electrónico es su clave de acceso.")
	}
	return digits, nil
}

func formatCodigoICE(text string) (string, *problem) {
	if len(text) != 4 || !isDigits(text) {
		return "", problemf(codeFormat, "Debe ser el código de cuatro dígitos del ICE, como 3031.")
	}
	return text, nil
}

func formatCodigoRetencion(text string) (string, *problem) {
	code := strings.ToUpper(CleanIdentificacion(text))
	if len(code) > 1 {
		code = strings.TrimPrefix(code, "0")
	}
	if !withheldCode.MatchString(code) {
		return "", problemf(codeFormat, "Debe tener hasta 5 dígitos o letras, como 312 o 303A.")
	}
	return code, nil
}

// formatEmails returns bare addresses joined by ", ", safe for a mail header.
func formatEmails(text string) (string, *problem) {
	var addresses []string
	for typed := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		if typed = strings.TrimSpace(typed); typed == "" {
			continue
		}
		parsed, err := mail.ParseAddress(typed)
		if err != nil || !isMailbox(parsed.Address) {
			return "", problemf(codeFormat, "%.80q no es una dirección de correo como ana@ejemplo.ec. Si son varias, sepárelas con comas.", typed)
		}
		if address := strings.ToLower(parsed.Address); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
		if len(addresses) > maxEmails {
			return "", problemf(codeTooMany, "Tiene más de %d direcciones.", maxEmails)
		}
	}
	return strings.Join(addresses, ", "), nil
}

const maxEmails = 10

// isMailbox narrows RFC 5322 to addresses that need no quotes and can be
// delivered on the Internet.
func isMailbox(address string) bool {
	local, domain, _ := strings.Cut(address, "@")
	return strings.Contains(domain, ".") && !strings.ContainsAny(domain, "@") &&
		!strings.ContainsAny(address, ` "(),:;<>[\]`) && !strings.Contains("."+local+".", "..")
}

func formatIdentificacion(text string) (string, *problem) {
	if text = CleanIdentificacion(text); text == "" {
		return "", problemf(codeFormat, "No tiene dígitos ni letras.")
	}
	return text, nil
}

const periodLayout = "01/2006"

func formatPeriodo(text string) (string, *problem) {
	for _, layout := range []string{"1/2006", "2006-1", "1-2006", "2006/1"} {
		if month, err := time.Parse(layout, text); err == nil && month.Year()/100 == 20 {
			return month.Format(periodLayout), nil
		}
	}
	return "", problemf(codeFormat, "Debe ser un mes, como 01/2027 o 2027-01.")
}

var shortPlate = regexp.MustCompile(`^([A-Z]{3})([0-9]{3})$`)

// formatPlaca writes abc-123 as ABC0123, as the ficha asks of Ecuador's plates.
func formatPlaca(text string) (string, *problem) {
	plate, p := formatIdentificacion(strings.ToUpper(text))
	return shortPlate.ReplaceAllString(plate, "${1}0${2}"), p
}

var identificacionNames = map[string]string{
	"ruc": idRUC, "cedula": idCedula, "pasaporte": idPasaporte, "consumidor_final": idConsumidorFinal, "exterior": idExterior,
}

func formatTipoIdentificacion(text string) (string, *problem) {
	if code, _ := padDigits(text, 2); idRUC <= code && code <= idExterior {
		return code, nil
	}
	if code, ok := identificacionNames[keyword(text)]; ok {
		return code, nil
	}
	return "", problemf(codeValue, "Debe ser 04 (RUC), 05 (cédula), 06 (pasaporte), 07 (consumidor final) u 08 (identificación del exterior).")
}
