// Package monthend does the work that spans many comprobantes: checking a month
// against the SRI, exporting it for the accountant, and resending rejections.
// Each job reads the store a page at a time, and is safe to stop and run again.
package monthend

import (
	"fmt"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// Month is a month of dates of issue.
type Month struct{ first, last comprobante.Date }

// UnmarshalText reads "2027-01" or "01/2027".
func (m *Month) UnmarshalText(text []byte) error {
	month := strings.TrimSpace(string(text))
	day := month + "-01"
	if strings.Contains(month, "/") {
		day = "01/" + month
	}
	first, err := comprobante.ParseDate(day)
	if err != nil {
		return fmt.Errorf("%.40q is not a month like 2027-01 or 01/2027", text)
	}
	*m = Month{first, comprobante.Today(first.Time().AddDate(0, 1, -1))}
	return nil
}

// String writes the month as 2027-01.
func (m Month) String() string { return strings.TrimSuffix(string(m.first), "-01") }

// Scope is a month of some accounts.
type Scope struct {
	Month    Month
	Accounts []store.Account
}

// part is one account's share of a scope.
type part struct {
	account *store.Account
	filter  store.Filter
	size    int64
}

// parts leaves out the accounts that issued nothing, and tells the listener how much work there is.
func (s Scope) parts(q database.Querier, listener Listener) ([]part, error) {
	var parts []part
	var total int64
	for i := range s.Accounts {
		account := &s.Accounts[i]
		size, err := store.IssuedBetween(q, account.ID, s.Month.first, s.Month.last)
		if err != nil {
			return nil, err
		}
		if total += size; size > 0 {
			parts = append(parts, part{account, store.Filter{AccountID: account.ID, From: s.Month.first, To: s.Month.last}, size})
		}
	}
	listener.Expect(total)
	return parts, nil
}

// Result is what became of one comprobante, in words fit for a summary.
type Result string

// The results. Failed and NotAsked are work left undone.
const (
	Exported  Result = "exported"
	Unsigned  Result = "listed without XML (not signed yet)"
	Unchanged Result = "unchanged"
	Changed   Result = "changed"
	Annulling Result = "awaiting annulment"
	NotAsked  Result = "not asked"
	Resent    Result = "resent"
	Skipped   Result = "skipped"
	Failed    Result = "failed"
)

// Listener follows a job. Its methods may be called concurrently.
type Listener interface {
	// Expect gives the number of comprobantes to come, if the job knows it.
	Expect(total int64)
	// Done gives one comprobante's result. Remark is empty if there is nothing to tell of it.
	Done(c *store.Comprobante, result Result, remark string)
}
