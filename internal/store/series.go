package store

import (
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// LastNumber is the highest secuencial that a comprobante can carry.
const LastNumber = 999_999_999

// collisionsToHold is how many SRI errors 45 in a row put a series on hold:
// by then it is plain that its numbers were used before.
const collisionsToHold = 5

// SeriesKey names a run of numbers.
type SeriesKey struct {
	AccountID int64
	Tipo      comprobante.Tipo
	// Code is the establishment and emission point, such as 001-001.
	Code string
}

// Series is the state of a run of numbers.
type Series struct {
	SeriesKey
	ID   int64
	Next int64
	// Held stops issuing until an operator confirms Next.
	Held bool
}

const seriesColumns = `account_id, tipo, code, id, next_number, held`

func (s *Series) fields() []any {
	return []any{&s.AccountID, (*string)(&s.Tipo), &s.Code, &s.ID, &s.Next, &s.Held}
}

const lockSeries = `SELECT ` + seriesColumns + ` FROM series WHERE account_id = ? AND tipo = ? AND code = ? FOR UPDATE`

// OpenSeries starts a series at 1, unless it exists.
func OpenSeries(tx *database.Tx, key SeriesKey) {
	tx.Exec(`INSERT INTO series (account_id, tipo, code, next_number) VALUES (?, ?, ?, 1) ON CONFLICT DO NOTHING`,
		key.AccountID, key.Tipo, key.Code)
}

// LockSeries returns a series, and makes other transactions that want it wait.
func LockSeries(tx *database.Tx, key SeriesKey) (*Series, error) {
	return database.One(tx, (*Series).fields, lockSeries, key.AccountID, key.Tipo, key.Code)
}

// IssuingSeries is a locked series with all else that issuing reads, so that it
// stays locked for one round trip.
type IssuingSeries struct {
	Series
	// Credits is the account's balance, or nil if it is unmetered.
	Credits *int64
	// ComprobanteID is free, and above that of every comprobante of the series.
	ComprobanteID int64
}

// LockSeriesToIssue is LockSeries for a transaction that will issue.
func LockSeriesToIssue(tx *database.Tx, key SeriesKey) (*IssuingSeries, error) {
	return database.One(tx, func(s *IssuingSeries) []any { return append(s.fields(), &s.Credits, &s.ComprobanteID) },
		`SELECT locked.*, (SELECT credits FROM accounts WHERE id = account_id), next_id(comprobantes) FROM (`+lockSeries+`) AS locked`,
		key.AccountID, string(key.Tipo), key.Code)
}

// TakeNumber uses up the next number of a locked series.
func TakeNumber(tx *database.Tx, series *Series) int64 {
	tx.Exec(`UPDATE series SET next_number = ? WHERE id = ?`, series.Next+1, series.ID)
	return series.Next
}

// ConfirmSeries lifts a locked series' hold and moves it forward to next,
// recording the numbers passed over.
func ConfirmSeries(tx *database.Tx, series *Series, next int64) {
	if next > series.Next {
		tx.Exec(`INSERT INTO series_jumps (series_id, from_number, to_number, created_at) VALUES (?, ?, ?, ?)`,
			series.ID, series.Next, next, tx.Now())
	}
	tx.Exec(`UPDATE series SET next_number = ?, held = FALSE, collisions = 0 WHERE id = ?`, next, series.ID)
}

// HoldAllSeries stops issuing everywhere and returns how many series there are.
func HoldAllSeries(tx *database.Tx) (int64, error) {
	return tx.Change(`UPDATE series SET held = TRUE`)
}

// CountCollision notes that the SRI already had c's number. A number from
// before the series' last jump does not count: the operator has dealt with those.
func CountCollision(tx *database.Tx, c *Comprobante) {
	tx.Exec(`UPDATE series SET collisions = collisions + 1, held = (held OR collisions + 1 >= ?)
		WHERE id = ? AND NOT EXISTS (SELECT 1 FROM series_jumps WHERE series_id = series.id AND from_number > ?)`,
		collisionsToHold, c.SeriesID, c.Secuencial)
}

// ResetCollisions notes that the SRI took a number of c's series.
func ResetCollisions(tx *database.Tx, c *Comprobante) {
	tx.Exec(`UPDATE series SET collisions = 0 WHERE id = ? AND collisions > 0`, c.SeriesID)
}

// SeriesOf lists an account's series.
func SeriesOf(q database.Querier, accountID int64) ([]Series, error) {
	return database.All(q, (*Series).fields, `SELECT `+seriesColumns+` FROM series WHERE account_id = ? ORDER BY tipo, code`, accountID)
}
