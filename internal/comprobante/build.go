package comprobante

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// maxSignedBytes is the SRI's limit (ficha, 7.5), of which signatureBytes are
	// kept for the signature.
	maxSignedBytes = 320_000
	signatureBytes = 8_000
	maxDaysBack    = 7
	maxCampos      = 15
	moneda         = "DOLAR"
)

// Context is everything outside the body that a comprobante depends on.
type Context struct {
	// Emisor must have been through Clean.
	Emisor   Emisor
	Ambiente Ambiente
	Today    Date
	// Catalog is the built-in one if nil.
	Catalog *Catalog
	// Series is the API key's default; zero means 001-001.
	Series Series
	// Original is the factura of ours that a nota de crédito names; nil if there is none.
	Original *Original
	// Fixed is the clave of a rejected comprobante that is being corrected. Its
	// date and series hold, however old.
	Fixed *Clave
}

// Draft is a valid comprobante that lacks only its number.
type Draft struct {
	Tipo    Tipo
	Fecha   Date
	Series  Series
	Summary Summary

	// xml has zeros for the clave and the secuencial.
	xml []byte
}

// XML is the unsigned root element, in inclusive C14N 1.0 form. The clave must
// have the draft's type, date and series, and the context's RUC and environment.
// The text holds until the next call.
func (d *Draft) XML(clave Clave) []byte {
	fill := func(tag, digits string) { copy(d.xml[bytes.Index(d.xml, []byte(tag))+len(tag):], digits) }
	fill("<claveAcceso>", clave.String())
	fill("<secuencial>", padNumber(clave.Secuencial, secuencialDigits))
	return d.xml
}

// builder gathers a draft and its faults. Checks go on after a fault, on empty
// values, so the document means nothing unless there is none.
type builder struct {
	Context
	draft  *Draft
	doc    Document
	party  Party
	faults Faults
	// legends are additional fields that the SRI requires.
	legends Pairs
}

// Build checks the request and computes the comprobante. The error is Faults.
// It changes nothing, so it can be repeated in another context.
func (r *Request) Build(ctx Context) (*Draft, error) {
	b := &builder{Context: ctx, draft: &Draft{Tipo: r.tipo}, faults: slices.Clone(r.faults)}
	if r.body == nil || b.faults.full() {
		return nil, b.faults
	}
	b.Catalog = cmp.Or(ctx.Catalog, DefaultCatalog())
	common := r.body.common()
	b.setDate(common.FechaEmision)
	b.setSeries(common)
	r.body.build(b)
	b.addInfo(common.InfoAdicional)
	if len(b.faults) == 0 {
		b.render()
	}
	if len(b.faults) > 0 {
		return nil, b.faults
	}
	s := &b.draft.Summary
	s.Referencia, s.Identificacion, s.RazonSocial, s.Email = common.Referencia, b.party.Identificacion, b.party.RazonSocial, b.party.Email
	return b.draft, nil
}

func (b *builder) setDate(given Date) {
	const campo = "fecha_emision"
	b.draft.Fecha = cmp.Or(given, b.Today)
	switch {
	case b.Fixed != nil:
		b.draft.Fecha = b.Fixed.Fecha
		b.keep(campo, string(given), string(b.Fixed.Fecha))
	case b.draft.Fecha == b.Today:
	case given > b.Today:
		b.faults.add(campo, codeDate, "%s es una fecha futura: hoy es %s en Ecuador. Si la calcula en UTC, omita este campo.", given, b.Today)
	case given < b.Today.AddDays(-maxDaysBack):
		b.faults.add(campo, codeDate, "%s es de hace más de %d días: hoy es %s en Ecuador. Con barras, el día va primero.", given, maxDaysBack, b.Today)
	default:
		b.warn(campo, codeBackdated, "La fecha es anterior a hoy; el SRI exige transmitir cada comprobante en el momento de emitirlo.")
	}
}

func (b *builder) setSeries(c *Common) {
	if b.Fixed != nil {
		b.draft.Series = b.Fixed.Series
		b.keep("establecimiento", c.Establecimiento, b.Fixed.Series.Establecimiento)
		b.keep("punto_emision", c.PuntoEmision, b.Fixed.Series.PuntoEmision)
		return
	}
	b.draft.Series = Series{cmp.Or(c.Establecimiento, b.Series.Establecimiento, "001"), cmp.Or(c.PuntoEmision, b.Series.PuntoEmision, "001")}
}

func (b *builder) keep(campo, given, fixed string) {
	if given != "" && given != fixed {
		b.faults.add(campo, codeFixed, "Al reenviar se conserva %s, que es parte de la clave de acceso. Para cambiarlo, emita otro comprobante con reemplaza_a.", fixed)
	}
}

func (b *builder) require(campo, value string) {
	if value == "" {
		b.faults.add(campo, codeRequired, "Es obligatorio y no puede estar vacío.")
	}
}

// notAfterIssue checks the date of something that this comprobante refers to.
func (b *builder) notAfterIssue(campo string, day Date) {
	if day > b.draft.Fecha && !b.faults.touch("fecha_emision") {
		b.faults.add(campo, codeDate, "La fecha %s es posterior a la de este comprobante, %s.", day, b.draft.Fecha)
	}
}

func (b *builder) warn(campo, codigo, format string, args ...any) {
	if warnings := &b.draft.Summary.Advertencias; len(*warnings) < maxFaults {
		*warnings = append(*warnings, Fault{campo, codigo, fmt.Sprintf(format, args...)})
	}
}

// item is the path of a list's element, such as "detalles[0]".
func item(list string, i int) string { return list + "[" + strconv.Itoa(i) + "]" }

func (b *builder) emision() Emision {
	return Emision{b.draft.Fecha.DayFirst(), b.Emisor.Direcciones[b.draft.Series.Establecimiento]}
}

func (b *builder) contribuyente() Contribuyente {
	return Contribuyente{b.Emisor.ContribuyenteEspecial, b.Emisor.ObligadoContabilidad}
}

// addInfo fills the 15 additional fields: the client's, then the issuer's
// legends (ficha, annexes 18 to 26), then contact details while there is room.
func (b *builder) addInfo(given Pairs) {
	sale := b.draft.Tipo != Retencion && b.draft.Tipo != GuiaRemision
	if sale {
		b.legends = append(b.legends, CampoAdicional{"Gran Contribuyente", b.Emisor.GranContribuyente})
	}
	b.legends = append(b.legends, CampoAdicional{"RUC Proveedor", b.Emisor.RUCProveedor})

	campos := append(make(Pairs, 0, len(given)+4), given...)
	for _, legend := range b.legends {
		switch i := campos.index(legend.Nombre); {
		case legend.Valor == "":
		case i < 0:
			campos = append(campos, legend)
		case campos[i].Valor == legend.Valor:
			campos[i] = legend
		default:
			b.faults.add("info_adicional."+campos[i].Nombre, codeConflict, "El emisor ya tiene esta leyenda, con el valor %q. Omítala.", legend.Valor)
		}
	}
	if len(campos) > maxCampos {
		b.faults.add("info_adicional", codeTooMany, "El SRI admite %d campos y las leyendas del emisor ocupan %d; quite %d.",
			maxCampos, len(campos)-len(given), len(campos)-maxCampos)
	}
	contact := Pairs{{"Email", b.party.Email}, {"Teléfono", b.party.Telefono}, {"Dirección", b.party.Direccion}}
	if b.draft.Tipo == Factura || b.draft.Tipo == LiquidacionCompra {
		contact = contact[:2] // these have an element for the address
	}
	for _, campo := range contact {
		if campo.Valor != "" && len(campos) < maxCampos && campos.index(campo.Nombre) < 0 {
			campos = append(campos, campo)
		}
	}
	b.doc.InfoAdicional = campos
}

func (p Pairs) index(name string) int {
	return slices.IndexFunc(p, func(c CampoAdicional) bool { return strings.EqualFold(c.Nombre, name) })
}

var (
	zeros   = strings.Repeat("0", claveDigits)
	buffers = sync.Pool{New: func() any { return new([]byte) }}
)

func (b *builder) render() {
	tipo, e := tipos[b.draft.Tipo], b.Emisor
	b.doc.XMLName.Local, b.doc.ID, b.doc.Version = tipo.root, "comprobante", tipo.version
	b.doc.InfoTributaria = InfoTributaria{
		Ambiente: b.Ambiente.Code(), TipoEmision: emisionNormal,
		RazonSocial: e.RazonSocial, NombreComercial: e.NombreComercial, RUC: e.RUC,
		ClaveAcceso: zeros, CodDoc: tipo.codDoc,
		Estab: b.draft.Series.Establecimiento, PtoEmi: b.draft.Series.PuntoEmision, Secuencial: zeros[:secuencialDigits],
		DirMatriz: e.DirMatriz, AgenteRetencion: e.AgenteRetencion, ContribuyenteRimpe: rimpeLegends[e.Rimpe],
	}
	buffer := buffers.Get().(*[]byte)
	*buffer = b.doc.appendXML((*buffer)[:0])
	if signed := len(*buffer) + signatureBytes; signed > maxSignedBytes {
		// The outsized buffer is dropped, not pooled.
		b.faults.add("", codeTooBig, "Firmado, el XML ocuparía unos %d bytes y el SRI admite %d. Repártalo en varios comprobantes o acorte los textos.", signed, maxSignedBytes)
		return
	}
	b.draft.xml = bytes.Clone(*buffer)
	buffers.Put(buffer)
}
