package xades_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/xades"
)

const (
	ruc      = "1790012345001"
	password = "secreto"

	forSigning    = "keyUsage=digitalSignature,nonRepudiation"
	forEncryption = "keyUsage=keyEncipherment"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Keys are slow to make, so all tests share two.
var keyA, keyB = sync.OnceValue(newKey), sync.OnceValue(newKey)

func newKey() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) }

// tomorrow is a time at which the certificates made by newPair have started.
func tomorrow() time.Time { return time.Now().Add(24 * time.Hour) }

// pair is a key and its certificate, in PEM files.
type pair struct{ key, cert string }

func keyFile(t testing.TB, key any) string {
	return testkit.TempFile(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
}

// newPair has OpenSSL certify the key for a year; args override the defaults.
func newPair(t testing.TB, key any, args ...string) pair {
	t.Helper()
	p := pair{keyFile(t, key), filepath.Join(t.TempDir(), "cert.pem")}
	testkit.Run(t, "openssl", append([]string{"req", "-x509", "-utf8", "-config", os.DevNull,
		"-key", p.key, "-out", p.cert, "-days", "365", "-subj", "/C=EC/CN=Titular"}, args...)...)
	return p
}

func (p pair) der() (cert, key []byte) {
	certBlock, _ := pem.Decode(must(os.ReadFile(p.cert)))
	keyBlock, _ := pem.Decode(must(os.ReadFile(p.key)))
	return certBlock.Bytes, keyBlock.Bytes
}

func (p pair) signer() *xades.Signer { return must(xades.NewSigner(p.der())) }

// export has OpenSSL write a .p12 file; args override the defaults.
func (p pair) export(t testing.TB, args ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "openssl.p12")
	testkit.Run(t, "openssl", append([]string{"pkcs12", "-export", "-name", "firma",
		"-inkey", p.key, "-in", p.cert, "-out", out, "-passout", "pass:" + password}, args...)...)
	return out
}

// mergeWithKeytool adds the entries of the other files to the first.
func mergeWithKeytool(t testing.TB, first string, others ...string) string {
	t.Helper()
	for _, other := range others {
		keytool(t, "-importkeystore", "-srckeystore", other, "-srcstorepass", password, "-destkeystore", first, "-deststorepass", password)
	}
	return first
}

func keytool(t testing.TB, args ...string) {
	t.Helper()
	testkit.Run(t, "keytool", append(args, "-noprompt", "-J-XX:TieredStopAtLevel=1")...)
}

// throughNSS imports the files and exports them as one, which NSS writes in BER.
func throughNSS(t testing.TB, files []string, exportArgs ...string) string {
	t.Helper()
	db := t.TempDir()
	testkit.Run(t, "certutil", "-N", "-d", db, "--empty-password")
	for _, file := range files {
		testkit.Run(t, "pk12util", "-d", db, "-i", file, "-W", password)
	}
	out := filepath.Join(db, "nss.p12")
	testkit.Run(t, "pk12util", append([]string{"-d", db, "-o", out, "-n", "firma"}, exportArgs...)...)
	if file := must(os.ReadFile(out)); file[1] != 0x80 {
		t.Fatal("NSS did not write an indefinite length")
	}
	return out
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}
