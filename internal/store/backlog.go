package store

import (
	"github.com/unavez/unavez/internal/database"
)

// Backlog returns how many of an account's comprobantes are not final, and
// since when the oldest of them has waited, or zero if there is none.
func Backlog(q database.Querier, accountID int64) (count int64, oldest database.Time, err error) {
	count, err = database.Value[int64](q,
		`SELECT count(*) FROM comprobantes WHERE account_id = ? AND estado IN ('PENDIENTE', 'EN_PROCESO')`, accountID)
	if err != nil || count == 0 {
		return count, 0, err
	}
	oldest, err = WaitingSince(q, accountID)
	return count, oldest, err
}

// WaitingSince is the age that Backlog returns, without the cost of counting.
// A resent comprobante waits from its resending, so the lowest id need not have
// waited longest: the first hundred of each state are compared.
func WaitingSince(q database.Querier, accountID int64) (database.Time, error) {
	const first = `SELECT id FROM (SELECT id FROM comprobantes WHERE account_id = ? AND estado = ? ORDER BY id LIMIT 100) AS page`
	return database.Value[database.Time](q, `SELECT coalesce(min(
			(SELECT max(created_at) FROM events WHERE comprobante_id = waiting.id AND estado = 'PENDIENTE')), 0)
		FROM (`+first+` UNION ALL `+first+`) AS waiting`, accountID, Pendiente, accountID, EnProceso)
}
