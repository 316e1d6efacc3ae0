package simulator

import (
	"slices"

	"github.com/unavez/unavez/internal/sri"
)

const maxInfoAdicional = 15

// kind is one of the six types of comprobante.
type kind struct {
	codDoc, title string
	versions      []string
	header        func(*document) *header
	hasBody       func(*document) bool
}

// kinds has the types by root element.
var kinds = map[string]kind{
	"factura": {"01", "Factura", []string{"1.0.0", "1.1.0", "2.0.0", "2.1.0"},
		func(d *document) *header { return d.Factura }, hasLines},
	"liquidacionCompra": {"03", "Liquidación de compra", []string{"1.0.0", "1.1.0"},
		func(d *document) *header { return d.Liquidacion }, hasLines},
	"notaCredito": {"04", "Nota de Crédito", []string{"1.0.0", "1.1.0"},
		func(d *document) *header { return d.NotaCredito }, hasLines},
	"notaDebito": {"05", "Nota de Débito", []string{"1.0.0"},
		func(d *document) *header { return d.NotaDebito },
		func(d *document) bool { return len(d.Motivos) > 0 }},
	"guiaRemision": {"06", "Guía de Remisión", []string{"1.0.0", "1.1.0"},
		func(d *document) *header { return d.Guia },
		func(d *document) bool { return len(d.Goods) > 0 }},
	"comprobanteRetencion": {"07", "Comprobante de Retención", []string{"2.0.0"},
		func(d *document) *header { return d.Retencion },
		func(d *document) bool { return len(d.Sustentos) > 0 }},
}

func hasLines(d *document) bool { return len(d.Lines) > 0 }

func kindTitle(codDoc string) string {
	for _, k := range kinds {
		if k.codDoc == codDoc {
			return k.title
		}
	}
	return ""
}

// checkStructure checks the basics of the schemas. The other checks rely on it.
func (d *document) checkStructure() *sri.Message {
	k, known := kinds[d.XMLName.Local]
	switch {
	case !known:
		return problem("47", "El elemento raíz %s no es un tipo de comprobante.", d.XMLName.Local)
	case !slices.Contains(k.versions, d.Version):
		return problem("36", "La versión %q de %s no está admitida.", d.Version, d.XMLName.Local)
	case d.header() == nil:
		return problem("35", "Falta el bloque de información propio de %s.", d.XMLName.Local)
	}
	issuer := d.Issuer
	tipo, id := d.header().party()
	for _, rule := range []struct {
		holds bool
		text  string
	}{
		{d.XMLName.Space == "", "El comprobante no debe tener espacio de nombres."},
		{d.ID == "comprobante", `El elemento raíz debe tener id="comprobante".`},
		{issuer.Ambiente == "1", "ambiente debe ser 1."},
		{issuer.TipoEmision == "1", "tipoEmision debe ser 1."},
		{issuer.RazonSocial != "" && issuer.DirMatriz != "", "Faltan razonSocial o dirMatriz."},
		{isDigits(issuer.RUC, 13) && issuer.RUC[10:] == "001", "ruc debe tener 13 dígitos y terminar en 001."},
		{issuer.CodDoc == k.codDoc, "codDoc no corresponde al elemento raíz."},
		{isDigits(issuer.Estab, 3) && isDigits(issuer.PtoEmi, 3), "estab y ptoEmi deben tener 3 dígitos."},
		{isDigits(issuer.Secuencial, 9), "secuencial debe tener 9 dígitos."},
		{isDigits(tipo, 2) && tipo >= "04" && tipo <= "08" && id != "", "Falta la identificación del receptor, o su tipo no está entre 04 y 08."},
		{k.hasBody(d), "Faltan los detalles del comprobante."},
		{d.header().total() != nil || k.codDoc == "06" || k.codDoc == "07", "Falta el total del comprobante."},
		{len(d.InfoAdicional) <= maxInfoAdicional, "Hay más de 15 campoAdicional."},
	} {
		if !rule.holds {
			return problem("35", "%s", rule.text)
		}
	}
	return nil
}
