package ride

import (
	"fmt"
	"slices"

	"github.com/unavez/unavez/internal/comprobante"
)

// mark is a warning that every page carries in a banner.
type mark struct {
	title, detail string
	ink, fill     rgb
	// across is also written across the page, if the document is worth nothing.
	across string
}

var (
	amber, paleAmber = rgb{122, 72, 0}, rgb{255, 243, 214}
	red, paleRed     = rgb{160, 22, 22}, rgb{253, 230, 230}

	pendingMark = mark{"PENDIENTE DE AUTORIZACIÓN",
		"El SRI aún no autoriza este comprobante. Consúltelo con su clave de acceso.", amber, paleAmber, ""}
	returnedMark = mark{"DEVUELTO POR EL SRI",
		"El SRI no aceptó este comprobante. No tiene validez tributaria.", red, paleRed, "NO AUTORIZADO"}
	refusedMark = mark{"NO AUTORIZADO POR EL SRI",
		"El SRI rechazó este comprobante. No tiene validez tributaria.", red, paleRed, "NO AUTORIZADO"}
	annulledMark = mark{"ANULADO",
		"Este comprobante fue anulado ante el SRI. Ya no tiene validez tributaria.", red, paleRed, "ANULADO"}
	pruebasMark = mark{"AMBIENTE DE PRUEBAS",
		"Este comprobante es solo un ensayo. No tiene validez tributaria.", amber, paleAmber, "PRUEBAS"}
)

// standing is what a comprobante is worth, by its state and environment.
type standing struct {
	estado, ambiente string
	// authorised says that the clave is also an authorisation number.
	authorised bool
	marks      []mark
}

var standings = map[string]standing{
	"PENDIENTE":     {estado: "Pendiente", marks: []mark{pendingMark}},
	"EN_PROCESO":    {estado: "En proceso", marks: []mark{pendingMark}},
	"AUTORIZADO":    {estado: "Autorizado", authorised: true},
	"DEVUELTO":      {estado: "Devuelto", marks: []mark{returnedMark}},
	"NO_AUTORIZADO": {estado: "No autorizado", marks: []mark{refusedMark}},
	"ANULADO":       {estado: "Anulado", authorised: true, marks: []mark{annulledMark}},
}

func standingOf(estado, ambiente string) (standing, error) {
	s, known := standings[estado]
	if !known {
		return standing{}, fmt.Errorf("%.40q is not a state of a comprobante", estado)
	}
	s.ambiente = "PRODUCCIÓN"
	if ambiente != comprobante.Produccion.Code() {
		s.ambiente = "PRUEBAS"
		s.marks = append(slices.Clip(s.marks), pruebasMark)
	}
	return s, nil
}

// banners adds a banner for each mark.
func (s standing) banners(f *flow) {
	const titleWidth = 160
	for _, m := range s.marks {
		f.add(look{padX: padding, padY: 6, fill: &m.fill}.band(
			slot{titleWidth, left, cell{style{bold, 8.5, m.ink}.of(m.title)}},
			slot{f.width - titleWidth, right, cell{style{regular, 8.5, m.ink}.of(m.detail)}},
		))
		f.y += gap / 2
	}
}

// watermark is the gravest mark's word, or no text.
func (s standing) watermark() text {
	for _, m := range s.marks {
		if m.across != "" {
			return style{bold, 68, m.ink}.of(m.across)
		}
	}
	return text{}
}
