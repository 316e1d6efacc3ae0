package store

import (
	"fmt"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// Account is a company in one environment: all that an API key can see.
type Account struct {
	ID       int64
	Ambiente comprobante.Ambiente
	Company  Company
}

const (
	accountColumns = `a.id, a.ambiente, ` + companyColumns
	accountTables  = companyTables + ` JOIN accounts a ON a.company_id = co.id`
	selectAccount  = `SELECT ` + accountColumns + ` FROM ` + accountTables
)

func (a *Account) fields() []any { return append([]any{&a.ID, &a.Ambiente}, a.Company.fields()...) }

// AccountByID finds an account.
func AccountByID(q database.Querier, id int64) (*Account, error) {
	return database.One(q, (*Account).fields, selectAccount+` WHERE a.id = ?`, id)
}

// AccountByRUC finds a company's account in an environment.
func AccountByRUC(q database.Querier, ruc string, ambiente comprobante.Ambiente) (*Account, error) {
	return database.One(q, (*Account).fields, selectAccount+` WHERE co.ruc = ? AND a.ambiente = ?`, ruc, ambiente)
}

// Accounts lists every account, by RUC and environment.
func Accounts(q database.Querier) ([]Account, error) {
	return database.All(q, (*Account).fields, selectAccount+` ORDER BY co.ruc, a.ambiente`)
}

const selectCredits = `SELECT credits FROM accounts WHERE id = ?`

// Credits returns an account's balance, or nil if it is unmetered.
func Credits(q database.Querier, accountID int64) (*int64, error) {
	return database.Value[*int64](q, selectCredits, accountID)
}

// AddCredits changes the balance by delta, and meters the account if it was not.
func AddCredits(tx *database.Tx, accountID, delta int64) { post(tx, accountID, delta, nil) }

// Charge uses one credit for a comprobante. The schema refuses a second charge for
// it, and a balance below zero: if the last credit has gone since it was read, the
// transaction runs again. So the balance is locked only from here to the commit.
func Charge(tx *database.Tx, c *Comprobante) { post(tx, c.AccountID, -1, &c.ID) }

func post(tx *database.Tx, accountID, delta int64, comprobanteID *int64) {
	tx.Exec(`INSERT INTO ledger (account_id, delta, comprobante_id, created_at) VALUES (?, ?, ?, ?)`,
		accountID, delta, comprobanteID, int64(tx.Now()))
	tx.Exec(`UPDATE accounts SET credits = coalesce(credits, 0) + ? WHERE id = ?`, delta, accountID)
}

// StopMetering writes off the balance and leaves the account unmetered.
func StopMetering(tx *database.Tx, accountID int64) error {
	balance, err := database.Value[*int64](tx, selectCredits+` FOR UPDATE`, accountID)
	if err != nil || balance == nil {
		return err
	}
	AddCredits(tx, accountID, -*balance)
	tx.Exec(`UPDATE accounts SET credits = NULL WHERE id = ?`, accountID)
	return nil
}

// Command is a command line for this account, as advice quotes it.
func (a *Account) Command(name, rest string) string {
	return fmt.Sprintf("`unavez %s --ruc %s --env %s %s`", name, a.Company.Emisor.RUC, a.Ambiente, rest)
}

// SeriesCommand is the Command that opens or confirms a series.
func (a *Account) SeriesCommand(tipo comprobante.Tipo, code string) string {
	return a.Command("series set", "--type "+tipo.Route()+" --series "+code+" --next N")
}

// SeriesID names one of the account's series in listings and reports.
func (a *Account) SeriesID(s *Series) string {
	return strings.Join([]string{a.Company.Emisor.RUC, string(a.Ambiente), s.Tipo.Route(), s.Code}, "/")
}
