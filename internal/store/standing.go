package store

import (
	"strings"
	"time"

	"github.com/unavez/unavez/internal/database"
)

// LowCredits reports whether a balance is tiny, or would not outlast another week like the last.
func LowCredits(balance, issuedInWeek int64) bool { return balance <= max(issuedInWeek, 10) }

// Standing is how an account is doing, for monitoring.
type Standing struct {
	Account
	// Credits is nil while the account is unmetered.
	Credits *int64
	// HasKey says whether it has an API key that is not revoked.
	HasKey       bool
	Series, Held int64
	// Backlog and WaitingSince are how many comprobantes are not final, and since when the oldest has waited.
	Backlog      int64
	WaitingSince database.Time
}

// Waited is the age of the backlog, or zero if there is none.
func (s *Standing) Waited(now database.Time) time.Duration {
	if s.WaitingSince == 0 {
		return 0
	}
	return max(0, now.Sub(s.WaitingSince))
}

// Standings lists the standing of every account, by RUC and environment. It is
// one statement, since in an outage every account has a backlog to measure.
func Standings(q database.Querier) ([]Standing, error) {
	return database.All(q, func(s *Standing) []any {
		return append(s.fields(), &s.Credits, &s.HasKey, &s.Series, &s.Held, &s.Backlog, &s.WaitingSince)
	}, `SELECT `+accountColumns+`, a.credits,
		a.id IN (SELECT account_id FROM api_keys WHERE revoked_at = 0),
		(SELECT count(*) FROM series WHERE account_id = a.id),
		(SELECT count(*) FROM series WHERE account_id = a.id AND held),
		(SELECT count(*) FROM comprobantes WHERE account_id = a.id AND estado IN ('PENDIENTE', 'EN_PROCESO')),
		(SELECT coalesce(min(since), 0) FROM (`+strings.ReplaceAll(queueHead, "?", "a.id")+`) AS head)
		FROM `+accountTables+` ORDER BY co.ruc, a.ambiente`)
}
