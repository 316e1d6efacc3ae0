package monthend

import (
	"slices"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/store"
)

// identityHeadings open a row about a comprobante. They repeat what the folder
// says, since a CSV file is soon sent on alone.
var identityHeadings = []string{
	"Ambiente", "RUC del emisor", "Tipo", "Número", "Fecha de emisión", "Estado", "Validez tributaria",
	"Clave de acceso", "Identificación", "Razón social",
}

func (b *book) writeIssuer(s *sheet) {
	s.plain(string(b.account.Ambiente))
	s.code(b.account.Company.Emisor.RUC)
}

func (b *book) writeIdentity(s *sheet, c *store.Comprobante) {
	valid := "No"
	if c.Estado == store.Autorizado && b.account.Ambiente == comprobante.Produccion {
		valid = "Sí"
	}
	b.writeIssuer(s)
	s.plain(c.Tipo.Title(), c.Numero(), string(c.Fecha), string(c.Estado), valid)
	s.code(c.Clave, c.Summary.Identificacion)
	s.text(c.Summary.RazonSocial)
}

// writeListing writes a row for each comprobante, in any state, so that every number is accounted for.
func (b *book) writeListing() error {
	rates := b.totals.rates()
	headings := slices.Concat(identityHeadings, amountHeadings(rates), []string{
		"Fecha de autorización", "Referencia", "Documento modificado", "Fecha del documento modificado", "Motivo", "Observaciones", "Archivo",
	})
	return b.writeSheet("comprobantes.csv", headings, func(s *sheet) error {
		return store.Walk(b.q, b.filter, func(c *store.Comprobante) error { return b.writeRow(s, c, rates) })
	})
}

func (b *book) writeRow(s *sheet, c *store.Comprobante, rates []comprobante.Tarifa) error {
	b.writeIdentity(s, c)
	writeAmounts(s, rates, &c.Summary)
	authorized := ""
	if c.Estado.WasAuthorized() {
		authorized = c.AuthorizedAt.Time().In(ecuador.Zone).Format(time.DateTime)
	}
	s.plain(authorized)
	s.code(c.Summary.Referencia)

	note, motivo, err := b.modification(c)
	if err != nil {
		return err
	}
	s.plain(note.NumDocModificado)
	s.date(note.FechaEmisionDocSustento)
	s.text(motivo)

	remarks, err := b.remarks(c)
	if err != nil {
		return err
	}
	s.text(strings.Join(remarks, " "))
	if _, absent := b.missing[c.ID]; absent {
		s.plain("")
	} else {
		s.plain(xmlPath(c))
	}
	return s.endRow()
}

// modification returns what a nota de crédito or de débito modifies, and why.
func (b *book) modification(c *store.Comprobante) (note comprobante.InfoNota, motivo string, err error) {
	if c.Tipo != comprobante.NotaCredito && c.Tipo != comprobante.NotaDebito {
		return note, "", nil
	}
	document, err := b.document(c)
	if document == nil {
		return note, "", err
	}
	if document.NotaCredito != nil {
		return document.NotaCredito.InfoNota, document.NotaCredito.Motivo, nil
	}
	var reasons []string
	for _, m := range document.Motivos {
		reasons = append(reasons, m.Razon)
	}
	return document.NotaDebito.InfoNota, strings.Join(reasons, " / "), nil
}

func (b *book) remarks(c *store.Comprobante) (remarks []string, err error) {
	if why, absent := b.missing[c.ID]; absent {
		remarks = append(remarks, why)
	}
	if c.DuplicateOf != "" {
		earlier, err := store.FindComprobante(b.q, c.AccountID, c.DuplicateOf)
		if err != nil {
			return nil, err
		}
		remarks = append(remarks, "Posible duplicado de "+earlier.Numero()+".")
	}
	if c.ReplacesID != 0 {
		replaced, err := store.ComprobanteByID(b.q, c.ReplacesID)
		if err != nil {
			return nil, err
		}
		remarks = append(remarks, "Reemplaza a "+replaced.Numero()+" ("+string(replaced.Estado)+").")
	}
	if c.Estado.Rejected() {
		for _, m := range c.Mensajes {
			remarks = append(remarks, "SRI "+m.Codigo+": "+strings.TrimSuffix(m.Mensaje, ".")+".")
		}
	}
	return remarks, nil
}
