package xades_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"os"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

func wantOpened(t *testing.T, path, password string, now time.Time, want pair) {
	t.Helper()
	signer, err := xades.Open(must(os.ReadFile(path)), password, now)
	if err != nil {
		t.Fatal(err)
	}
	cert, key := want.der()
	if !bytes.Equal(signer.Certificate().Raw, cert) || !bytes.Equal(must(signer.PKCS8()), key) {
		t.Fatalf("opened another pair, with key usage %b, until %s", signer.Certificate().KeyUsage, signer.Certificate().NotAfter)
	}
}

func TestOpenReadsWhatOpenSSLWrites(t *testing.T) {
	t.Parallel()
	own, authority := newPair(t, keyA(), "-addext", forSigning), newPair(t, keyB(), "-subj", "/CN=AC", "-days", "9000")
	negative := newPair(t, keyB(), "-set_serial", "-5")
	for name, args := range map[string][]string{
		"PBES2 with a SHA-256 MAC":      nil,
		"RC2-40 and 3DES":               {"-legacy"},
		"RC2-128":                       {"-legacy", "-certpbe", "PBE-SHA1-RC2-128", "-keypbe", "PBE-SHA1-RC2-128"},
		"3DES alone":                    {"-certpbe", "PBE-SHA1-3DES", "-keypbe", "PBE-SHA1-3DES", "-macalg", "sha1"},
		"AES-128 with a SHA-512 MAC":    {"-certpbe", "aes-128-cbc", "-keypbe", "aes-128-cbc", "-macalg", "sha512"},
		"131,072 iterations":            {"-iter", "131072"},
		"one MAC iteration":             {"-nomaciter"},
		"no MAC":                        {"-nomac", "-certpbe", "aes-256-cbc"},
		"nothing encrypted":             {"-certpbe", "NONE", "-keypbe", "NONE"},
		"Microsoft's attributes":        {"-LMK", "-CSP", "Microsoft Enhanced Cryptographic Provider v1.0", "-keysig"},
		"a chain":                       {"-certfile", authority.cert},
		"a chain that cannot be parsed": {"-certfile", negative.cert},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantOpened(t, own.export(t, args...), password, tomorrow(), own)
		})
	}
}

func TestOpenPicksThePair(t *testing.T) {
	t.Parallel()
	signing := newPair(t, keyA(), "-addext", forSigning)
	encryption := newPair(t, keyB(), "-addext", forEncryption, "-days", "900")
	short := newPair(t, keyB(), "-addext", forSigning, "-days", "2")
	shortOfSameKey := newPair(t, keyA(), "-addext", forSigning, "-days", "2")
	inAMonth := time.Now().AddDate(0, 1, 0)

	for name, c := range map[string]struct {
		now  time.Time
		file func(t *testing.T) string
	}{
		"keytool, the encryption pair first and names that mislead": {tomorrow(), func(t *testing.T) string {
			return mergeWithKeytool(t, encryption.export(t, "-legacy", "-name", "Signing Key"), signing.export(t, "-name", "Decryption Key"))
		}},
		"keytool, an expired pair first": {inAMonth, func(t *testing.T) string {
			return mergeWithKeytool(t, short.export(t, "-name", "old"), signing.export(t))
		}},
		"keytool, beside a trusted certificate": {tomorrow(), func(t *testing.T) string {
			file := signing.export(t)
			keytool(t, "-importcert", "-alias", "ac", "-file", encryption.cert, "-keystore", file, "-storepass", password)
			return file
		}},
		"NSS, two valid pairs": {tomorrow(), func(t *testing.T) string {
			return throughNSS(t, []string{signing.export(t), short.export(t)}, "-W", password)
		}},
		"OpenSSL, a key certified twice": {inAMonth, func(t *testing.T) string {
			return shortOfSameKey.export(t, "-certfile", signing.cert)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantOpened(t, c.file(t), password, c.now, signing)
		})
	}
}

func TestOpenReadsBER(t *testing.T) {
	t.Parallel()
	own := newPair(t, keyA())
	for name, args := range map[string][]string{
		"PBES2": nil,
		"RC2 and 3DES": {"-M", "SHA-1", "-c", "PKCS #12 V2 PBE With SHA-1 And 3KEY Triple DES-CBC",
			"-C", "PKCS #12 V2 PBE With SHA-1 And 40 Bit RC2 CBC"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := throughNSS(t, []string{own.export(t)}, append(args, "-W", "año2027")...)
			wantOpened(t, file, "año2027", tomorrow(), own)
		})
	}
}

func TestOpenTakesPasswordsAsTyped(t *testing.T) {
	t.Parallel()
	own := newPair(t, keyA())
	for name, c := range map[string]struct{ set, typed string }{
		"ñ":                    {"Contraseña€", "Contraseña€"},
		"typed decomposed":     {"año", "an\u0303o"},
		"set decomposed":       {"an\u0303o", "año"},
		"set by OpenSSL 1.0":   {"aÃ±o", "año"},
		"typed in Latin-1":     {"año", "a\xf1o"},
		"pasted with a return": {"clave", "clave\r\n"},
		"with its own spaces":  {" clave ", " clave "},
		"empty":                {"", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantOpened(t, own.export(t, "-passout", "pass:"+c.set), c.typed, tomorrow(), own)
			wantOpened(t, own.export(t, "-passout", "pass:"+c.set, "-legacy"), c.typed, tomorrow(), own)
		})
	}
}

func TestOpenGivesTheCause(t *testing.T) {
	t.Parallel()
	read := func(path string) []byte { return must(os.ReadFile(path)) }
	own := newPair(t, keyA())
	good := read(own.export(t))
	flipped := bytes.Clone(good)
	flipped[len(flipped)/4] ^= 1
	cert, _ := own.der()
	// Three octets hold either count, so no length changes.
	slow := func(args ...string) []byte {
		return bytes.ReplaceAll(read(own.export(t, append(args, "-iter", "65537")...)), []byte{2, 3, 1, 0, 1}, []byte{2, 3, 0x7f, 0, 1})
	}

	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"wrong password":         {read(own.export(t, "-passout", "pass:otra")), "wrong password"},
		"wrong password, no MAC": {read(own.export(t, "-passout", "pass:otra", "-nomac")), "check the password"},
		"a changed byte":         {flipped, "the file is damaged"},
		"empty":                  {nil, "not a .p12"},
		"cut short":              {good[:len(good)/2], "not a .p12"},
		"PEM":                    {read(own.cert), "not a .p12"},
		"a .cer":                 {cert, "not a .p12"},
		"base64":                 {base64.StdEncoding.AppendEncode(nil, good), "not a .p12"},
		"deep":                   {bytes.Repeat([]byte{0x30, 0x80}, 400_000), "not a .p12"},
		"huge":                   {make([]byte, 1<<20+1), "larger than 1 MiB"},
		"slow MAC":               {slow("-certpbe", "NONE", "-keypbe", "NONE"), "too many key derivation iterations"},
		"slow key":               {slow("-nomac", "-certpbe", "NONE", "-keypbe", "PBE-SHA1-3DES"), "too many key derivation iterations"},
		"slow certificates":      {slow("-nomac", "-certpbe", "aes-256-cbc", "-keypbe", "NONE"), "too many key derivation iterations"},
		"unknown MAC":            {read(own.export(t, "-macalg", "md5")), "password cannot be checked"},
		"unknown cipher":         {read(own.export(t, "-keypbe", "camellia-256-cbc")), "is not supported"},
		"no key":                 {read(own.export(t, "-nokeys")), "holds no private key"},
		"no certificate":         {read(own.export(t, "-nocerts")), "holds no private key"},
		"for encryption":         {read(newPair(t, keyA(), "-addext", forEncryption).export(t)), "lacks digitalSignature"},
		"short key":              {read(newPair(t, must(rsa.GenerateKey(rand.Reader, 1024))).export(t)), "has 1024 bits"},
		"ECDSA":                  {read(newPair(t, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))).export(t)), "not RSA"},
		"Ed25519":                {read(newPair(t, ed25519.NewKeyFromSeed(make([]byte, 32))).export(t)), "that the key is RSA"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := xades.Open(c.file, password, tomorrow())
			wantError(t, err, c.want)
		})
	}
}

func TestDatesAreToldInEcuadorsTime(t *testing.T) {
	t.Parallel()
	notAfter := time.Date(2026, 3, 1, 2, 0, 0, 0, time.UTC)
	file := xadestest.P12(t, ruc, notAfter)

	_, err := xades.Open(file, xadestest.Password, notAfter.Add(time.Second))
	wantError(t, err, "expired on 2026-02-28 at 21:00")
	_, err = xades.Open(file, xadestest.Password, notAfter.AddDate(-10, 0, 0))
	wantError(t, err, "not yet valid: it starts on 2019-12-31 at 19:00")

	signer := must(xades.Open(file, xadestest.Password, notAfter))
	_, err = signer.Sign(factura(1), notAfter.Add(time.Second), 1)
	wantError(t, err, "expired")
}

func TestSelfSignedCarriesTheRUC(t *testing.T) {
	t.Parallel()
	now := time.Now()
	file := must(xades.SelfSigned(ruc, `Ñandú & Pingüino <Cía> "Sur"`, "año", now, now.Add(time.Hour)))
	signer := must(xades.Open(file, "año", now))
	if signer.RUC() != ruc {
		t.Errorf("RUC = %q", signer.RUC())
	}
	wantValid(t, must(signer.Sign(factura(1), now, 1)))
}

func TestNewSignerRefusesAnotherKey(t *testing.T) {
	t.Parallel()
	cert, _ := newPair(t, keyA()).der()
	_, key := newPair(t, keyB()).der()
	_, err := xades.NewSigner(cert, key)
	wantError(t, err, "does not belong")
}

func TestTheRUCIsFound(t *testing.T) {
	t.Parallel()
	const cedula, arc = "1710034065", "1.3.6.1.4.1."
	for name, c := range map[string]struct {
		args []string
		ruc  string
	}{
		"Banco Central": {[]string{"-addext", arc + "37947.3.11=ASN1:PRINTABLE:" + ruc, "-addext", arc + "37947.3.1=ASN1:PRINTABLE:" + cedula}, ruc},
		"unknown arc":   {[]string{"-addext", arc + "32473.7.3.11=ASN1:BMP:" + ruc}, ruc},
		"bare digits":   {[]string{"-addext", arc + "37746.3.11=DER:31373930303132333435303031"}, ruc},
		"otherName": {[]string{"-addext", "subjectAltName=email:a@example.com,otherName:" + arc + "47286.102.3.1;UTF8:" + cedula +
			",otherName:" + arc + "47286.102.3.11;UTF8:" + ruc}, ruc},
		"subject":       {[]string{"-subj", "/CN=A/serialNumber=IDCEC-" + cedula + "/organizationIdentifier=TINEC-" + ruc}, ruc},
		"a phone":       {[]string{"-addext", arc + "37947.3.8=ASN1:UTF8:0991234567"}, ""},
		"not filled in": {[]string{"-addext", arc + "37947.3.11=ASN1:UTF8:NINGUNO"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if signer := newPair(t, keyA(), c.args...).signer(); signer.RUC() != c.ruc {
				t.Errorf("RUC = %q", signer.RUC())
			}
		})
	}
}
