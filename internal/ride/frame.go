package ride

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/ecuador"
)

// sideWidth is the width of the document's name at the top and of its totals at the bottom.
const sideWidth = 215.0

func (r *ride) title() string {
	return r.doc.Tipo().Title() + " " + r.clave.Series.Numero(r.clave.Secuencial)
}

// letterhead names the issuer and the document.
func (r *ride) letterhead(f *flow, b body) {
	f.beside(sideWidth, func(f *flow) {
		if r.logo.data != nil {
			f.y += r.logo.height + gap/2
		}
		f.write(left, r.issuer(b)...)
	}, func(f *flow) {
		f.write(right, r.heading()...)
		f.y += gap / 2
		f.write(right, r.legends(b.taxpayer)...)
	})
	f.y += gap * 2 / 3
	f.fill(1.2, accent)
	f.y += gap
	r.standing.banners(f)
}

func (r *ride) issuer(b body) cell {
	info := r.doc.InfoTributaria
	names := cell{nameStyle.of(cmp.Or(info.NombreComercial, info.RazonSocial))}
	if info.NombreComercial != "" && info.NombreComercial != info.RazonSocial {
		names = append(names, strongStyle.of(info.RazonSocial))
	}
	return append(names,
		strongStyle.of("RUC "+info.RUC),
		quietStyle.of("Matriz: "+info.DirMatriz),
		quietStyle.of(prefixed("Establecimiento: ", b.branch)),
	)
}

func (r *ride) heading() cell {
	title, subtitle := titleStyle.of(strings.ToUpper(r.doc.Tipo().Title())), ""
	// The longest name is set smaller, to stay on one line.
	title.size *= min(1, sideWidth/title.width())
	if r.doc.Tipo() == comprobante.LiquidacionCompra {
		subtitle = "DE BIENES Y PRESTACIÓN DE SERVICIOS"
	}
	return cell{
		title,
		headingStyle.of(subtitle),
		nameStyle.of("N.º " + r.doc.Numero()),
		bodyStyle.of("Fecha de emisión: " + r.clave.Fecha.DayFirst()),
	}
}

// legends are what the ficha has an issuer say of its standing with the SRI.
func (r *ride) legends(taxpayer comprobante.Contribuyente) cell {
	info := r.doc.InfoTributaria
	return cell{
		noteStyle.of(prefixed("Obligado a llevar contabilidad: ", taxpayer.ObligadoContabilidad)),
		noteStyle.of(prefixed("Contribuyente Especial N.º ", taxpayer.ContribuyenteEspecial)),
		noteStyle.of(prefixed("Agente de Retención, Resolución N.º ", info.AgenteRetencion)),
		noteStyle.of(info.ContribuyenteRimpe),
	}
}

// authorisation sets the SRI's answer beside the clave and its barcode.
func (r *ride) authorisation(f *flow) {
	claveName, date := "Clave de acceso", ""
	if r.standing.authorised {
		claveName = "Número de autorización y clave de acceso"
		if !r.authorizedAt.IsZero() {
			date = r.authorizedAt.In(ecuador.Zone).Format("02/01/2006 15:04:05")
		}
	}
	f.beside(barcodeWidth, func(f *flow) {
		for _, row := range [][2]string{
			{"Estado", r.standing.estado}, {"Autorización", date}, {"Ambiente", r.standing.ambiente}, {"Emisión", "NORMAL"},
		} {
			if row[1] != "" {
				f.add(look{padY: 1.5}.band(
					slot{64, left, cell{quietStyle.of(row[0])}},
					slot{f.width - 64, left, cell{strongStyle.of(row[1])}},
				))
			}
		}
	}, func(f *flow) {
		f.write(centre, noteStyle.of(claveName))
		f.y += 2
		f.stamp(r.bars, barHeight+2)
		f.write(centre, bodyStyle.of(r.doc.InfoTributaria.ClaveAcceso))
	})
	f.y += gap
}

// runningHead starts each later page, so that a loose one is still identified and marked.
func (r *ride) runningHead(f *flow) {
	issuer := strongStyle.of(r.doc.InfoTributaria.RazonSocial)
	if issuer.width() > f.width-sideWidth {
		issuer = strongStyle.of("RUC " + r.clave.RUC)
	}
	f.draw(look{padY: 4, ruled: true}.band(
		slot{f.width - sideWidth, left, cell{issuer}},
		slot{sideWidth, right, cell{strongStyle.of(r.title())}},
	))
	f.y += gap * 2 / 3
	r.standing.banners(f)
}

// closing sets the payments and the additional information beside the totals.
func (r *ride) closing(f *flow, b body) {
	notes := func(f *flow) {
		if len(b.pagos) > 0 {
			f.table(r.payments(b.pagos))
			f.y += gap
		}
		f.table(r.additionalInformation())
	}
	if b.total.name == "" {
		notes(f)
		return
	}
	totals := totalsBands(b.subtotals, b.total)
	f.keep(heightOf(totals))
	f.beside(sideWidth, notes, func(f *flow) { f.together(totals...) })
}

func (r *ride) payments(pagos []comprobante.Pago) *table {
	t := &table{columns: []column{{"Forma de pago", left, 0}, {"Plazo", right, 70}, {"Valor", right, numberLimit}}}
	for _, p := range pagos {
		term := number(p.Plazo, 0) + " " + strings.Replace(p.UnidadTiempo, "dias", "días", 1)
		t.row(plain(named(r.catalog.FormaPago(p.FormaPago), p.FormaPago)), plain(term), plain(money(p.Total)))
	}
	return t
}

func (r *ride) additionalInformation() *table {
	t := &table{columns: []column{{"Información adicional", left, 110}, {"", left, 0}}}
	for _, campo := range r.doc.InfoAdicional {
		t.row(cell{quietStyle.of(campo.Nombre)}, plain(campo.Valor))
	}
	return t
}

func (r *ride) footers(s *sheet) {
	const numberWidth = 80
	about := noteStyle.of("Representación impresa del documento electrónico (RIDE) · " + r.doc.InfoTributaria.ClaveAcceso)
	for i := range s.pages {
		f := s.at(i, pageBottom+gap)
		f.fill(hairline, rule)
		f.draw(look{padY: 4}.band(
			slot{f.width - numberWidth, left, cell{about}},
			slot{numberWidth, right, cell{noteStyle.of(fmt.Sprintf("Página %d de %d", i+1, len(s.pages)))}},
		))
	}
}
