// Package notify tells others of a comprobante's result, by webhook and e-mail.
//
// Each event becomes one delivery for each webhook and each address, stored with
// its outbox job in the transaction of the event. Delivery is at least once, in any order.
package notify

import (
	"log/slog"
	"net/http"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/vault"
	"github.com/unavez/unavez/internal/wire"
)

// Each webhook has a lane, and each account one for its e-mail, so that a slow
// receiver or a long backlog delays nobody else.
const (
	webhookLanes       = "webhook"
	webhookConcurrency = 8
	mailLanes          = "mail"
	mailConcurrency    = 4
)

// Config is what the operator chooses.
type Config struct {
	// Allow lists the private networks, in CIDR form, that webhooks may reach.
	Allow   []string
	Mail    MailConfig
	Catalog *comprobante.Catalog
	Log     *slog.Logger
}

// Service manages and delivers notifications. The errors of its methods are
// *wire.Refusal or database.ErrNotFound when the caller is at fault.
type Service struct {
	db      *database.DB
	vault   *vault.Vault
	catalog *comprobante.Catalog
	log     *slog.Logger
	guard   *guard
	client  *http.Client
	// mailer is nil when the server sends no e-mail.
	mailer *mailer
}

// New checks the configuration and returns a service. It contacts nobody.
func New(db *database.DB, secrets *vault.Vault, config Config) (*Service, error) {
	guard, err := newGuard(config.Allow)
	if err != nil {
		return nil, err
	}
	mailer, err := newMailer(config.Mail)
	if err != nil {
		return nil, err
	}
	return &Service{
		db: db, vault: secrets, catalog: config.Catalog, log: config.Log,
		guard: guard, client: newClient(guard), mailer: mailer,
	}, nil
}

// Register has a runner make the deliveries.
func (s *Service) Register(runner *outbox.Runner) {
	runner.Register(webhookLanes, outbox.Worker{Concurrency: webhookConcurrency, Handle: s.handler(s.post)})
	if s.SendsMail() {
		runner.Register(mailLanes, outbox.Worker{Concurrency: mailConcurrency, Handle: s.handler(s.mail)})
	}
}

// Close ends the idle connections to webhooks.
func (s *Service) Close() error {
	s.client.CloseIdleConnections()
	return nil
}

var eventOf = map[store.Estado]store.EventType{
	store.Autorizado:   store.EventAutorizado,
	store.Devuelto:     store.EventDevuelto,
	store.NoAutorizado: store.EventNoAutorizado,
	store.Anulado:      store.EventAnulado,
}

// Settled queues what is due when a comprobante reaches a final state, in the transaction that takes it there.
func Settled(tx *database.Tx, c *store.Comprobante) error {
	webhooks, err := store.Webhooks(tx, c.AccountID)
	if err != nil {
		return err
	}
	if len(webhooks) > 0 {
		event := eventOf[c.Estado]
		payload := encode(tx, event, wire.NewComprobante(c))
		for i := range webhooks {
			if err := queuePost(tx, &webhooks[i], event, c.ID, payload); err != nil {
				return err
			}
		}
	}
	return queueBuyerMail(tx, c)
}

func encode[T any](tx *database.Tx, event store.EventType, data T) []byte {
	return wire.Encode(wire.Notificacion[T]{Type: event, Timestamp: wire.Time(tx.Now()), Data: data})
}

// queuePost queues an event for a webhook, if it wants it.
func queuePost(tx *database.Tx, w *store.Webhook, event store.EventType, comprobanteID int64, payload []byte) error {
	if !w.Wants(event) {
		return nil
	}
	return queue(tx, &store.Delivery{
		AccountID: w.AccountID, WebhookID: w.ID, ComprobanteID: comprobanteID, Event: event, Destination: w.URL, Payload: payload,
	})
}

func queue(tx *database.Tx, d *store.Delivery) error {
	if err := store.InsertDelivery(tx, d); err != nil {
		return err
	}
	outbox.Put(tx, laneOf(d), d.ID)
	return nil
}

func laneOf(d *store.Delivery) outbox.Lane {
	if d.IsMail() {
		return outbox.Lane{Kind: mailLanes, Owner: d.AccountID}
	}
	return outbox.Lane{Kind: webhookLanes, Owner: d.WebhookID}
}
