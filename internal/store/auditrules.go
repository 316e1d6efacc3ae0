package store

import "github.com/unavez/unavez/internal/database"

// Rule is an invariant that one query can test, whatever the schema's constraints say.
type Rule struct {
	// Check is the group that the rule belongs to.
	Check string
	// Problem is what is wrong with whatever breaks it.
	Problem string
	// query selects a name for each thing that does.
	query string
}

// Breaches calls found with the name of each thing that breaks the rule. Found must not use the database.
func (r Rule) Breaches(q database.Querier, found func(subject string)) error {
	var subject string
	return stream(q, []any{&subject}, func() { found(subject) }, r.query)
}

const (
	keyName     = `'key ' || k.name`
	accountName = `(SELECT ruc FROM companies WHERE id = a.company_id) || '/' || a.ambiente`
	// actualDays is what series_days should hold.
	actualDays = `SELECT account_id, fecha, series_id, count(*) AS issued, min(id) AS first_id, max(id) AS last_id
		FROM comprobantes GROUP BY account_id, fecha, series_id`
	storedDays = `SELECT account_id, fecha, series_id, issued, first_id, last_id FROM series_days`
)

// Rules lists the invariants that span tables.
var Rules = []Rule{
	// A second is allowed for the readings of the clock within one transaction.
	{"keys", "made a comprobante while its previous life had not ended",
		`SELECT ` + keyName + ` FROM idempotency_keys k JOIN comprobantes c ON c.id = k.comprobante_id
		WHERE k.generation > 1 AND c.created_at + 1000 < (SELECT e.expires_at FROM idempotency_keys e
			WHERE e.account_id = k.account_id AND e.name = k.name AND e.scope = k.scope AND e.generation < k.generation
			ORDER BY e.generation DESC LIMIT 1)`},
	{"keys", "names a comprobante that is missing or was made with another key",
		`SELECT ` + keyName + ` FROM idempotency_keys k WHERE k.comprobante_id IS NOT NULL AND NOT EXISTS
			(SELECT 1 FROM comprobantes c WHERE c.id = k.comprobante_id AND c.account_id = k.account_id AND c.idempotency_key = k.name)`},
	{"keys", "its idempotency key is not stored exactly once, so a retry may issue again",
		`SELECT public_id FROM comprobantes c WHERE c.idempotency_key <> '' AND 1 <> (SELECT count(*) FROM idempotency_keys k
			WHERE k.account_id = c.account_id AND k.name = c.idempotency_key AND k.comprobante_id = c.id)`},

	{"credits", "is metered and has not exactly one debit of one credit",
		`SELECT public_id FROM comprobantes c WHERE c.metered AND 1 <>
			(SELECT count(*) FROM ledger l WHERE l.comprobante_id = c.id AND l.account_id = c.account_id AND l.delta = -1)`},
	{"credits", "is not metered and was charged",
		`SELECT public_id FROM ledger l JOIN comprobantes c ON c.id = l.comprobante_id WHERE NOT c.metered`},
	{"credits", "its balance is negative or is not the sum of its ledger",
		`SELECT ` + accountName + ` FROM accounts a
		LEFT JOIN (SELECT account_id, sum(delta) AS total FROM ledger GROUP BY account_id) l ON l.account_id = a.id
		WHERE a.credits < 0 OR coalesce(a.credits, 0) <> coalesce(l.total, 0)`},

	{"work", "is not final and has no work scheduled",
		`SELECT public_id FROM accounts a JOIN comprobantes c ON c.account_id = a.id WHERE c.estado IN ('PENDIENTE', 'EN_PROCESO')
		AND NOT EXISTS (SELECT 1 FROM outbox o WHERE o.lane = a.ambiente || ':' || a.id AND o.subject_id = c.id)`},
	{"work", "has work scheduled for the SRI and does not exist",
		`SELECT 'comprobante #' || o.subject_id FROM accounts a JOIN outbox o ON o.lane = a.ambiente || ':' || a.id
		WHERE NOT EXISTS (SELECT 1 FROM comprobantes c WHERE c.id = o.subject_id AND c.account_id = a.id)`},

	{"days", "the day's stored count differs from its comprobantes, so date filters may miss some",
		`WITH actual AS (` + actualDays + `) SELECT DISTINCT coalesce(s.tipo || ' ' || s.code, 'series #' || d.series_id) || ' on ' || d.fecha FROM (
			SELECT * FROM (SELECT * FROM actual EXCEPT ` + storedDays + `) AS missing
			UNION ALL SELECT * FROM (` + storedDays + ` EXCEPT SELECT * FROM actual) AS extra
		) AS d LEFT JOIN series s ON s.id = d.series_id`},

	{"links", "names a factura or a replaced comprobante that its account does not have",
		`SELECT public_id FROM comprobantes c
		WHERE c.modifies_id <> 0 AND NOT EXISTS (SELECT 1 FROM comprobantes f WHERE f.id = c.modifies_id AND f.account_id = c.account_id AND f.tipo = 'factura')
		OR c.replaces_id <> 0 AND NOT EXISTS (SELECT 1 FROM comprobantes r WHERE r.id = c.replaces_id AND r.account_id = c.account_id)`},
	orphans("versions"), orphans("signatures"), orphans("events"), orphans("replies"), orphans("ledger"),
}

func orphans(table string) Rule {
	return Rule{"links", "is missing, but has rows in " + table,
		`SELECT DISTINCT 'comprobante #' || comprobante_id FROM ` + table + ` t
		WHERE comprobante_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM comprobantes c WHERE c.id = t.comprobante_id)`}
}
