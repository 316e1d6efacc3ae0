package store

import (
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// Tally counts comprobantes by how they stand.
type Tally struct{ Issued, Waiting, Rejected, Annulled int64 }

// Authorized is all the rest, so that the bulk of the store is never counted.
func (t Tally) Authorized() int64 { return t.Issued - t.Waiting - t.Rejected - t.Annulled }

// Day is the tally of one date of issue.
type Day struct {
	Fecha comprobante.Date
	Tally
}

// DaysSince tallies each day from a date on that has comprobantes.
func DaysSince(q database.Querier, accountID int64, from comprobante.Date) ([]Day, error) {
	const count = `(SELECT count(*) FROM comprobantes c WHERE c.account_id = d.account_id
		AND c.id BETWEEN d.first_id AND d.last_id AND c.fecha = d.fecha AND c.estado IN `
	return database.All(q, func(d *Day) []any { return []any{&d.Fecha, &d.Issued, &d.Waiting, &d.Rejected, &d.Annulled} },
		`SELECT d.fecha, d.issued, `+count+`('PENDIENTE', 'EN_PROCESO')), `+count+`('DEVUELTO', 'NO_AUTORIZADO')), `+count+`('ANULADO'))
		FROM (SELECT account_id, fecha, CAST(sum(issued) AS BIGINT) AS issued, min(first_id) AS first_id, max(last_id) AS last_id
			FROM series_days WHERE account_id = ? AND fecha >= ? GROUP BY account_id, fecha) AS d`, accountID, from)
}

// Unmended lists the newest rejected comprobantes that nothing replaces.
func Unmended(q database.Querier, accountID int64, limit int) ([]Comprobante, error) {
	const page = `SELECT id FROM (SELECT id FROM comprobantes r WHERE account_id = ? AND estado = ?
		AND NOT EXISTS (SELECT 1 FROM comprobantes WHERE replaces_id = r.id AND replaces_id <> 0) ORDER BY id DESC LIMIT ?) AS page`
	return database.All(q, (*Comprobante).fields, selectComprobante+` WHERE c.id IN (`+page+` UNION ALL `+page+`) ORDER BY c.id DESC LIMIT ?`,
		accountID, Devuelto, limit, accountID, NoAutorizado, limit, limit)
}
