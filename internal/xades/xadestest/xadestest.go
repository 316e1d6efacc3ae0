// Package xadestest gives tests certificates, at the cost of one RSA key per
// process, and an independent check of signatures.
package xadestest

import (
	"crypto/rand"
	"crypto/rsa"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/internal/selfsigned"
)

// Password opens the files that P12 returns.
const Password = "contraseña de prueba"

var (
	validFrom = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	sharedKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })
	signers   sync.Map // by RUC
)

// P12 returns a .p12 file with a new certificate for the RUC, valid from 2020
// until notAfter.
func P12(t testing.TB, ruc string, notAfter time.Time) []byte {
	t.Helper()
	key, err := sharedKey()
	if err != nil {
		t.Fatal(err)
	}
	file, err := selfsigned.P12(key, ruc, "FIRMANTE DE PRUEBA", Password, validFrom, notAfter)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// Signer returns the process's one signer for the RUC, valid from 2020 to 2120.
func Signer(t testing.TB, ruc string) *xades.Signer {
	t.Helper()
	signer, found := signers.Load(ruc)
	if !found {
		opened, err := xades.Open(P12(t, ruc, validFrom.AddDate(100, 0, 0)), Password, validFrom)
		if err != nil {
			t.Fatal(err)
		}
		signer, _ = signers.LoadOrStore(ruc, opened)
	}
	return signer.(*xades.Signer)
}

// CheckWithXmlsec fails the test unless xmlsec1 accepts the signature and its
// references. It does not ask who issued the certificate.
func CheckWithXmlsec(t testing.TB, signed []byte) {
	t.Helper()
	args := []string{"--verify", "--insecure", "--enabled-key-data", "x509", "--id-attr:Id", "SignedProperties"}
	for _, root := range []string{"factura", "liquidacionCompra", "notaCredito", "notaDebito", "guiaRemision", "comprobanteRetencion"} {
		args = append(args, "--id-attr:id", root)
	}
	testkit.Run(t, "xmlsec1", append(args, testkit.TempFile(t, "signed.xml", signed))...)
}
