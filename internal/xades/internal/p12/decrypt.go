package p12

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"

	"software.sslmate.com/src/go-pkcs12"
)

func (c *Contents) addBag(bag typed, password string) error {
	switch {
	case bag.Type.Equal(oidKeyBag):
		return c.addKey(x509.ParsePKCS8PrivateKey(bag.Value.Bytes))
	case bag.Type.Equal(oidShroudedKeyBag), bag.Type.Equal(oidCertBag):
		return c.addAll(safeOf(bag), password)
	}
	return nil
}

// addSafe needs two calls: ToPEM stops at an attribute that it does not know,
// as Windows and Java put on certificates, and DecodeChain at a certificate
// that it cannot parse or at a second key.
func (c *Contents) addSafe(safe encryptedSafe, password string) error {
	if c.addAll(safe, password) == nil {
		return nil
	}
	// DecodeChain insists on a key.
	filler, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		return err
	}
	fillerBag := typed{Type: oidKeyBag, Value: asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: filler}}
	file, err := wrap(password, safeOf(fillerBag), safe)
	if err != nil {
		return err
	}
	_, first, others, err := pkcs12.DecodeChain(file, password)
	if err != nil {
		return err
	}
	c.Certificates = append(append(c.Certificates, first), others...)
	return nil
}

// addAll adds everything in a safe.
func (c *Contents) addAll(safe any, password string) error {
	file, err := wrap(password, safe, safeOf()) // ToPEM insists on two safes.
	if err != nil {
		return err
	}
	blocks, err := pkcs12.ToPEM(file, password) //nolint:staticcheck // Deprecated for mislabelling keys, which addBlock allows for.
	for _, block := range blocks {
		c.note(c.addBlock(block))
	}
	return err
}

func (c *Contents) addBlock(block *pem.Block) error {
	if block.Type == "CERTIFICATE" {
		cert, err := x509.ParseCertificate(block.Bytes)
		if err == nil {
			c.Certificates = append(c.Certificates, cert)
		}
		return err
	}
	if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
		return c.addKey(key, nil)
	}
	return c.addKey(x509.ParsePKCS1PrivateKey(block.Bytes))
}

func (c *Contents) addKey(key any, err error) error {
	if err == nil {
		c.Keys = append(c.Keys, key)
	}
	return err
}

func safeOf(bags ...typed) plainSafe { return plainSafe{oidData, marshal(bags)} }

// wrap makes a file of the safes. go-pkcs12 wants a MAC on it, and PBMAC1
// (RFC 9579) is the kind that the standard library can compute. This one guards
// nothing: the file's own MAC has been checked.
func wrap(password string, safes ...any) ([]byte, error) {
	parameters := struct {
		Salt                  []byte
		Iterations, KeyLength int
	}{make([]byte, 16), 1, sha1.Size}
	key, err := pbkdf2.Key(sha1.New, password, parameters.Salt, parameters.Iterations, parameters.KeyLength)
	if err != nil {
		return nil, err
	}
	file := pfx{Version: 3, AuthSafe: plainSafe{oidData, marshal(safes)}}
	mac := hmac.New(sha1.New, key)
	mac.Write(file.AuthSafe.Content)
	file.MAC.Digest.Value = mac.Sum(nil)
	file.MAC.Digest.Algorithm = algorithm(oidPBMAC1,
		[]pkix.AlgorithmIdentifier{algorithm(oidPBKDF2, parameters), {Algorithm: oidHMACWithSHA1}})
	return marshal(file), nil
}

func algorithm(oid asn1.ObjectIdentifier, parameters any) pkix.AlgorithmIdentifier {
	return pkix.AlgorithmIdentifier{Algorithm: oid, Parameters: asn1.RawValue{FullBytes: marshal(parameters)}}
}

// marshal encodes structures of this package, filled by encoding/asn1 itself or
// with constants, which it never refuses.
func marshal(value any) []byte {
	der, err := asn1.Marshal(value)
	if err != nil {
		panic(err)
	}
	return der
}
