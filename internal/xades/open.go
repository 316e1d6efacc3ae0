package xades

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/unavez/unavez/internal/xades/internal/selfsigned"
)

// Open reads a .p12 file and returns the signer that is usable now.
func Open(file []byte, password string, now time.Time) (*Signer, error) {
	key, cert, _, err := pkcs12.DecodeChain(file, password)
	if err != nil {
		return nil, err
	}
	signer, err := newSigner(cert, key)
	if err != nil {
		return nil, err
	}
	if err := signer.Usable(now); err != nil {
		return nil, err
	}
	return signer, nil
}

// SelfSigned returns a .p12 file with a new key and a certificate that carries
// the RUC as real ones do. Only the simulator accepts its signatures.
func SelfSigned(ruc, name, password string, notBefore, notAfter time.Time) ([]byte, error) {
	key, err := rsa.GenerateKey(rand.Reader, minKeyBits)
	if err != nil {
		return nil, fmt.Errorf("make a key: %w", err)
	}
	return selfsigned.P12(key, ruc, name, password, notBefore, notAfter)
}
