package xades_test

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

var noon = time.Date(2027, 1, 3, 17, 0, 0, 0, time.UTC)

// factura returns a document in canonical form, with text that needs escaping.
func factura(lines int) []byte {
	const line = `<detalle><codigoPrincipal>A-1</codigoPrincipal><descripcion>Café de Loja</descripcion><cantidad>1</cantidad>` +
		`<precioUnitario>10.00</precioUnitario><descuento>0.00</descuento><precioTotalSinImpuesto>10.00</precioTotalSinImpuesto>` +
		`<impuestos><impuesto><codigo>2</codigo><codigoPorcentaje>4</codigoPorcentaje><tarifa>15</tarifa>` +
		`<baseImponible>10.00</baseImponible><valor>1.50</valor></impuesto></impuestos></detalle>`
	return []byte(`<factura id="comprobante" version="1.1.0">` +
		`<infoTributaria><razonSocial>Ñandú &amp; Pingüino &lt;Cía&gt; "Sur"</razonSocial></infoTributaria>` +
		`<detalles>` + strings.Repeat(line, lines) + `</detalles><infoAdicional>` +
		`<campoAdicional nombre="&quot;a&quot; &lt;b> 'c'&#x9;&#xA;&#xD;">'😀'` + "\t\n" + `&#xD;&lt;ds:SignatureValue&gt;x</campoAdicional>` +
		`</infoAdicional></factura>`)
}

func wantValid(t *testing.T, signed []byte) *xades.Signature {
	t.Helper()
	xadestest.CheckWithXmlsec(t, signed)
	signature, err := xades.Verify(signed)
	if err != nil {
		t.Fatal(err)
	}
	return signature
}

func TestSignOnlyAddsDeclarationAndSignature(t *testing.T) {
	t.Parallel()
	signer := xadestest.Signer(t, ruc)
	for _, lines := range []int{1, 500} {
		signed := must(signer.Sign(factura(lines), noon, 1))
		if !wantValid(t, signed).Certificate.Equal(signer.Certificate()) {
			t.Error("Verify returned another certificate")
		}
		rest := regexp.MustCompile(`<ds:Signature .*</ds:Signature></factura>$`).ReplaceAllString(string(signed), "</factura>")
		if rest != `<?xml version="1.0" encoding="UTF-8"?>`+string(factura(lines)) {
			t.Errorf("the document changed: %.300s", rest)
		}
		if !bytes.Contains(signed, fmt.Appendf(nil, `<ds:KeyInfo Id="Certificate1">%s</ds:KeyInfo>`, signer.KeyInfo())) {
			t.Error("KeyInfo() is not the content of ds:KeyInfo")
		}
	}
}

func TestSigningTimeIsBackdatedWithinTheCertificate(t *testing.T) {
	t.Parallel()
	signer := xadestest.Signer(t, ruc)
	for now, want := range map[time.Time]string{
		noon: "2027-01-03T11:59:55-05:00",
		signer.Certificate().NotBefore.Add(time.Second): "2019-12-31T19:00:00-05:00",
	} {
		signature := must(xades.Verify(must(signer.Sign(factura(1), now, 1))))
		if got := signature.SigningTime.Format(time.RFC3339); got != want {
			t.Errorf("signed at %s: SigningTime = %s, want %s", now, got, want)
		}
	}
}

func TestVersionsSignedAtOnceDiffer(t *testing.T) {
	t.Parallel()
	signer := xadestest.Signer(t, ruc)
	var values sync.Map
	var group sync.WaitGroup
	for version := range 12 {
		group.Go(func() {
			signed := must(signer.Sign(factura(1), noon, version))
			if _, err := xades.Verify(signed); err != nil {
				t.Error(err)
			}
			if other, seen := values.LoadOrStore(xades.SignatureValue(signed), version); seen {
				t.Errorf("versions %d and %d have the same signature", version, other)
			}
		})
	}
	group.Wait()
}

func TestSignRefusesWhatIsNotABareRoot(t *testing.T) {
	t.Parallel()
	for _, document := range []string{
		"", "<", `<factura></factura>`, `<factura id="comprobante"/>`, `<factura id="comprobante"><a></a>`,
		string(factura(1)) + "\n", `<?xml version="1.0"?>` + string(factura(1)),
	} {
		_, err := xadestest.Signer(t, ruc).Sign([]byte(document), noon, 1)
		wantError(t, err, "must be one element")
	}
}

func TestSignatureValue(t *testing.T) {
	t.Parallel()
	for signed, want := range map[string]string{
		`<ds:SignatureValue Id="SignatureValue1">QUJD</ds:SignatureValue>`: "QUJD",
		"<SignatureValue\n>\r\nQU&#13;\n JD&#xD;</SignatureValue>":         "QUJD",
		`<a>x:SignatureValue >no</a><x:SignatureValue>QUJD</x:Signature`:   "QUJD",
		`<a Id="SignatureValue">no</a><MySignatureValue>no`:                "",
		`<ds:SignatureValue></ds:SignatureValue>no`:                        "",
		`SignatureValue>no`: "",
		string(factura(1)):  "",
	} {
		if got := xades.SignatureValue([]byte(signed)); got != want {
			t.Errorf("SignatureValue(%.70q) = %q, want %q", signed, got, want)
		}
	}
}

// BenchmarkRSA is the floor for BenchmarkSign.
func BenchmarkRSA(b *testing.B) {
	key, digest := keyA(), make([]byte, crypto.SHA1.Size())
	for b.Loop() {
		must(rsa.SignPKCS1v15(nil, key, crypto.SHA1, digest))
	}
}

func BenchmarkNewSigner(b *testing.B) {
	signer := xadestest.Signer(b, ruc)
	key := must(signer.PKCS8())
	for b.Loop() {
		must(xades.NewSigner(signer.Certificate().Raw, key))
	}
}

func benchmarkSizes(b *testing.B, operation func(signer *xades.Signer, document, signed []byte)) {
	for _, lines := range []int{3, 500, 5000} {
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			signer, document := xadestest.Signer(b, ruc), factura(lines)
			signed := must(signer.Sign(document, noon, 1))
			b.ReportAllocs()
			for b.Loop() {
				operation(signer, document, signed)
			}
		})
	}
}

func BenchmarkSign(b *testing.B) {
	benchmarkSizes(b, func(signer *xades.Signer, document, _ []byte) { must(signer.Sign(document, noon, 1)) })
}

func BenchmarkVerify(b *testing.B) {
	benchmarkSizes(b, func(_ *xades.Signer, _, signed []byte) { must(xades.Verify(signed)) })
}

func BenchmarkSignatureValue(b *testing.B) {
	benchmarkSizes(b, func(_ *xades.Signer, _, signed []byte) { xades.SignatureValue(signed) })
}
