package simulator

import (
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/sri"
)

const (
	dateLayout = "02/01/2006"
	// maxAgeDays is the latest tolerance that the SRI's own code 65 has quoted.
	maxAgeDays      = 90
	consumidorFinal = "9999999999999"
)

var consumidorFinalLimit = decimal.NewFromInt(50)

// fecha is the date of issue. A guía has none but the one in its clave.
func (d *document) fecha() string {
	if clave := d.Issuer.Clave; d.Guia != nil {
		return clave[:2] + "/" + clave[2:4] + "/" + clave[4:8]
	}
	return d.header().Fecha
}

func (d *document) checkDates(now time.Time) *sri.Message {
	texts := []string{d.fecha()}
	if d.Guia != nil {
		texts = append(texts, d.Guia.FechaInicio, d.Guia.FechaFin)
	}
	dates := make([]time.Time, len(texts))
	for i, text := range texts {
		var err error
		if dates[i], err = time.ParseInLocation(dateLayout, text, ecuador.Zone); err != nil {
			return problem("67", "%q no es una fecha dd/mm/aaaa.", text)
		}
	}
	switch issued := dates[0]; {
	case issued.After(now):
		return problem("65", "La fecha de emisión %s es posterior a la del servidor.", texts[0])
	case issued.AddDate(0, 0, maxAgeDays+1).Before(now):
		return problem("65", "La fecha de emisión %s tiene más de %d días.", texts[0], maxAgeDays)
	case d.Guia != nil && dates[1].Before(issued):
		return problem("82", "El transporte empieza el %s, antes de la fecha de la guía, %s.", texts[1], texts[0])
	case d.Guia != nil && dates[2].Before(dates[1]):
		return problem("82", "El transporte termina el %s, antes de empezar.", texts[2])
	}
	return nil
}

// checkClave follows the ficha técnica, sections 5.2 to 5.4.
func (d *document) checkClave() *sri.Message {
	issuer, clave := d.Issuer, d.Issuer.Clave
	if want := checkDigit(clave[:48]); clave[48] != want {
		return problem("58", "El dígito verificador de la clave de acceso debe ser %c.", want)
	}
	for _, part := range []struct{ name, inClave, inXML string }{
		{"fechaEmision", clave[:8], strings.ReplaceAll(d.fecha(), "/", "")},
		{"codDoc", clave[8:10], issuer.CodDoc},
		{"ruc", clave[10:23], issuer.RUC},
		{"ambiente", clave[23:24], issuer.Ambiente},
		{"estab", clave[24:27], issuer.Estab},
		{"ptoEmi", clave[27:30], issuer.PtoEmi},
		{"secuencial", clave[30:39], issuer.Secuencial},
		{"tipoEmision", clave[47:48], issuer.TipoEmision},
	} {
		if part.inClave != part.inXML {
			return problem("58", "%s es %s en la clave de acceso y %s en el comprobante.", part.name, part.inClave, part.inXML)
		}
	}
	return nil
}

// checkDigit is modulo 11 with the weights 2 to 7 from the right.
func checkDigit(digits string) byte {
	sum := 0
	for i := range len(digits) {
		sum += int(digits[len(digits)-1-i]-'0') * (2 + i%6)
	}
	return "01987654321"[sum%11]
}

// checkParty follows the ficha técnica, table 6 and section 9.10.
func (d *document) checkParty() *sri.Message {
	switch tipo, id := d.header().party(); {
	case tipo == "04" && !isDigits(id, 13):
		return problem("69", "Un RUC debe tener 13 dígitos.")
	case tipo == "05" && !isDigits(id, 10):
		return problem("69", "Una cédula debe tener 10 dígitos.")
	case (tipo == "07") != (id == consumidorFinal):
		return problem("69", "Consumidor final lleva el tipo 07 y la identificación %s.", consumidorFinal)
	case tipo == "07" && d.XMLName.Local != "factura":
		return problem("69", "Solo una factura admite consumidor final.")
	case tipo == "07" && d.header().total().GreaterThan(consumidorFinalLimit):
		return problem("69", "Una factura a consumidor final no puede superar USD %s.", consumidorFinalLimit)
	}
	return nil
}
