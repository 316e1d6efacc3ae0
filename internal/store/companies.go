package store

import (
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// Company is an issuer of comprobantes.
type Company struct {
	ID     int64
	Emisor comprobante.Emisor
	// KeyTTL is how long its idempotency keys live. Zero is for ever.
	KeyTTL        time.Duration
	CertificateID int64
	// NotBefore and NotAfter bound the validity of that certificate.
	NotBefore, NotAfter database.Time
}

const (
	companyColumns = `co.id, co.emisor, co.key_ttl, co.certificate_id, ce.not_before, ce.not_after`
	companyTables  = `companies co JOIN certificates ce ON ce.id = co.certificate_id`
)

func (c *Company) fields() []any {
	return []any{&c.ID, jsonColumn{&c.Emisor}, (*int64)(&c.KeyTTL), &c.CertificateID, &c.NotBefore, &c.NotAfter}
}

// RenewWithin is how long before a certificate's end everyone is warned: time
// enough to get a new one from its authority.
const RenewWithin = 30 * 24 * time.Hour

// CanSign reports whether the company's certificate is valid at now.
func (c *Company) CanSign(now database.Time) bool { return c.NotBefore <= now && now <= c.NotAfter }

// CompanyByRUC finds a company.
func CompanyByRUC(q database.Querier, ruc string) (*Company, error) {
	return database.One(q, (*Company).fields, `SELECT `+companyColumns+` FROM `+companyTables+` WHERE co.ruc = ?`, ruc)
}

// Companies lists every company, by RUC.
func Companies(q database.Querier) ([]Company, error) {
	return database.All(q, (*Company).fields, `SELECT `+companyColumns+` FROM `+companyTables+` ORDER BY co.ruc`)
}

// InsertCompany adds a company, with an account in each environment, and sets its ID.
func InsertCompany(tx *database.Tx, c *Company) (err error) {
	c.ID, err = tx.Insert(`INSERT INTO companies (ruc, emisor, key_ttl, certificate_id) VALUES (?, ?, ?, ?)`,
		c.Emisor.RUC, jsonText(c.Emisor), int64(c.KeyTTL), c.CertificateID)
	for _, ambiente := range comprobante.Ambientes {
		tx.Exec(`INSERT INTO accounts (company_id, ambiente) VALUES (?, ?)`, c.ID, ambiente)
	}
	return err
}

// UpdateCompany stores a company's changes. Its RUC never changes.
func UpdateCompany(tx *database.Tx, c *Company) {
	tx.Exec(`UPDATE companies SET emisor = ?, key_ttl = ?, certificate_id = ? WHERE id = ?`,
		jsonText(c.Emisor), int64(c.KeyTTL), c.CertificateID, c.ID)
}

// Logo returns a company's logo, or nil.
func Logo(q database.Querier, companyID int64) ([]byte, error) {
	return database.Value[[]byte](q, `SELECT logo FROM companies WHERE id = ?`, companyID)
}

// SetLogo replaces a company's logo.
func SetLogo(tx *database.Tx, companyID int64, logo []byte) {
	tx.Exec(`UPDATE companies SET logo = ? WHERE id = ?`, logo, companyID)
}

// Certificate is a signing certificate and its private key.
type Certificate struct {
	DER []byte
	// SealedKey is the private key, encrypted under the master key.
	SealedKey []byte
	// KeyInfo is the part of a signature that is the same in all made with this certificate.
	KeyInfo             []byte
	NotBefore, NotAfter database.Time
}

// InsertCertificate adds a certificate and returns its id.
func InsertCertificate(tx *database.Tx, c *Certificate) (int64, error) {
	return tx.Insert(`INSERT INTO certificates (der, sealed_key, key_info, not_before, not_after) VALUES (?, ?, ?, ?, ?)`,
		c.DER, c.SealedKey, c.KeyInfo, c.NotBefore, c.NotAfter)
}

// CertificateByID finds a certificate.
func CertificateByID(q database.Querier, id int64) (*Certificate, error) {
	return database.One(q, func(c *Certificate) []any {
		return []any{&c.DER, &c.SealedKey, &c.KeyInfo, &c.NotBefore, &c.NotAfter}
	}, `SELECT der, sealed_key, key_info, not_before, not_after FROM certificates WHERE id = ?`, id)
}

// TenantsRevision counts the changes made to companies and API keys.
func TenantsRevision(q database.Querier) (int64, error) {
	return database.Value[int64](q, `SELECT coalesce(max(revision), 0) FROM revisions WHERE name = 'tenants'`)
}

// ReviseTenants tells every server that a company or an API key has changed.
func ReviseTenants(tx *database.Tx) {
	tx.Exec(`INSERT INTO revisions (name, revision) VALUES ('tenants', 1) ON CONFLICT (name) DO UPDATE SET revision = revisions.revision + 1`)
}
