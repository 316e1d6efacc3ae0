// Package vault encrypts signing keys and other secrets under the master key.
package vault

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/durable"
	"github.com/unavez/unavez/internal/store"
)

// KeyFile is the name of the generated master key inside a data folder.
const KeyFile = "master.key"

const (
	keySize = 32
	// checkSetting holds a value sealed by the store's master key, to tell a wrong key at start.
	checkSetting = "master_key_check"
)

// Vault seals and opens secrets. It is safe for concurrent use.
type Vault struct{ aead cipher.AEAD }

// Open returns the vault of a database, and refuses a key that is not the one
// the database was first used with. Key is the master key in base64. If it is
// empty, the key file in dir is used, and is created for a new database.
func Open(ctx context.Context, db *database.DB, key, dir string) (*Vault, error) {
	check, err := store.Setting(db.Read(ctx), checkSetting)
	if errors.Is(err, database.ErrNotFound) {
		// In a transaction, so that processes which start together agree on one key.
		err = db.Write(ctx, func(tx *database.Tx) error {
			if check, err = store.Setting(tx, checkSetting); !errors.Is(err, database.ErrNotFound) {
				return err
			}
			v, err := load(key, dir, true)
			if err != nil {
				return err
			}
			store.InitSetting(tx, checkSetting, v.Seal(checkSetting, nil))
			check, err = store.Setting(tx, checkSetting)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	v, err := load(key, dir, false)
	if err != nil {
		return nil, err
	}
	if _, err := v.Unseal(checkSetting, check); err != nil {
		return nil, fmt.Errorf("this is not the master key of this store; give the right one in UNAVEZ_MASTER_KEY or the data folder's %s", KeyFile)
	}
	return v, nil
}

func load(key, dir string, create bool) (*Vault, error) {
	if key == "" {
		path := filepath.Join(dir, KeyFile)
		content, err := os.ReadFile(path)
		if errors.Is(err, os.ErrNotExist) && create {
			content, err = generate(path)
		}
		if err != nil {
			return nil, fmt.Errorf("the store's master key is needed, in UNAVEZ_MASTER_KEY or its file: %w", err)
		}
		key = string(content)
	}
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(key))
	if err != nil || len(raw) != keySize {
		return nil, errors.New("the master key must be 32 bytes in base64, as from `openssl rand -base64 32`")
	}
	block, err := aes.NewCipher(raw)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Vault{aead}, err
}

// generate writes a new key, durably: without it no certificate can be used.
func generate(path string) ([]byte, error) {
	raw := make([]byte, keySize)
	_, _ = rand.Read(raw) // never fails
	content := []byte(base64.StdEncoding.EncodeToString(raw) + "\n")
	return content, durable.WriteFile(path, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}

// Seal encrypts a secret. Purpose must be the same to open it.
func (v *Vault) Seal(purpose string, secret []byte) []byte {
	return v.aead.Seal(nil, nil, secret, []byte(purpose))
}

// Unseal decrypts what Seal returned.
func (v *Vault) Unseal(purpose string, sealed []byte) ([]byte, error) {
	return v.aead.Open(nil, nil, sealed, []byte(purpose))
}
