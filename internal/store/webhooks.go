package store

import (
	"slices"

	"github.com/unavez/unavez/internal/database"
)

// EventType names something that webhooks and buyers are told of.
type EventType string

// The types of event.
const (
	EventAutorizado   EventType = "comprobante.autorizado"
	EventDevuelto     EventType = "comprobante.devuelto"
	EventNoAutorizado EventType = "comprobante.no_autorizado"
	EventAnulado      EventType = "comprobante.anulado"
	EventPorVencer    EventType = "certificado.por_vencer"
)

// EventTypes lists the types of event.
var EventTypes = []EventType{EventAutorizado, EventDevuelto, EventNoAutorizado, EventAnulado, EventPorVencer}

// Webhook is an address that is told of one account's events.
type Webhook struct {
	ID        int64
	PublicID  string
	AccountID int64
	// URL is safe to show: its credentials are masked.
	URL string
	// Events is empty for all of them, those of later versions too.
	Events []EventType
	// Sealed holds the whole URL and the signing secrets, encrypted under the master key.
	Sealed               []byte
	CreatedAt, DeletedAt database.Time
}

const selectWebhook = `SELECT id, public_id, account_id, url, events, sealed, created_at, deleted_at FROM webhooks`

func (w *Webhook) fields() []any {
	return []any{&w.ID, &w.PublicID, &w.AccountID, &w.URL, jsonColumn{&w.Events}, &w.Sealed, &w.CreatedAt, &w.DeletedAt}
}

// Wants reports whether the webhook is subscribed to an event.
func (w *Webhook) Wants(event EventType) bool {
	return len(w.Events) == 0 || slices.Contains(w.Events, event)
}

// Webhooks lists an account's webhooks, oldest first, without the deleted ones.
func Webhooks(q database.Querier, accountID int64) ([]Webhook, error) {
	return database.All(q, (*Webhook).fields, selectWebhook+` WHERE account_id = ? AND deleted_at = 0 ORDER BY id`, accountID)
}

// WebhookByID finds a webhook of any account, deleted or not.
func WebhookByID(q database.Querier, id int64) (*Webhook, error) {
	return database.One(q, (*Webhook).fields, selectWebhook+` WHERE id = ?`, id)
}

// FindWebhook finds one of an account's webhooks, deleted or not.
func FindWebhook(q database.Querier, accountID int64, publicID string) (*Webhook, error) {
	if !Storable(publicID) {
		return nil, database.ErrNotFound
	}
	return database.One(q, (*Webhook).fields, selectWebhook+` WHERE public_id = ? AND account_id = ?`, publicID, accountID)
}

// InsertWebhook adds a webhook and sets its ID.
func InsertWebhook(tx *database.Tx, w *Webhook) (err error) {
	w.ID, err = tx.Insert(`INSERT INTO webhooks (public_id, account_id, url, events, sealed, created_at) VALUES (?, ?, ?, ?, ?, ?)`,
		w.PublicID, w.AccountID, w.URL, jsonText(w.Events), w.Sealed, w.CreatedAt)
	return err
}

// SealWebhook replaces a webhook's secrets.
func SealWebhook(tx *database.Tx, id int64, sealed []byte) {
	tx.Exec(`UPDATE webhooks SET sealed = ? WHERE id = ?`, sealed, id)
}

// DeleteWebhook ends a webhook and forgets its secrets.
func DeleteWebhook(tx *database.Tx, id int64) {
	tx.Exec(`UPDATE webhooks SET sealed = NULL, deleted_at = ? WHERE id = ?`, tx.Now(), id)
	tx.Exec(`DELETE FROM expiry_warnings WHERE webhook_id = ?`, id)
}

// PurgeWebhooks removes the webhooks deleted before a time that no delivery names.
func PurgeWebhooks(tx *database.Tx, before database.Time) {
	tx.Exec(`DELETE FROM webhooks WHERE deleted_at BETWEEN 1 AND ? AND NOT EXISTS
		(SELECT 1 FROM deliveries d WHERE d.account_id = webhooks.account_id AND d.webhook_id = webhooks.id)`, before)
}
