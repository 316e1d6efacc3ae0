package store

import "github.com/unavez/unavez/internal/database"

// ExpiryWarning is the notice, to one listener, that a company's certificate is about to end.
type ExpiryWarning struct {
	Company Company
	// WebhookID is zero for the server's log.
	WebhookID int64
}

// DueExpiryWarnings lists the warnings not yet given of certificates that end by a time.
func DueExpiryWarnings(q database.Querier, by database.Time) ([]ExpiryWarning, error) {
	const unwarned = ` WHERE ce.not_after <= ? AND NOT EXISTS (SELECT 1 FROM expiry_warnings x
		WHERE x.company_id = co.id AND x.not_after = ce.not_after AND x.webhook_id = `
	return database.All(q, func(w *ExpiryWarning) []any { return append(w.Company.fields(), &w.WebhookID) },
		`SELECT `+companyColumns+`, 0 FROM `+companyTables+unwarned+`0) UNION ALL
		SELECT `+companyColumns+`, w.id FROM `+accountTables+` JOIN webhooks w ON w.account_id = a.id AND w.deleted_at = 0`+unwarned+`w.id)`,
		by, by)
}

// ClaimExpiryWarning reports whether this transaction is the one to give a warning.
func ClaimExpiryWarning(tx *database.Tx, w *ExpiryWarning) (bool, error) {
	added, err := tx.Change(`INSERT INTO expiry_warnings (company_id, not_after, webhook_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`,
		w.Company.ID, w.Company.NotAfter, w.WebhookID)
	return added == 1, err
}
