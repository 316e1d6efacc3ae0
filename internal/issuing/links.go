package issuing

import (
	"fmt"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// links are the stored comprobantes that an order names.
type links struct {
	modifiesID, replacesID int64
	original               *comprobante.Original
	// faults are mistakes in the body; conflict is a state that forbids the order.
	faults   comprobante.Faults
	conflict error
}

// lockLinks is findLinks, and keeps what it finds from changing: notes of one
// factura take turns, and so do replacements of one comprobante.
func (o *order) lockLinks(tx *database.Tx) (links, error) {
	return o.findLinks(tx, func(c *store.Comprobante) (*store.Comprobante, error) { return store.Relock(tx, c) })
}

func unlocked(c *store.Comprobante) (*store.Comprobante, error) { return c, nil }

func (o *order) findLinks(q database.Querier, hold func(*store.Comprobante) (*store.Comprobante, error)) (links, error) {
	var l links
	held := func(c *store.Comprobante, err error) (*store.Comprobante, error) {
		if c == nil {
			return nil, err
		}
		return hold(c)
	}
	factura, err := held(o.findFactura(q))
	if factura != nil {
		l.modifiesID = factura.ID
		l.original, err = loadOriginal(q, factura, o.resending)
	}
	if err != nil || o.request.ReemplazaA() == "" {
		return l, err
	}
	replaced, err := held(o.find(q, o.tipo, o.request.ReemplazaA()))
	if err != nil {
		return l, err
	}
	if replaced == nil {
		l.faults = comprobante.Faults{{Campo: "reemplaza_a", Codigo: "no_encontrado",
			Mensaje: fmt.Sprintf("No hay un comprobante de tipo %s con ese id en esta empresa y ambiente.", o.tipo)}}
		return l, nil
	}
	l.replacesID = replaced.ID
	if o.resending == 0 {
		l.conflict, err = checkRejected(q, replaced)
	}
	return l, err
}

// find returns the account's comprobante of that type and id, or nil.
func (o *order) find(q database.Querier, tipo comprobante.Tipo, id string) (*store.Comprobante, error) {
	if id == "" {
		return nil, nil
	}
	c, err := database.Optional(store.FindComprobante(q, o.account.ID, id))
	if c == nil || c.Tipo != tipo {
		return nil, err
	}
	return c, nil
}

// findFactura returns the factura that a note credits, or nil. One given by number and
// date is ours too, unless ours was rejected: the number may then be another system's.
func (o *order) findFactura(q database.Querier) (*store.Comprobante, error) {
	series, secuencial, fecha := o.request.ModifiedFactura()
	if secuencial == 0 {
		return o.find(q, comprobante.Factura, o.request.FacturaID())
	}
	key := store.SeriesKey{AccountID: o.account.ID, Tipo: comprobante.Factura, Code: series.String()}
	c, err := database.Optional(store.ComprobanteByNumber(q, key, secuencial))
	if c == nil || c.Fecha != fecha || c.Estado.Rejected() {
		return nil, err
	}
	return c, nil
}

// checkRejected returns a refusal unless c may still be resent or replaced.
// Doing both, or either twice, would give one sale two valid comprobantes.
func checkRejected(q database.Querier, c *store.Comprobante) (refusal, err error) {
	if !c.Estado.Rejected() {
		return wire.InvalidState.Refuse("El comprobante %s está %s. Solo se reenvía o se reemplaza uno DEVUELTO o NO_AUTORIZADO.", c.PublicID, c.Estado), nil
	}
	replacement, err := store.Replacement(q, c.ID)
	if replacement != nil {
		return wire.InvalidState.Refuse("El comprobante %s ya fue reemplazado por %s. Continúe con este último.", c.PublicID, replacement.PublicID), nil
	}
	// The SRI may have authorised late one that c stands in for.
	for earlier := c; err == nil && earlier.ReplacesID != 0; {
		if earlier, err = store.ComprobanteByID(q, earlier.ReplacesID); err == nil && earlier.Estado.Counts() {
			return wire.InvalidState.Refuse("El comprobante %s sustituía a %s, que el SRI terminó autorizando. "+
				"La operación ya tiene un comprobante válido: use ese.", c.PublicID, earlier.PublicID), nil
		}
	}
	return nil, err
}

// loadOriginal returns a factura with the notes that count against it, leaving out the note being resent.
func loadOriginal(q database.Querier, factura *store.Comprobante, resending int64) (*comprobante.Original, error) {
	version, err := store.CurrentVersion(q, factura)
	if err != nil {
		return nil, err
	}
	notes, err := store.NotesOf(q, factura.ID)
	if err != nil {
		return nil, err
	}
	original := &comprobante.Original{XML: version.Document, Summary: factura.Summary, Authorized: factura.Estado == store.Autorizado}
	for _, note := range notes {
		if note.ID != resending && note.Estado.Counts() {
			original.Notes = append(original.Notes, note.Summary)
		}
	}
	return original, nil
}
