// Package ride prints a comprobante's RIDE, the PDF that goes to its recipient.
//
// What each type shows is in sale.go, retencion.go and guia.go, inside the frame
// of frame.go. They lay out tables and boxes on a flow, and paint.go alone
// writes PDF.
package ride

import (
	"cmp"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
)

// Input is a comprobante and what has become of it.
type Input struct {
	// XML is the comprobante's, signed or not.
	XML []byte
	// Estado is PENDIENTE, EN_PROCESO, AUTORIZADO, DEVUELTO, NO_AUTORIZADO or ANULADO.
	Estado string
	// AuthorizedAt is zero if the SRI has not authorised the comprobante.
	AuthorizedAt time.Time
	// Logo is nil, or what PrepareLogo returned.
	Logo []byte
	// Catalog names the SRI's codes. Nil means the built-in one.
	Catalog *comprobante.Catalog
}

// Render returns the RIDE as a PDF. Equal inputs give equal bytes, and it is
// safe for concurrent use.
func Render(in Input) ([]byte, error) {
	out, err := layOut(in)
	if err != nil {
		return nil, err
	}
	return out.pdf()
}

// ride is all that one RIDE is made from.
type ride struct {
	doc          *comprobante.Document
	catalog      *comprobante.Catalog
	clave        comprobante.Clave
	standing     standing
	authorizedAt time.Time
	logo         picture
	bars         []rect
}

// body is the part of a RIDE that differs by type.
type body struct {
	// branch and taxpayer describe the issuer, but each type keeps them in its own header.
	branch   string
	taxpayer comprobante.Contribuyente
	// party is the first box: the other party, and the facts of the operation.
	party    []field
	sections []section
	pagos    []comprobante.Pago
	// subtotals lead up to total, which a guía does not have.
	subtotals []figure
	total     figure
}

// section is a table, under a box of its own if it has fields.
type section struct {
	fields []field
	table  *table
}

func layOut(in Input) (printout, error) {
	r, err := read(in)
	if err != nil {
		return printout{}, err
	}
	b, err := r.body()
	if err != nil {
		return printout{}, err
	}
	f := newFlow(r.runningHead)
	r.letterhead(f, b)
	r.authorisation(f)
	f.together(box(f.width, b.party...)...)
	for _, s := range b.sections {
		f.y += gap
		f.table(s.table, box(f.width, s.fields...)...)
	}
	f.y += gap
	r.closing(f, b)
	r.footers(f.sheet)
	return printout{
		title:     r.title(),
		author:    r.doc.InfoTributaria.RazonSocial,
		date:      r.clave.Fecha.Time(),
		pages:     f.sheet.pages,
		logo:      r.logo,
		watermark: r.standing.watermark(),
	}, nil
}

func read(in Input) (r *ride, err error) {
	r = &ride{catalog: cmp.Or(in.Catalog, comprobante.DefaultCatalog()), authorizedAt: in.AuthorizedAt}
	if r.doc, err = comprobante.Read(in.XML); err != nil {
		return nil, err
	}
	if r.clave, err = comprobante.ParseClave(r.doc.InfoTributaria.ClaveAcceso); err != nil {
		return nil, err
	}
	if r.standing, err = standingOf(in.Estado, r.doc.InfoTributaria.Ambiente); err != nil {
		return nil, err
	}
	if r.bars, err = bars(r.doc.InfoTributaria.ClaveAcceso); err != nil {
		return nil, err
	}
	r.logo, err = readLogo(in.Logo)
	return r, err
}

func (r *ride) body() (body, error) {
	switch r.doc.Tipo() {
	case comprobante.Factura:
		return r.factura(r.doc.Factura)
	case comprobante.LiquidacionCompra:
		return r.liquidacion(r.doc.LiquidacionCompra)
	case comprobante.NotaCredito:
		return r.notaCredito(r.doc.NotaCredito)
	case comprobante.NotaDebito:
		return r.notaDebito(r.doc.NotaDebito)
	case comprobante.Retencion:
		return r.retencion(r.doc.Retencion)
	default:
		return r.guia(r.doc.GuiaRemision), nil
	}
}
