package store

import (
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// WaitingSince returns since when an account's backlog has waited for the SRI, or zero if it has none.
func WaitingSince(q database.Querier, accountID int64) (database.Time, error) {
	return database.Value[database.Time](q, `SELECT coalesce(min(since), 0) FROM (`+queueHead+`) AS head`, accountID, accountID)
}

// WaitingBefore counts the part of the backlog that is dated before a day, which DaysSince leaves out.
func WaitingBefore(q database.Querier, accountID int64, day comprobante.Date) (int64, error) {
	return database.Value[int64](q, `SELECT count(*) FROM comprobantes WHERE account_id = ? AND estado IN ('PENDIENTE', 'EN_PROCESO')
		AND fecha < ? AND id <= (SELECT max(last_id) FROM series_days WHERE account_id = ? AND fecha < ?)`, accountID, day, accountID, day)
}

// firstIn picks the first hundred comprobantes in a state. A resent one waits from
// its resending, so the lowest id alone need not have waited longest.
func firstIn(estado Estado) string { return endOf(estado, `id`) }

// endOf selects the hundred ids at one end of a state's index. It takes the account.
func endOf(estado Estado, order string) string {
	return `SELECT id FROM (SELECT id FROM comprobantes WHERE account_id = ? AND estado = '` + string(estado) +
		`' ORDER BY ` + order + ` LIMIT 100) AS page`
}

// entered selects, for each of some ids, when it last entered a state.
func entered(estado Estado, ids string) string {
	return `SELECT id, (SELECT max(created_at) FROM events WHERE comprobante_id = chosen.id AND estado = '` + string(estado) +
		`') AS since FROM (` + ids + `) AS chosen`
}

// queueHead takes the account twice.
var queueHead = entered(Pendiente, firstIn(Pendiente)+` UNION ALL `+firstIn(EnProceso))

// Overdue lists the first comprobantes that have waited for the SRI since before an instant.
func Overdue(q database.Querier, accountID int64, before database.Time, limit int) ([]Comprobante, error) {
	return database.All(q, (*Comprobante).fields, selectComprobante+` WHERE c.id IN (
		SELECT id FROM (`+queueHead+`) AS head WHERE since < ? ORDER BY id LIMIT ?) ORDER BY c.id`, accountID, accountID, before, limit)
}

// Traffic is what the store shows of how the SRI is treating an account. Zero is never.
type Traffic struct {
	// OldestSent is when the longest wait for a result began.
	OldestSent database.Time
	// LastResult is when the SRI last decided one of the newest comprobantes.
	LastResult database.Time
}

// TrafficOf returns an account's traffic.
func TrafficOf(q database.Querier, accountID int64) (*Traffic, error) {
	latest := func(estado Estado) string { return entered(estado, endOf(estado, `id DESC`)) }
	return database.One(q, func(t *Traffic) []any { return []any{&t.OldestSent, &t.LastResult} }, `SELECT
		(SELECT coalesce(min(since), 0) FROM (`+entered(EnProceso, firstIn(EnProceso))+`) AS sent),
		(SELECT coalesce(max(since), 0) FROM (`+latest(Autorizado)+` UNION ALL `+latest(Devuelto)+` UNION ALL `+latest(NoAutorizado)+`) AS decided)`,
		accountID, accountID, accountID, accountID)
}
