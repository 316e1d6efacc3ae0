package xades

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"slices"
	"strings"
	"testing"
)

// Whatever we write for an issuer, we read back as that issuer.
func FuzzIssuerName(f *testing.F) {
	f.Add(`OID.2.5.4.97=#0c0141, O="a, b"+CN=C\C3\ADa`, byte(asn1.TagUTF8String))
	f.Add(" #Cía\\ ", byte(asn1.TagT61String))
	f.Fuzz(func(t *testing.T, text string, tag byte) {
		value := asn1.RawValue{Tag: int(tag % 31), Bytes: []byte(text)}
		der, err := asn1.Marshal(name{{{asn1.ObjectIdentifier{2, 5, 4, 3}, value}}, {{asn1.ObjectIdentifier{2, 5, 4, 97}, value}}})
		if err != nil {
			t.Fatal(err)
		}
		issuer, err := parseRawName(der)
		if err != nil {
			t.Fatal(err)
		}
		// Go refuses a certificate whose strings break their type's rules.
		if _, err := asn1.Unmarshal(issuer[0][0].Value.FullBytes, new(string)); err == nil {
			reversed := slices.Clone(issuer)
			slices.Reverse(reversed)
			if same, err := issuer.matches(reversed.String()); !same {
				t.Errorf("%s does not match itself: %v", issuer, err)
			}
		}
		if same, _ := issuer.matches(text); same {
			t.Errorf("%s matches its own value", issuer)
		}
	})
}

func FuzzRUC(f *testing.F) {
	f.Add([]byte("\x30\x1f\xa0\x1d\x06\x0a\x2b\x06\x01\x04\x01\x81\xfd\x59\x03\x0b\xa0\x0f\x0c\x0d1790012345001"))
	f.Fuzz(func(t *testing.T, subjectAltName []byte) {
		ruc := rucOf(&x509.Certificate{Extensions: []pkix.Extension{{Id: oidSubjectAltName, Value: subjectAltName}}})
		if ruc != "" && (len(ruc) != 13 || strings.Trim(ruc, "0123456789") != "") {
			t.Errorf("RUC = %q", ruc)
		}
	})
}
