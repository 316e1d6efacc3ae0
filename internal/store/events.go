package store

import (
	"github.com/unavez/unavez/internal/database"
)

// Event is a line of a comprobante's history.
type Event struct {
	At database.Time
	// Estado is the state entered, or "" for something that changed none, such as an attempt to reach the SRI.
	Estado Estado
	// Detail is a Spanish sentence, or "".
	Detail string
}

// Record adds events to a locked comprobante's history. It is the only way to
// change state: the comprobante takes the last state among them, and stores
// its Mensajes and AuthorizedAt with it.
func Record(tx *database.Tx, c *Comprobante, events ...Event) {
	if len(events) == 0 {
		return
	}
	for _, event := range events {
		c.lastEvent++
		insertEvent(tx, c, event)
		if event.Estado != "" {
			c.Estado = event.Estado
		}
	}
	var mensajes string
	if len(c.Mensajes) > 0 {
		mensajes = jsonText(c.Mensajes)
	}
	tx.Exec(`UPDATE comprobantes SET estado = ?, mensajes = ?, authorized_at = ?, last_event = ? WHERE id = ?`,
		string(c.Estado), mensajes, int64(c.AuthorizedAt), c.lastEvent, c.ID)
	if c.Estado.Final() {
		tx.Signal(Settled(c.ID))
	}
}

// Settled is the topic signalled when the comprobante with this ID is final.
type Settled int64

func insertEvent(tx *database.Tx, c *Comprobante, event Event) {
	tx.Exec(`INSERT INTO events (comprobante_id, position, created_at, estado, detail) VALUES (?, ?, ?, ?, ?)`,
		c.ID, c.lastEvent, int64(event.At), string(event.Estado), event.Detail)
}

// Events returns a comprobante's history, oldest first.
func Events(q database.Querier, comprobanteID int64) ([]Event, error) {
	return database.All(q, func(e *Event) []any { return []any{&e.At, &e.Estado, &e.Detail} },
		`SELECT created_at, estado, detail FROM events WHERE comprobante_id = ? ORDER BY position`, comprobanteID)
}
