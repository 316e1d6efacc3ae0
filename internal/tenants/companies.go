package tenants

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/xades"
)

// DefaultKeyTTL is the life of an idempotency key in both published contracts.
const DefaultKeyTTL = 24 * time.Hour

// CompanyChange is what to set on a company. Nil fields change nothing.
type CompanyChange struct {
	// Edit changes the issuer's data.
	Edit   func(*comprobante.Emisor)
	Signer *xades.Signer
	// Logo is an image prepared for the RIDE; an empty one removes the logo.
	Logo *[]byte
	// KeyTTL is the life of idempotency keys claimed from now on. Zero is for ever.
	KeyTTL *time.Duration
}

// AddCompany registers a company. The change must have a Signer.
func (d *Directory) AddCompany(ctx context.Context, ruc string, change CompanyChange) error {
	return d.change(ctx, func(tx *database.Tx) error {
		tx.Lock("company/" + ruc)
		if _, err := store.CompanyByRUC(tx, ruc); err == nil {
			return fmt.Errorf("company %s already exists; change it with `unavez company set`", ruc)
		} else if !errors.Is(err, database.ErrNotFound) {
			return err
		}
		company := &store.Company{Emisor: comprobante.Emisor{RUC: ruc}, KeyTTL: DefaultKeyTTL}
		if err := d.apply(tx, company, change); err != nil {
			return err
		}
		if err := store.InsertCompany(tx, company); err != nil {
			return err
		}
		setLogo(tx, company, change)
		return nil
	})
}

// SetCompany changes a company. A new certificate resumes the work that waited for one.
func (d *Directory) SetCompany(ctx context.Context, ruc string, change CompanyChange) error {
	return d.change(ctx, func(tx *database.Tx) error {
		tx.Lock("company/" + ruc)
		company, err := store.CompanyByRUC(tx, ruc)
		if err != nil {
			return noCompany(ruc, err)
		}
		if err := d.apply(tx, company, change); err != nil {
			return err
		}
		store.UpdateCompany(tx, company)
		setLogo(tx, company, change)
		if change.Signer == nil {
			return nil
		}
		for _, ambiente := range comprobante.Ambientes {
			account, err := store.AccountByRUC(tx, ruc, ambiente)
			if err != nil {
				return err
			}
			outbox.Hurry(tx, SRILane(account))
		}
		return nil
	})
}

// SRILane is where an account's comprobantes wait for the SRI. The two
// environments are different servers, so an outage of one spares the other.
func SRILane(account *store.Account) outbox.Lane {
	return outbox.Lane{Kind: SRIKind(account.Ambiente), Owner: account.ID}
}

// SRIKind is the kind of an environment's lanes.
func SRIKind(ambiente comprobante.Ambiente) string { return string(ambiente) }

func (d *Directory) apply(tx *database.Tx, company *store.Company, change CompanyChange) (err error) {
	if change.Edit != nil {
		change.Edit(&company.Emisor)
	}
	if company.Emisor, err = company.Emisor.Clean(); err != nil {
		return err
	}
	if change.KeyTTL != nil {
		company.KeyTTL = *change.KeyTTL
	}
	if change.Signer == nil {
		return nil
	}
	key, err := change.Signer.PKCS8()
	if err != nil {
		return err
	}
	certificate := change.Signer.Certificate()
	company.CertificateID, err = store.InsertCertificate(tx, &store.Certificate{
		DER: certificate.Raw, SealedKey: d.vault.Seal(signingKey, key), KeyInfo: change.Signer.KeyInfo(),
		NotBefore: database.At(certificate.NotBefore), NotAfter: database.At(certificate.NotAfter),
	})
	return err
}

func setLogo(tx *database.Tx, company *store.Company, change CompanyChange) {
	if change.Logo != nil {
		store.SetLogo(tx, company.ID, *change.Logo)
	}
}

// FindAccount returns a company's account as it is now, with an error fit for an operator.
func (d *Directory) FindAccount(ctx context.Context, ruc string, ambiente comprobante.Ambiente) (*store.Account, error) {
	account, err := store.AccountByRUC(d.db.Read(ctx), ruc, ambiente)
	return account, noCompany(ruc, err)
}

func noCompany(ruc string, err error) error {
	if errors.Is(err, database.ErrNotFound) {
		return fmt.Errorf("there is no company %s in this store; see `unavez company list`", ruc)
	}
	return err
}
