package notify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const (
	// maxMails bounds the e-mails of one comprobante that can be asked for.
	maxMails = 50
	// staleAfter ends an e-mail that no server was there to send, so that none goes out months late.
	staleAfter = 7 * 24 * time.Hour
	// mailerLasts is how long a silent server still counts as sending e-mail for those that share its database.
	mailerLasts = 10 * time.Minute
)

// SendsMail reports whether this server was given an SMTP server.
func (s *Service) SendsMail() bool { return s.mailer != nil }

func (s *Service) checkMailer() error {
	if !s.SendsMail() {
		return wire.IssuerNotReady.Refuse("Este servidor no envía correo. Inícielo con `unavez serve --smtp URL --mail-from DIRECCIÓN`.")
	}
	return nil
}

// AnnounceMailer records in the store whether e-mail is being sent, for Settled,
// which also runs in commands and servers that have no --smtp. Call it before
// any work starts, and every minute.
func (s *Service) AnnounceMailer(ctx context.Context) error {
	return s.db.Write(ctx, func(tx *database.Tx) error {
		seen, err := store.MailerSeen.Get(tx)
		switch {
		case err != nil:
		case s.SendsMail():
			store.MailerSeen.Set(tx, tx.Now())
		case seen != 0 && (!s.db.Shared() || tx.Now().Sub(seen) > mailerLasts):
			store.MailerSeen.Set(tx, 0)
		}
		return err
	})
}

// queueBuyerMail queues the e-mail that nobody has to ask for: that of produccion.
func queueBuyerMail(tx *database.Tx, c *store.Comprobante) error {
	if !c.Estado.WasAuthorized() || c.Estado == store.Autorizado && c.Summary.Email == "" || c.ParsedClave().Ambiente != comprobante.Produccion {
		return nil
	}
	if seen, err := store.MailerSeen.Get(tx); err != nil || seen == 0 {
		return err
	}
	addresses := c.Summary.Email
	if c.Estado == store.Anulado {
		// Whoever may hold the comprobante must learn that it no longer stands.
		earlier, err := mailsOf(tx, c)
		if err != nil {
			return err
		}
		for _, d := range earlier {
			if d.Estado != store.DeliveryFailed {
				addresses += "," + d.Destination
			}
		}
	}
	for _, address := range distinct(addresses) {
		if err := queue(tx, newMail(c, address)); err != nil {
			return err
		}
	}
	return nil
}

// distinct splits a list of bare addresses and drops the repeated ones.
func distinct(list string) (addresses []string) {
	for address := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.ContainsFunc(addresses, func(known string) bool { return strings.EqualFold(known, address) }) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func mailsOf(q database.Querier, c *store.Comprobante) ([]store.Delivery, error) {
	return store.Deliveries(q, store.DeliveryFilter{AccountID: c.AccountID, ComprobanteID: c.ID, WebhookID: new(int64), Limit: 2 * maxMails})
}

// newMail is for one address, so that a bad one keeps the comprobante from no other.
func newMail(c *store.Comprobante, address string) *store.Delivery {
	return &store.Delivery{
		AccountID: c.AccountID, ComprobanteID: c.ID, ComprobantePublicID: c.PublicID, Event: eventOf[c.Estado], Destination: address,
	}
}

// SendMail queues a comprobante's e-mail for the request's addresses, or for its
// own if there are none. An equal e-mail that is still pending is hurried, not repeated.
func (s *Service) SendMail(ctx context.Context, c *store.Comprobante, request wire.CorreoRequest) (queued []store.Delivery, err error) {
	if err := s.checkMailer(); err != nil {
		return nil, err
	}
	err = s.db.Write(ctx, func(tx *database.Tx) error {
		c, err := store.LockComprobante(tx, c.ID)
		if err != nil {
			return err
		}
		if !c.Estado.WasAuthorized() {
			return wire.InvalidState.Refuse("Solo se envía por correo un comprobante autorizado o anulado, y este está %s.", c.Estado)
		}
		addresses := distinct(cmp.Or(request.Email, c.Summary.Email))
		if len(addresses) == 0 {
			return wire.InvalidField("email", "requerido", "El comprobante no tiene correo; indique a quién enviarlo.")
		}
		queued, err = queueAskedMail(tx, c, addresses)
		return err
	})
	return queued, err
}

func queueAskedMail(tx *database.Tx, c *store.Comprobante, addresses []string) ([]store.Delivery, error) {
	earlier, err := mailsOf(tx, c)
	if err != nil {
		return nil, err
	}
	if len(earlier)+len(addresses) > maxMails {
		return nil, wire.InvalidState.Refuse("Un comprobante admite hasta %d correos y este ya tiene %d. "+
			"Reenvíe uno de ellos con POST /entregas/{id}/reenviar.", maxMails, len(earlier))
	}
	queued := make([]store.Delivery, len(addresses))
	for i, address := range addresses {
		d := newMail(c, address)
		if same := slices.IndexFunc(earlier, func(e store.Delivery) bool {
			return e.Estado == store.DeliveryPending && e.Event == d.Event && strings.EqualFold(e.Destination, address)
		}); same < 0 {
			err = queue(tx, d)
		} else if d = &earlier[same]; d.NextAt > tx.Now() { // one that is due may be on its way
			d, err = requeue(tx, d)
		}
		if err != nil {
			return nil, err
		}
		queued[i] = *d
	}
	return queued, nil
}

// mail makes one attempt at an e-mail.
func (s *Service) mail(ctx context.Context, d *store.Delivery) (result, error) {
	if s.db.Now().Sub(d.QueuedAt) > staleAfter {
		return result{
			estado: store.DeliveryFailed, cause: "it waited for more than a week",
			detail: "No se envió porque llevaba más de siete días en espera. Reenvíelo si aún corresponde.",
		}, nil
	}
	// The turn comes first, so that only the messages being sent are in memory.
	if err := s.mailer.connections.Acquire(ctx, 1); err != nil {
		return result{}, err
	}
	defer s.mailer.connections.Release(1)
	c, err := store.ComprobanteByID(s.db.Read(ctx), d.ComprobanteID)
	if err != nil {
		return result{}, err
	}
	if d.Event != eventOf[c.Estado] {
		return result{estado: store.DeliveryCancelled, detail: "No se envió porque el comprobante fue anulado."}, nil
	}
	message, err := s.compose(ctx, d, c)
	if err != nil {
		return result{}, err
	}
	return s.mailer.send(ctx, message)
}
