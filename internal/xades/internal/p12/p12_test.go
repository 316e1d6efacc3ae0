package p12

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/asn1"
	"encoding/hex"
	"slices"
	"testing"

	"software.sslmate.com/src/go-pkcs12"
)

// berToDER maps BER to its DER, or to "" if it is to be refused.
var berToDER = map[string]string{
	"30800201030000":                    "3003020103",
	"3084000000030201 03":               "3003020103",
	"2480 0401aa 2404 0402bbcc 0000":    "0403aabbcc",
	"a080 3080 0000 0404 30800000 0000": "a008 3000 040430800000",
	"020103 0a":                         "020103",
	"3080020103":                        "",
	"3002020103":                        "",
	"0480aa0000":                        "",
	"3088ffffffffffffffff":              "",
	"3089 010000000000000000":           "",
	"1f0100":                            "",
}

func fromHex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(string(bytes.ReplaceAll([]byte(text), []byte(" "), nil)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBERBecomesDER(t *testing.T) {
	t.Parallel()
	for ber, der := range berToDER {
		var value asn1.RawValue
		err := unmarshalBER(fromHex(t, ber), &value)
		if (err != nil) != (der == "") || !bytes.Equal(value.FullBytes, fromHex(t, der)) {
			t.Errorf("%s gave %x, %v; want %s", ber, value.FullBytes, err, der)
		}
	}
}

func TestEffortIsBoundedInAll(t *testing.T) {
	t.Parallel()
	for derivations, allowed := range map[int]bool{16: true, 17: false} {
		c := container{iterations: slices.Repeat([]int{600_000}, derivations)}
		if err := c.checkEffort(); (err == nil) != allowed {
			t.Errorf("%d derivations: %v", derivations, err)
		}
	}
}

func FuzzBER(f *testing.F) {
	for ber := range berToDER {
		f.Add(fromHex(f, ber))
	}
	f.Fuzz(func(t *testing.T, ber []byte) {
		var once, twice asn1.RawValue
		if unmarshalBER(ber, &once) != nil {
			return
		}
		if err := unmarshalBER(once.FullBytes, &twice); err != nil || !bytes.Equal(once.FullBytes, twice.FullBytes) {
			t.Errorf("%x became %x, %v", once.FullBytes, twice.FullBytes, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		f.Fatal(err)
	}
	cert, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		f.Fatal(err)
	}
	for _, encoder := range []*pkcs12.Encoder{pkcs12.LegacyRC2, pkcs12.Modern2023, pkcs12.Modern2026} {
		file, err := encoder.WithIterations(1).Encode(key, &x509.Certificate{Raw: cert}, nil, "ñ")
		if err != nil {
			f.Fatal(err)
		}
		if contents, err := Read(file, "ñ"); err != nil || len(contents.Keys) != 1 || len(contents.Certificates) != 1 {
			f.Fatalf("Read = %+v, %v", contents, err)
		}
		f.Add(file)
		// Without a MAC, changes get as far as decryption.
		var unguarded pfx
		if err := unmarshalBER(file, &unguarded); err != nil {
			f.Fatal(err)
		}
		unguarded.MAC = macData{}
		f.Add(marshal(unguarded))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		contents, err := Read(file, "ñ")
		if err == nil && (slices.Contains(contents.Keys, nil) || slices.Contains(contents.Certificates, nil)) {
			t.Errorf("Read = %+v", contents)
		}
	})
}
