// Package selfsigned makes certificates for demonstrations and tests.
package selfsigned

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"time"

	"software.sslmate.com/src/go-pkcs12"
)

// oidRUC ends as the authorities' do, under the enterprise number that RFC 5612
// sets aside for examples.
var oidRUC = asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 32473, 3, 11}

// P12 returns a .p12 file with the key and a signing certificate for it.
func P12(key *rsa.PrivateKey, ruc, name, password string, notBefore, notAfter time.Time) ([]byte, error) {
	encodedRUC, err := asn1.MarshalWithParams(ruc, "utf8")
	if err != nil {
		return nil, fmt.Errorf("encode the RUC: %w", err)
	}
	template := &x509.Certificate{
		Subject:         pkix.Name{CommonName: name, Organization: []string{"SIN VALIDEZ TRIBUTARIA"}, Country: []string{"EC"}},
		NotBefore:       notBefore,
		NotAfter:        notAfter,
		KeyUsage:        x509.KeyUsageDigitalSignature | x509.KeyUsageContentCommitment,
		ExtraExtensions: []pkix.Extension{{Id: oidRUC, Value: encodedRUC}},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("make the certificate: %w", err)
	}
	return pkcs12.Modern2023.Encode(key, &x509.Certificate{Raw: der}, nil, password)
}
