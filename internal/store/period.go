package store

import (
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// IssuedBetween counts the comprobantes issued between two dates, inclusive.
func IssuedBetween(q database.Querier, accountID int64, from, to comprobante.Date) (int64, error) {
	return database.Value[int64](q,
		`SELECT CAST(coalesce(sum(issued), 0) AS BIGINT) FROM series_days WHERE account_id = ? AND fecha BETWEEN ? AND ?`, accountID, from, to)
}

// IssuedInWeek counts those of the seven days that end today, the pace by which credits are judged low.
func IssuedInWeek(q database.Querier, accountID int64, today comprobante.Date) (int64, error) {
	return IssuedBetween(q, accountID, today.AddDays(-6), today)
}
