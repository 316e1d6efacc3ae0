package notify

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for letter.txt
	"errors"
	netmail "net/mail"
	"strings"
	"text/template"

	"github.com/wneessen/go-mail"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/files"
	"github.com/unavez/unavez/internal/store"
)

//go:embed letter.txt
var letterText string

var letterTemplate = template.Must(template.New("").Parse(letterText))

// letter is what letter.txt is filled with.
type letter struct {
	Emisor                     *comprobante.Emisor
	Remitente, Nombre          string
	Tipo, Numero, Fecha, Clave string
	// TotalLabel is empty for a guía, which has no amounts.
	TotalLabel       string
	Total            comprobante.Amount
	Anulado, Pruebas bool
}

func newLetter(account *store.Account, c *store.Comprobante) *letter {
	emisor := &account.Company.Emisor
	l := &letter{
		Emisor: emisor, Remitente: cmp.Or(emisor.NombreComercial, emisor.RazonSocial), Nombre: c.Summary.RazonSocial,
		Tipo: c.Tipo.Title(), Numero: c.Numero(), Fecha: c.Fecha.DayFirst(), Clave: c.Clave,
		TotalLabel: "Total", Total: c.Summary.Totales.ImporteTotal,
		Anulado: c.Estado == store.Anulado, Pruebas: account.Ambiente == comprobante.Pruebas,
	}
	switch c.Tipo {
	case comprobante.Retencion:
		l.TotalLabel = "Total retenido"
	case comprobante.GuiaRemision:
		l.TotalLabel = ""
	}
	return l
}

// compose writes a delivery's message. It is plain text, and of what a client
// sent only the checked address stands in a header.
func (s *Service) compose(ctx context.Context, d *store.Delivery, c *store.Comprobante) (*mail.Msg, error) {
	q := s.db.Read(ctx)
	account, err := store.AccountByID(q, c.AccountID)
	if err != nil {
		return nil, err
	}
	l, from := newLetter(account, c), *s.mailer.from
	from.Name = cmp.Or(from.Name, l.Remitente)
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	message.FromMailAddress(&from)
	message.ToMailAddress(&netmail.Address{Address: d.Destination})
	// The same id in every attempt lets a mailbox drop a second copy.
	message.SetMessageIDWithValue(d.PublicID + from.Address[strings.LastIndexByte(from.Address, '@'):])
	message.SetDateWithValue(s.db.Now().Time().In(ecuador.Zone))
	message.SetGenHeader("Auto-Submitted", "auto-generated")

	var subject strings.Builder
	xml, errXML := files.XML(q, c)
	pdf, errPDF := files.PDF(ctx, q, s.catalog, account, c)
	if err := errors.Join(errXML, errPDF, letterTemplate.ExecuteTemplate(&subject, "subject", l)); err != nil {
		return nil, err
	}
	message.Subject(subject.String())
	return message, errors.Join(message.SetBodyTextTemplate(letterTemplate.Lookup("body"), l), attach(message, xml), attach(message, pdf))
}

func attach(message *mail.Msg, file *files.File) error {
	return message.AttachReader(file.Name, bytes.NewReader(file.Content), mail.WithFileContentType(mail.ContentType(file.ContentType)))
}
