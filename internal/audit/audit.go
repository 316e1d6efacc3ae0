// Package audit checks that a store keeps the promise. It trusts neither the
// schema's constraints nor the code that wrote the rows, and changes nothing.
package audit

import (
	"context"
	"fmt"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// Finding is a broken invariant.
type Finding struct {
	// Check is the group of invariants, such as "numbers".
	Check string `json:"check"`
	// Subject is the comprobante, key, series or account at fault.
	Subject string `json:"subject"`
	Problem string `json:"problem"`
}

// Duplicate is a pair of comprobantes, by public id, for a person to look at. It breaks no invariant.
type Duplicate struct {
	Earlier string                `json:"earlier"`
	Later   string                `json:"later"`
	Reason  store.DuplicateReason `json:"reason"`
}

// The reasons that only an audit looks for.
const (
	// SameSale is the same type, referencia, other party and total.
	SameSale store.DuplicateReason = "same_sale"
	// CreditedLate is a factura and a nota de crédito that takes it past its cap,
	// because the SRI authorised a text of the note that it had rejected.
	CreditedLate store.DuplicateReason = "credited_late"
)

// Listener hears results as they come, one call at a time, so that none are
// held in memory. Every finding comes before the first duplicate.
type Listener interface {
	Finding(Finding)
	Duplicate(Duplicate)
}

// Summary is what an audit covered.
type Summary struct {
	Series       []Series `json:"series"`
	Comprobantes int64    `json:"comprobantes"`
	Signatures   int64    `json:"signatures"`
	Findings     int64    `json:"finding_count"`
	Duplicates   int64    `json:"possible_duplicate_count"`
}

// Run audits one snapshot of the store, while servers go on writing. The
// invariants hold if there is no error and the summary counts no findings.
func Run(ctx context.Context, db *database.DB, listener Listener) (Summary, error) {
	a := &auditor{ctx: ctx, listener: listener, series: map[int64]owner{}}
	err := db.Snapshot(ctx, func(q database.Querier) (err error) {
		a.q = q
		a.attempt("integrity", func() error {
			return db.CheckIntegrity(q, func(fault string) { a.report("integrity", database.SQLiteFile, "%s", fault) })
		})
		if a.accounts, err = store.Accounts(q); err != nil {
			return fmt.Errorf("read the accounts: %w", err)
		}
		// After the snapshot began, so that whatever it shows as purged has expired.
		a.now = db.Now()
		a.attempt("numbers", a.checkNumbers)
		for _, rule := range store.Rules {
			a.attempt(rule.Check, func() error {
				return rule.Breaches(q, func(subject string) { a.report(rule.Check, subject, "%s", rule.Problem) })
			})
		}
		a.attempt("documents", a.checkComprobantes)
		a.attempt("notes", a.checkNotes)
		if err = a.listDuplicates(); err != nil && a.Findings > 0 {
			return ctx.Err() // the findings name the damage that stopped it
		}
		return err
	})
	if err == nil {
		err = ctx.Err()
	}
	return a.Summary, err
}

type auditor struct {
	Summary
	ctx      context.Context
	q        database.Querier
	now      database.Time
	listener Listener
	accounts []store.Account
	series   map[int64]owner
	// creditedLate waits for the findings to end.
	creditedLate []Duplicate
}

// owner is the series and account that a comprobante belongs to.
type owner struct {
	series  store.Series
	account *store.Account
}

// attempt runs a check. One that cannot read the store must neither pass nor hide the others.
func (a *auditor) attempt(check string, run func() error) {
	if err := run(); err != nil && a.ctx.Err() == nil {
		a.report(check, "store", "the check could not finish: %v", err)
	}
}

func (a *auditor) report(check, subject, format string, args ...any) {
	a.Findings++
	a.listener.Finding(Finding{check, subject, fmt.Sprintf(format, args...)})
}

func (a *auditor) listDuplicates() error {
	list := func(earlier, later string, reason store.DuplicateReason) {
		a.Duplicates++
		a.listener.Duplicate(Duplicate{earlier, later, reason})
	}
	for _, d := range a.creditedLate {
		list(d.Earlier, d.Later, d.Reason)
	}
	for _, account := range a.accounts {
		if err := store.EachLinkedPair(a.q, account.ID, list); err != nil {
			return err
		}
		if err := store.EachLookalikePair(a.q, account.ID, func(earlier, later string) { list(earlier, later, SameSale) }); err != nil {
			return err
		}
	}
	return nil
}
