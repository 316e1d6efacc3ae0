package store

import (
	"cmp"
	"math"
	"strings"

	"github.com/unavez/unavez/internal/database"
)

// DeliveryState is how far a delivery has come.
type DeliveryState string

// The states of a delivery. All but the first are final, until someone redelivers.
const (
	DeliveryPending   DeliveryState = "PENDIENTE"
	DeliveryDone      DeliveryState = "ENTREGADA"
	DeliveryFailed    DeliveryState = "FALLIDA"
	DeliveryCancelled DeliveryState = "CANCELADA"
)

// DeliveryStates lists the states of a delivery.
var DeliveryStates = []DeliveryState{DeliveryPending, DeliveryDone, DeliveryFailed, DeliveryCancelled}

// Delivery is one event on its way to one webhook or one e-mail address.
type Delivery struct {
	ID        int64
	PublicID  string
	AccountID int64
	// WebhookID is zero for e-mail, and ComprobanteID for a certificate's event.
	WebhookID, ComprobanteID int64
	// WebhookPublicID and ComprobantePublicID are read with them, and never written.
	WebhookPublicID, ComprobantePublicID string
	Event                                EventType
	// Destination is the e-mail address, or the webhook's URL as it is shown.
	Destination string
	Estado      DeliveryState
	Attempts    []Attempt
	// QueuedAt is CreatedAt until a redelivery. NextAt is zero unless it is pending.
	CreatedAt, QueuedAt, NextAt database.Time
	// Payload is a webhook's body.
	Payload []byte
}

// Attempt is one try at a delivery.
type Attempt struct {
	At     database.Time `json:"at"`
	Millis int64         `json:"ms"`
	// Code is the HTTP status or SMTP reply, or zero if there was none.
	Code int `json:"code,omitzero"`
	// Detail is a Spanish sentence.
	Detail string `json:"detail"`
}

const selectDelivery = `SELECT d.id, d.public_id, d.account_id, d.webhook_id, d.comprobante_id,
	coalesce((SELECT public_id FROM webhooks WHERE id = d.webhook_id), ''),
	coalesce((SELECT public_id FROM comprobantes WHERE id = d.comprobante_id), ''),
	d.event, d.destination, d.estado, d.attempts, d.created_at, d.queued_at, d.next_at, d.payload FROM deliveries d`

func (d *Delivery) fields() []any {
	return []any{
		&d.ID, &d.PublicID, &d.AccountID, &d.WebhookID, &d.ComprobanteID, &d.WebhookPublicID, &d.ComprobantePublicID,
		&d.Event, &d.Destination, &d.Estado, jsonColumn{&d.Attempts}, &d.CreatedAt, &d.QueuedAt, &d.NextAt, &d.Payload,
	}
}

// IsMail tells an e-mail from a webhook's delivery.
func (d *Delivery) IsMail() bool { return d.WebhookID == 0 }

// DeliveryByID finds a delivery of any account.
func DeliveryByID(q database.Querier, id int64) (*Delivery, error) {
	return database.One(q, (*Delivery).fields, selectDelivery+` WHERE d.id = ?`, id)
}

// FindDelivery finds one of an account's deliveries.
func FindDelivery(q database.Querier, accountID int64, publicID string) (*Delivery, error) {
	if !Storable(publicID) {
		return nil, database.ErrNotFound
	}
	return database.One(q, (*Delivery).fields, selectDelivery+` WHERE d.public_id = ? AND d.account_id = ?`, publicID, accountID)
}

// DeliveryFilter selects deliveries of one account. Zero fields select all.
type DeliveryFilter struct {
	AccountID, ComprobanteID int64
	// WebhookID selects one webhook's deliveries or, if it points to zero, e-mail.
	WebhookID *int64
	// NoMail selects the deliveries of all webhooks.
	NoMail bool
	Estado DeliveryState
	// Cursor continues a listing after the delivery with this ID.
	Cursor int64
	Limit  int
}

// Deliveries lists the deliveries that match, newest first.
func Deliveries(q database.Querier, f DeliveryFilter) ([]Delivery, error) {
	estados := []DeliveryState{f.Estado}
	if f.Estado == "" {
		estados = DeliveryStates // one page for each, in the order of its index, then merged
	}
	var pages []string
	var args []any
	for _, estado := range estados {
		conditions, values := f.conditions(estado)
		pages = append(pages, `SELECT id FROM (SELECT id FROM deliveries WHERE id < ?`+conditions+` ORDER BY id DESC LIMIT ?) AS page`)
		args = append(append(append(args, cmp.Or(f.Cursor, math.MaxInt64)), values...), f.Limit)
	}
	return database.All(q, (*Delivery).fields,
		selectDelivery+` WHERE d.id IN (`+strings.Join(pages, ` UNION ALL `)+`) ORDER BY d.id DESC LIMIT ?`, append(args, f.Limit)...)
}

func (f DeliveryFilter) conditions(estado DeliveryState) (sql string, args []any) {
	sql, args = ` AND estado = ? AND account_id = ?`, []any{estado, f.AccountID}
	if f.ComprobanteID != 0 {
		// Adding zero leaves the comprobante's index as the only one that serves.
		sql, args = ` AND estado = ? AND account_id + 0 = ? AND comprobante_id = ?`, append(args, f.ComprobanteID)
	}
	if f.WebhookID != nil {
		sql, args = sql+` AND webhook_id = ?`, append(args, *f.WebhookID)
	} else if f.NoMail {
		sql += ` AND webhook_id <> 0`
	}
	return sql, args
}

// InsertDelivery stores d as pending and due now, and gives it its ids.
func InsertDelivery(tx *database.Tx, d *Delivery) (err error) {
	now := tx.Now()
	d.PublicID, d.Estado, d.CreatedAt, d.QueuedAt, d.NextAt = NewPublicID("ent"), DeliveryPending, now, now, now
	d.ID, err = tx.Insert(`INSERT INTO deliveries (public_id, account_id, webhook_id, comprobante_id, event, destination,
		estado, attempts, created_at, queued_at, next_at, payload) VALUES (?, ?, ?, ?, ?, ?, ?, '', ?, ?, ?, ?)`,
		d.PublicID, d.AccountID, d.WebhookID, d.ComprobanteID, string(d.Event), d.Destination,
		string(d.Estado), int64(now), int64(now), int64(now), d.Payload)
	return err
}

// UpdateDelivery stores a delivery's state, attempts and times.
func UpdateDelivery(tx *database.Tx, d *Delivery) {
	tx.Exec(`UPDATE deliveries SET estado = ?, attempts = ?, queued_at = ?, next_at = ? WHERE id = ?`,
		string(d.Estado), jsonText(d.Attempts), int64(d.QueuedAt), int64(d.NextAt), d.ID)
}

// OldDeliveries lists up to limit deliveries that were last queued before a time.
func OldDeliveries(q database.Querier, before database.Time, limit int) ([]Delivery, error) {
	return database.All(q, func(d *Delivery) []any { return []any{&d.ID, &d.AccountID, &d.WebhookID} },
		`SELECT id, account_id, webhook_id FROM deliveries WHERE queued_at < ? ORDER BY queued_at LIMIT ?`, before, limit)
}

// DeleteDelivery removes a delivery unless it was queued again since a time, and reports whether it did.
func DeleteDelivery(tx *database.Tx, id int64, before database.Time) (bool, error) {
	deleted, err := tx.Change(`DELETE FROM deliveries WHERE id = ? AND queued_at < ?`, id, before)
	return deleted == 1, err
}
