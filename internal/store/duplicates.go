package store

import (
	"cmp"
	"slices"

	"github.com/unavez/unavez/internal/database"
)

// DuplicateReason says why two comprobantes may be of one sale.
type DuplicateReason string

// The reasons that a link between the two shows.
const (
	// ExpiredKey is an idempotency key that came back, with the same body, after its life.
	ExpiredKey DuplicateReason = "expired_key"
	// AuthorizedLate is a rejected comprobante that the SRI authorised after it had been replaced.
	AuthorizedLate DuplicateReason = "authorized_late"
)

// Duplicate is a pair of comprobantes that may be of one sale. Neither is rejected or annulled.
type Duplicate struct {
	Earlier, Later *Comprobante
	Reason         DuplicateReason
}

// Counts reports whether a comprobante in this state is valid or may yet be.
func (e Estado) Counts() bool { return !e.Rejected() && e != Anulado }

// notCounting is Estado.Counts negated, as an SQL list.
const notCounting = `('DEVUELTO', 'NO_AUTORIZADO', 'ANULADO')`

// duplicateLink is a column by which a comprobante names an earlier one of the same sale.
type duplicateLink struct {
	reason DuplicateReason
	// The link leads from column to the row whose target equals it.
	column, target string
	// candidates and order admit only the column's partial index, which holds few rows.
	candidates, order string
}

var duplicateLinks = []duplicateLink{
	{ExpiredKey, "duplicate_of", "public_id", `c.account_id = ? AND c.duplicate_of <> ''`, "c.id"},
	// Nearly every replaced comprobante stays rejected and ends its chain, which is quicker to see than to follow.
	{AuthorizedLate, "replaces_id", "id", `c.account_id + 0 = ? AND c.replaces_id <> 0 AND
		(SELECT p.replaces_id <> 0 OR p.estado NOT IN ` + notCounting + ` FROM comprobantes p WHERE p.id = c.replaces_id)`, "c.replaces_id"},
}

// earlier is an expression for the id of the nearest comprobante that counts on
// the chain of links from c. Annulling the second of three leaves a pair.
func (l duplicateLink) earlier() string {
	return `(WITH RECURSIVE chain (id, link, estado) AS (
			SELECT p.id, p.` + l.column + `, p.estado FROM comprobantes p WHERE p.` + l.target + ` = c.` + l.column + `
			UNION ALL
			SELECT p.id, p.` + l.column + `, p.estado FROM chain JOIN comprobantes p ON p.` + l.target + ` = chain.link
			WHERE chain.estado IN ` + notCounting + ` AND p.id < chain.id
		) SELECT id FROM chain WHERE estado NOT IN ` + notCounting + ` LIMIT 1)`
}

// pairs selects the ids of an account's pairs, newest first. It takes the account and a limit.
func (l duplicateLink) pairs() string {
	return `SELECT ` + l.earlier() + ` AS earlier, c.id AS later FROM comprobantes c WHERE ` + l.candidates + `
		AND c.estado NOT IN ` + notCounting + ` AND ` + l.earlier() + ` IS NOT NULL ORDER BY ` + l.order + ` DESC LIMIT ?`
}

// PossibleDuplicates returns up to limit of an account's pairs, newest first.
// Annulling either comprobante of a pair takes it off the list.
func PossibleDuplicates(q database.Querier, accountID int64, limit int) ([]Duplicate, error) {
	var all []Duplicate
	for _, link := range duplicateLinks {
		pairs, err := database.All(q, func(d *Duplicate) []any {
			*d = Duplicate{&Comprobante{}, &Comprobante{}, link.reason}
			return []any{&d.Earlier.ID, &d.Later.ID}
		}, link.pairs(), accountID, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, pairs...)
	}
	slices.SortStableFunc(all, func(a, b Duplicate) int { return cmp.Compare(b.Later.ID, a.Later.ID) })
	all = all[:min(limit, len(all))]
	for i := range all {
		var err error
		if all[i].Earlier, err = ComprobanteByID(q, all[i].Earlier.ID); err != nil {
			return nil, err
		}
		if all[i].Later, err = ComprobanteByID(q, all[i].Later.ID); err != nil {
			return nil, err
		}
	}
	return all, nil
}
