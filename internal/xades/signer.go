// Package xades signs comprobantes with XAdES-BES, as section 6 of the SRI's
// ficha técnica asks, checks such signatures, and reads signing certificates.
package xades

import (
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/unavez/unavez/internal/ecuador"
)

// minKeyBits is the key size that the ficha técnica asks for.
const minKeyBits = 2048

// Signer signs with one certificate. It is safe for concurrent use.
type Signer struct {
	cert *x509.Certificate
	key  *rsa.PrivateKey

	// The parts of a signature that depend on the certificate alone.
	keyInfo, signingCertificate string
}

// NewSigner rebuilds a Signer from Certificate().Raw and PKCS8(). It does not
// look at the dates: see Usable.
func NewSigner(certDER, pkcs8Key []byte) (*Signer, error) {
	cert, err := x509.ParseCertificate(certDER)
	if err != nil {
		return nil, fmt.Errorf("read the certificate: %w", err)
	}
	key, err := x509.ParsePKCS8PrivateKey(pkcs8Key)
	if err != nil {
		return nil, fmt.Errorf("read the private key: %w", err)
	}
	return newSigner(cert, key)
}

// newSigner takes a key from crypto/x509 or rsa.GenerateKey, which leave it
// precomputed.
func newSigner(cert *x509.Certificate, key any) (*Signer, error) {
	if err := fitForSigning(cert); err != nil {
		return nil, err
	}
	rsaKey, ok := key.(*rsa.PrivateKey)
	if !ok || !belongsTo(key, cert) {
		return nil, errors.New("the private key does not belong to the certificate")
	}
	issuer, err := parseRawName(cert.RawIssuer)
	if err != nil {
		return nil, fmt.Errorf("read the certificate's issuer: %w", err)
	}
	return &Signer{
		cert:               cert,
		key:                rsaKey,
		keyInfo:            keyInfoContent(cert, &rsaKey.PublicKey),
		signingCertificate: signingCertificateElement(cert, issuer),
	}, nil
}

// fitForSigning says why the SRI would refuse the certificate on any date.
func fitForSigning(cert *x509.Certificate) error {
	const advice = "ask your certification authority for a signing certificate"
	public, ok := cert.PublicKey.(*rsa.PublicKey)
	switch {
	case !ok:
		return fmt.Errorf("the certificate's key is not RSA, the only kind that the SRI accepts: %s with an RSA key", advice)
	case public.N.BitLen() < minKeyBits:
		return fmt.Errorf("the certificate's key has %d bits and the SRI requires %d: %s with a longer key",
			public.N.BitLen(), minKeyBits, advice)
	// A certificate that states no key usage allows all (RFC 5280, 4.2.1.3).
	case cert.KeyUsage != 0 && cert.KeyUsage&x509.KeyUsageDigitalSignature == 0:
		return fmt.Errorf("the certificate's key usage lacks digitalSignature, so the SRI would refuse its signatures: "+
			"export the signing key too, or %s", advice)
	}
	return nil
}

// Certificate returns the signing certificate, which callers must not change.
func (s *Signer) Certificate() *x509.Certificate { return s.cert }

// PKCS8 returns the private key, unencrypted.
func (s *Signer) PKCS8() ([]byte, error) { return x509.MarshalPKCS8PrivateKey(s.key) }

// KeyInfo returns the content of ds:KeyInfo exactly as it stands in every
// signature of this signer.
func (s *Signer) KeyInfo() []byte { return []byte(s.keyInfo) }

// Usable says why the certificate cannot sign at the given time, or nil.
func (s *Signer) Usable(now time.Time) error {
	const layout = "2006-01-02 at 15:04 (Ecuador time)"
	switch {
	case now.After(s.cert.NotAfter):
		return fmt.Errorf("the certificate expired on %s: renew it with your certification authority",
			s.cert.NotAfter.In(ecuador.Zone).Format(layout))
	case now.Before(s.cert.NotBefore):
		return fmt.Errorf("the certificate is not yet valid: it starts on %s; wait until then, or check this machine's clock",
			s.cert.NotBefore.In(ecuador.Zone).Format(layout))
	}
	return nil
}
