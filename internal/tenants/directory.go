// Package tenants manages who issues: companies, their certificates, API keys,
// credits and series.
package tenants

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/vault"
	"github.com/unavez/unavez/internal/xades"
)

// trustFor is how long a server goes on using what it has read, and so how soon
// a command run in another process reaches it.
const trustFor = time.Second

// signingKey is the vault's purpose for certificates' private keys.
const signingKey = "signing key"

// Directory reads and changes tenants. What it returns is shared: do not modify it.
type Directory struct {
	db       *database.DB
	vault    *vault.Vault
	keys     cache[[sha256.Size]byte, *store.APIKey]
	accounts cache[int64, *store.Account]
	signers  sync.Map // by certificate id; a certificate never changes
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
	return d.keys.get(hash, d.db.Now(), func() (*store.APIKey, error) {
		return store.APIKeyByHash(d.db.Read(ctx), hash[:], d.db.Now())
	})
}

// HashSecret is the stored form of an API key. Secrets are random, so a fast hash is enough.
func HashSecret(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

// Account returns an account as it was at most a second ago.
func (d *Directory) Account(ctx context.Context, id int64) (*store.Account, error) {
	return d.accounts.get(id, d.db.Now(), func() (*store.Account, error) {
		return store.AccountByID(d.db.Read(ctx), id)
	})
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

// change runs a transaction that this process sees at once.
func (d *Directory) change(ctx context.Context, run func(*database.Tx) error) error {
	defer d.keys.entries.Clear()
	defer d.accounts.entries.Clear()
	return d.db.Write(ctx, run)
}

// cache keeps only what was found, so wrong secrets cannot fill it.
type cache[K comparable, V any] struct{ entries sync.Map }

type entry[V any] struct {
	value V
	read  database.Time
}

func (c *cache[K, V]) get(key K, now database.Time, load func() (V, error)) (V, error) {
	if known, ok := c.entries.Load(key); ok {
		if e := known.(entry[V]); now.Sub(e.read).Abs() < trustFor {
			return e.value, nil
		}
	}
	value, err := load()
	if err == nil {
		c.entries.Store(key, entry[V]{value, now})
	}
	return value, err
}
