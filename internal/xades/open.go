package xades

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/unavez/unavez/internal/xades/internal/p12"
	"github.com/unavez/unavez/internal/xades/internal/selfsigned"
)

// Open reads a .p12 file and returns a signer that is usable now. Its errors
// give the cause and what to do.
//
// A file may hold several pairs, such as one for encryption or an expired one.
// They are told apart by key, key usage and dates, never by position or name.
func Open(file []byte, password string, now time.Time) (*Signer, error) {
	contents, err := p12.Read(file, password)
	if err != nil {
		return nil, err
	}
	var wrongDates, unfit error
	for _, cert := range slices.SortedStableFunc(slices.Values(contents.Certificates), byPreference) {
		i := slices.IndexFunc(contents.Keys, func(key any) bool { return belongsTo(key, cert) })
		if i < 0 {
			continue
		}
		signer, err := newSigner(cert, contents.Keys[i])
		if err != nil {
			unfit = cmp.Or(unfit, err)
			continue
		}
		if err := signer.Usable(now); err != nil {
			wrongDates = cmp.Or(wrongDates, err)
			continue
		}
		return signer, nil
	}
	return nil, cmp.Or(wrongDates, contents.Unreadable, unfit, errors.New(
		"the .p12 file holds no private key together with its certificate: export it again, including the private key"))
}

// byPreference puts first the certificates that are meant for signing, then
// those with a RUC, then those that last longest.
func byPreference(a, b *x509.Certificate) int {
	return cmp.Or(
		cmp.Compare(b.KeyUsage&x509.KeyUsageDigitalSignature, a.KeyUsage&x509.KeyUsageDigitalSignature),
		cmp.Compare(len(rucOf(b)), len(rucOf(a))),
		b.NotAfter.Compare(a.NotAfter),
	)
}

func belongsTo(key any, cert *x509.Certificate) bool {
	private, isSigner := key.(crypto.Signer)
	public, isComparable := cert.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	return isSigner && isComparable && public.Equal(private.Public())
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
