package tenants

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// CreateKey makes an API key and returns its id and its secret, which cannot be
// read again. Series is its default series, or "".
func (d *Directory) CreateKey(ctx context.Context, account *store.Account, series string) (id, secret string, err error) {
	emisor := account.Company.Emisor
	if account.Ambiente == comprobante.Produccion && (emisor.ObligadoContabilidad == "" || emisor.FormaPago == "") {
		return "", "", fmt.Errorf("produccion needs two tax facts that unavez will not guess; state them with "+
			"`unavez company set --ruc %s --obligado-contabilidad si|no --payment CODE`", emisor.RUC)
	}
	secret, hint, hash := newSecret(account.Ambiente)
	key := &store.APIKey{PublicID: store.NewPublicID("key"), Series: series, Hint: hint, Account: *account}
	return key.PublicID, secret, d.change(ctx, func(tx *database.Tx) error {
		store.InsertAPIKey(tx, key, hash)
		return nil
	})
}

// RotateKey gives a key a new secret, and lets the old one work for grace more.
// The key stays the same, and so does the scope of its idempotency keys.
func (d *Directory) RotateKey(ctx context.Context, id string, grace time.Duration) (secret string, err error) {
	err = d.changeKey(ctx, id, func(tx *database.Tx, key *store.APIKey) error {
		if key.RevokedAt != 0 {
			return fmt.Errorf("key %s is revoked; make another with `unavez key create`", id)
		}
		var graceEnd database.Time // none at all, so that no step of the clock revives the old secret
		if grace > 0 {
			graceEnd = tx.Now().Add(grace)
		}
		var hint string
		var hash []byte
		secret, hint, hash = newSecret(key.Account.Ambiente)
		store.RotateAPIKey(tx, key.ID, hash, hint, graceEnd)
		return nil
	})
	return secret, err
}

// RevokeKey ends a key and any secret of it still in grace.
func (d *Directory) RevokeKey(ctx context.Context, id string) error {
	return d.changeKey(ctx, id, func(tx *database.Tx, key *store.APIKey) error {
		store.RevokeAPIKey(tx, key.ID)
		return nil
	})
}

func (d *Directory) changeKey(ctx context.Context, id string, change func(*database.Tx, *store.APIKey) error) error {
	return d.change(ctx, func(tx *database.Tx) error {
		key, err := store.APIKeyByPublicID(tx, id)
		if errors.Is(err, database.ErrNotFound) {
			// The id is not quoted: it may be a secret given by mistake.
			return errors.New("there is no key with that id; ids start with key_ and are shown by `unavez key list`")
		}
		if err != nil {
			return err
		}
		return change(tx, key)
	})
}

func newSecret(ambiente comprobante.Ambiente) (secret, hint string, hash []byte) {
	prefix := "uv_test_"
	if ambiente == comprobante.Produccion {
		prefix = "uv_live_"
	}
	secret = prefix + strings.ToLower(rand.Text() + rand.Text())[:40]
	sum := HashSecret(secret)
	return secret, prefix + "…" + secret[len(secret)-4:], sum[:]
}
