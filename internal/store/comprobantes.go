package store

import (
	"strings"
	"unicode/utf8"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/sri"
)

// Comprobante is an issued document, with the summary of its current version.
type Comprobante struct {
	ID         int64
	PublicID   string
	AccountID  int64
	SeriesID   int64
	Secuencial int64
	Tipo       comprobante.Tipo
	Clave      string
	Fecha      comprobante.Date
	Estado     Estado
	// Version is the one that the SRI authorised, else the latest.
	Version        int
	Summary        comprobante.Summary
	IdempotencyKey string
	// DuplicateOf is the public id of what an earlier life of the key made from the same body.
	DuplicateOf string
	// ModifiesID is the factura of a nota de crédito, and ReplacesID the rejected
	// comprobante that this one stands in for. Zero is none.
	ModifiesID, ReplacesID  int64
	Metered                 bool
	Mensajes                []sri.Message
	AuthorizedAt, CreatedAt database.Time

	lastEvent int
}

const selectComprobante = `SELECT c.id, c.public_id, c.account_id, c.series_id, c.secuencial, c.tipo, c.clave, c.fecha,
	c.estado, c.version, (SELECT summary FROM versions v WHERE v.comprobante_id = c.id AND v.version = c.version),
	c.idempotency_key, c.duplicate_of, c.modifies_id, c.replaces_id, c.metered, c.mensajes,
	c.authorized_at, c.created_at, c.last_event FROM comprobantes c`

func (c *Comprobante) fields() []any {
	return []any{
		&c.ID, &c.PublicID, &c.AccountID, &c.SeriesID, &c.Secuencial, (*string)(&c.Tipo), &c.Clave, (*string)(&c.Fecha),
		(*string)(&c.Estado), &c.Version, jsonColumn{&c.Summary},
		&c.IdempotencyKey, &c.DuplicateOf, &c.ModifiesID, &c.ReplacesID, &c.Metered, jsonColumn{&c.Mensajes},
		(*int64)(&c.AuthorizedAt), (*int64)(&c.CreatedAt), &c.lastEvent,
	}
}

// ParsedClave returns the parts of the clave: environment, series and the rest.
func (c *Comprobante) ParsedClave() comprobante.Clave {
	clave, _ := comprobante.ParseClave(c.Clave) // written by us; `unavez verify` checks it
	return clave
}

// Numero is the number as it is printed: 001-001-000000001.
func (c *Comprobante) Numero() string { return c.ParsedClave().Series.Numero(c.Secuencial) }

// ComprobanteByID finds a comprobante of any account.
func ComprobanteByID(q database.Querier, id int64) (*Comprobante, error) {
	return database.One(q, (*Comprobante).fields, selectComprobante+` WHERE c.id = ?`, id)
}

// LockComprobante is ComprobanteByID, and makes other transactions that want it wait.
func LockComprobante(tx *database.Tx, id int64) (*Comprobante, error) {
	return Relock(tx, &Comprobante{ID: id})
}

// Relock is LockComprobante for one that was read before. Every change adds an
// event, so with no new event it returns a copy of what is known.
func Relock(tx *database.Tx, known *Comprobante) (*Comprobante, error) {
	// Locked apart from the reading, which then sees a version added while it waited.
	lastEvent, err := database.Value[int](tx, `SELECT last_event FROM comprobantes WHERE id = ? FOR UPDATE`, known.ID)
	if err != nil {
		return nil, err
	}
	if lastEvent != known.lastEvent {
		return ComprobanteByID(tx, known.ID)
	}
	return new(*known), nil
}

// FindComprobante finds one of an account's comprobantes by public id or clave de acceso.
func FindComprobante(q database.Querier, accountID int64, idOrClave string) (*Comprobante, error) {
	if clave, err := comprobante.ParseClave(idOrClave); err == nil {
		c, err := ComprobanteByNumber(q, SeriesKey{accountID, clave.Tipo, clave.Series.String()}, clave.Secuencial)
		if err == nil && c.Clave != idOrClave {
			return nil, database.ErrNotFound
		}
		return c, err
	}
	if !Storable(idOrClave) {
		return nil, database.ErrNotFound
	}
	return database.One(q, (*Comprobante).fields, selectComprobante+` WHERE c.public_id = ? AND c.account_id = ?`, idOrClave, accountID)
}

// ComprobanteByNumber finds the one that took a number of a series.
func ComprobanteByNumber(q database.Querier, series SeriesKey, secuencial int64) (*Comprobante, error) {
	return database.One(q, (*Comprobante).fields, selectComprobante+`
		WHERE c.series_id = (SELECT id FROM series WHERE account_id = ? AND tipo = ? AND code = ?) AND c.secuencial = ?`,
		series.AccountID, series.Tipo, series.Code, secuencial)
}

// Storable reports whether text can be in the store at all. PostgreSQL answers
// a search for anything else with an error.
func Storable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsRune(text, 0)
}

// Replacement returns the comprobante that replaces another, or nil.
func Replacement(q database.Querier, id int64) (*Comprobante, error) {
	return database.Optional(database.One(q, (*Comprobante).fields,
		selectComprobante+` WHERE c.replaces_id = ? AND c.replaces_id <> 0`, id))
}

// NotesOf lists the notas de crédito of a factura, in any state.
func NotesOf(q database.Querier, facturaID int64) ([]Comprobante, error) {
	return database.All(q, (*Comprobante).fields,
		selectComprobante+` WHERE c.modifies_id = ? AND c.modifies_id <> 0 ORDER BY c.id`, facturaID)
}

// InsertComprobante stores c as PENDIENTE, with its summary and its unsigned XML.
func InsertComprobante(tx *database.Tx, c *Comprobante, summary PackedSummary, document []byte) {
	c.Estado, c.Version, c.lastEvent = Pendiente, 1, 1
	tx.Exec(`INSERT INTO comprobantes (id, public_id, account_id, series_id, secuencial, tipo, clave, fecha,
		estado, version, referencia, identificacion, idempotency_key, duplicate_of, modifies_id, replaces_id, metered,
		created_at, mensajes, authorized_at, last_event)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'PENDIENTE', 1, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, 1)`,
		c.ID, c.PublicID, c.AccountID, c.SeriesID, c.Secuencial, string(c.Tipo), c.Clave, string(c.Fecha),
		c.Summary.Referencia, c.Summary.Identificacion, c.IdempotencyKey, c.DuplicateOf, c.ModifiesID, c.ReplacesID, c.Metered,
		int64(c.CreatedAt))
	insertVersion(tx, c, summary, document)
	insertEvent(tx, c, Event{At: c.CreatedAt, Estado: Pendiente})
	tx.Exec(`INSERT INTO series_days (account_id, fecha, series_id, issued, first_id, last_id) VALUES (?, ?, ?, 1, ?, ?)
		ON CONFLICT (account_id, fecha, series_id) DO UPDATE SET issued = series_days.issued + 1, last_id = excluded.last_id`,
		c.AccountID, string(c.Fecha), c.SeriesID, c.ID, c.ID)
}
