package simulator

import (
	"crypto/x509"
	"time"

	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/xades"
)

// checkSignature trusts any certificate authority, so test certificates serve.
func checkSignature(signed []byte, now time.Time) *sri.Message {
	signature, err := xades.Verify(signed)
	if err != nil {
		return problem("39", "La firma es inválida: %q.", err.Error())
	}
	switch cert := signature.Certificate; {
	case signature.SigningTime.After(now):
		return problem("39", "La fecha de la firma es posterior a la del servidor.")
	case now.Before(cert.NotBefore) || now.After(cert.NotAfter):
		return problem("39", "El certificado no está vigente.")
	case cert.KeyUsage != 0 && cert.KeyUsage&(x509.KeyUsageDigitalSignature|x509.KeyUsageContentCommitment) == 0:
		return problem("39", "El certificado no es de firma digital.")
	}
	return nil
}
