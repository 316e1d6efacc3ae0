package store

import (
	"fmt"

	"github.com/unavez/unavez/internal/database"
)

// KeyName identifies an idempotency key.
type KeyName struct {
	AccountID int64
	Name      string
	Scope     int64
}

// KeyUse is one life of an idempotency key.
type KeyUse struct {
	// Generation counts the key's lives from 1.
	Generation           int64
	Fingerprint          []byte
	ExpiresAt, OpenUntil database.Time
	// ComprobanteID is zero if the request was refused.
	ComprobanteID int64
	// Status and Answer are the first response, where the dialect stores it.
	Status int
	Answer []byte
}

// LockKey makes other transactions that want the same key wait, whether or not it exists.
func LockKey(tx *database.Tx, key KeyName) {
	tx.Lock(fmt.Sprint("key/", key.AccountID, "/", key.Scope, "/", key.Name))
}

// LatestKeyUse returns the most recent life of a key, or nil if it has had none.
func LatestKeyUse(q database.Querier, key KeyName) (*KeyUse, error) {
	return database.Optional(database.One(q, func(u *KeyUse) []any {
		return []any{&u.Generation, &u.Fingerprint, (*int64)(&u.ExpiresAt), (*int64)(&u.OpenUntil), &u.ComprobanteID, &u.Status, &u.Answer}
	}, `SELECT generation, fingerprint, expires_at, open_until, coalesce(comprobante_id, 0), status,
			coalesce(refusal, (SELECT body FROM replies r WHERE r.comprobante_id = k.comprobante_id))
		FROM idempotency_keys k WHERE account_id = ? AND name = ? AND scope = ? ORDER BY generation DESC LIMIT 1`,
		key.AccountID, key.Name, key.Scope))
}

// EarlierWithSameBody returns the public id of the last comprobante that a key
// made from a body with this fingerprint, or database.ErrNotFound.
func EarlierWithSameBody(q database.Querier, key KeyName, fingerprint []byte) (string, error) {
	return database.Value[string](q, `SELECT c.public_id FROM idempotency_keys k JOIN comprobantes c ON c.id = k.comprobante_id
		WHERE k.account_id = ? AND k.name = ? AND k.scope = ? AND k.fingerprint = ? ORDER BY k.generation DESC LIMIT 1`,
		key.AccountID, key.Name, key.Scope, fingerprint)
}

// ClaimKey stores a life of a key. The schema refuses a second claim of the same generation.
func ClaimKey(tx *database.Tx, key KeyName, use *KeyUse) {
	var comprobanteID, refusal any = use.ComprobanteID, nil
	if use.ComprobanteID == 0 {
		comprobanteID, refusal = nil, use.Answer
	} else if use.Answer != nil {
		tx.Exec(`INSERT INTO replies (comprobante_id, expires_at, body) VALUES (?, ?, ?)`, use.ComprobanteID, int64(use.ExpiresAt), use.Answer)
	}
	tx.Exec(`INSERT INTO idempotency_keys (account_id, name, scope, generation, fingerprint, expires_at, open_until, comprobante_id, status, refusal)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		key.AccountID, key.Name, key.Scope, use.Generation, use.Fingerprint, int64(use.ExpiresAt), int64(use.OpenUntil), comprobanteID, use.Status, refusal)
}

// PurgeAnswers deletes up to limit of each kind of stored answer whose key has
// expired, and returns how many it deleted. A comprobante's key itself stays.
func PurgeAnswers(tx *database.Tx, limit int) (int64, error) {
	replies, err := tx.Change(`DELETE FROM replies WHERE comprobante_id IN
		(SELECT comprobante_id FROM replies WHERE expires_at <= ? ORDER BY expires_at LIMIT ?)`, tx.Now(), limit)
	if err != nil {
		return 0, err
	}
	refusals, err := tx.Change(`DELETE FROM idempotency_keys WHERE (account_id, name, scope, generation) IN
		(SELECT account_id, name, scope, generation FROM idempotency_keys
		WHERE comprobante_id IS NULL AND expires_at <= ? ORDER BY expires_at LIMIT ?)`, tx.Now(), limit)
	return replies + refusals, err
}
