package store

import (
	"bytes"

	"github.com/unavez/unavez/internal/database"
)

// APIKey is a credential of one account. Only a hash of its secret is kept.
type APIKey struct {
	ID       int64
	PublicID string
	// Series is the key's default series, such as 002-001, or "".
	Series string
	// Hint is the last characters of the secret, for a person to recognise it.
	Hint                 string
	CreatedAt, RevokedAt database.Time
	Account              Account

	hash, previousHash []byte
	graceEnd           database.Time
}

const selectAPIKey = `SELECT k.id, k.public_id, k.series, k.secret_hint, k.created_at, k.revoked_at,
	k.secret_hash, k.previous_hash, k.previous_until, ` +
	accountColumns + ` FROM ` + accountTables + ` JOIN api_keys k ON k.account_id = a.id`

func (k *APIKey) fields() []any {
	return append([]any{&k.ID, &k.PublicID, &k.Series, &k.Hint, &k.CreatedAt, &k.RevokedAt, &k.hash, &k.previousHash, &k.graceEnd}, k.Account.fields()...)
}

// Accepts reports whether the key is live and the hash is of its secret, or of
// its earlier secret within the grace.
func (k *APIKey) Accepts(hash []byte, now database.Time) bool {
	return k.RevokedAt == 0 && (bytes.Equal(hash, k.hash) || now < k.graceEnd && bytes.Equal(hash, k.previousHash))
}

// APIKeyByHash finds the key whose secret, or earlier secret, has this hash. See Accepts.
func APIKeyByHash(q database.Querier, hash []byte) (*APIKey, error) {
	return database.One(q, (*APIKey).fields, selectAPIKey+` WHERE k.secret_hash = ? OR k.previous_hash = ?`, hash, hash)
}

// APIKeyByPublicID finds a key, revoked or not.
func APIKeyByPublicID(q database.Querier, id string) (*APIKey, error) {
	return database.One(q, (*APIKey).fields, selectAPIKey+` WHERE k.public_id = ?`, id)
}

// APIKeys lists every key, oldest first.
func APIKeys(q database.Querier) ([]APIKey, error) {
	return database.All(q, (*APIKey).fields, selectAPIKey+` ORDER BY k.id`)
}

// InsertAPIKey adds a key.
func InsertAPIKey(tx *database.Tx, k *APIKey, hash []byte) {
	tx.Exec(`INSERT INTO api_keys (public_id, account_id, series, secret_hash, secret_hint, created_at) VALUES (?, ?, ?, ?, ?, ?)`,
		k.PublicID, k.Account.ID, k.Series, hash, k.Hint, tx.Now())
}

// RotateAPIKey gives a key a new secret. The one it had works until graceEnd.
func RotateAPIKey(tx *database.Tx, id int64, hash []byte, hint string, graceEnd database.Time) {
	tx.Exec(`UPDATE api_keys SET previous_hash = secret_hash, previous_until = ?, secret_hash = ?, secret_hint = ? WHERE id = ?`,
		graceEnd, hash, hint, id)
}

// RevokeAPIKey ends a key for good.
func RevokeAPIKey(tx *database.Tx, id int64) {
	tx.Exec(`UPDATE api_keys SET revoked_at = ? WHERE id = ? AND revoked_at = 0`, tx.Now(), id)
}
