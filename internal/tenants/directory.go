// Package tenants manages who issues: companies, their certificates, API keys,
// credits and series.
package tenants

import (
	"context"
	"crypto/sha256"
	"sync"
	"sync/atomic"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/vault"
	"github.com/unavez/unavez/internal/xades"
)

// signingKey is the vault's purpose for certificates' private keys.
const signingKey = "signing key"

// Directory reads and changes tenants. What it returns is shared: do not modify it.
type Directory struct {
	db      *database.DB
	vault   *vault.Vault
	cache   atomic.Pointer[cache]
	signers sync.Map // by certificate id; a certificate never changes
}

// New returns the directory of a database.
func New(db *database.DB, vault *vault.Vault) *Directory {
	return &Directory{db: db, vault: vault}
}

// Authenticate returns the live API key that has this secret, or database.ErrNotFound.
func (d *Directory) Authenticate(ctx context.Context, secret string) (*store.APIKey, error) {
	return d.KeyByHash(ctx, HashSecret(secret))
}

// KeyByHash is Authenticate for a caller that keeps only the secret's hash.
func (d *Directory) KeyByHash(ctx context.Context, hash [sha256.Size]byte) (*store.APIKey, error) {
	key, err := cached(ctx, d, hash, func(q database.Querier) (*store.APIKey, error) { return store.APIKeyByHash(q, hash[:]) })
	if err == nil && !key.Accepts(hash[:], d.db.Now()) {
		return nil, database.ErrNotFound
	}
	return key, err
}

// HashSecret is the stored form of an API key. Secrets are random, so a fast hash is enough.
func HashSecret(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

// Account returns an account as it was at most a second ago.
func (d *Directory) Account(ctx context.Context, id int64) (*store.Account, error) {
	return cached(ctx, d, id, func(q database.Querier) (*store.Account, error) { return store.AccountByID(q, id) })
}

// Signer returns the signer of a certificate.
func (d *Directory) Signer(ctx context.Context, certificateID int64) (*xades.Signer, error) {
	if known, ok := d.signers.Load(certificateID); ok {
		return known.(*xades.Signer), nil
	}
	certificate, err := store.CertificateByID(d.db.Read(ctx), certificateID)
	if err != nil {
		return nil, err
	}
	key, err := d.vault.Unseal(signingKey, certificate.SealedKey)
	if err != nil {
		return nil, err
	}
	signer, err := xades.NewSigner(certificate.DER, key)
	if err == nil {
		d.signers.Store(certificateID, signer)
	}
	return signer, err
}
