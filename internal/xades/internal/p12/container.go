package p12

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
)

var (
	oidData           = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 1}
	oidEncryptedData  = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 6}
	oidKeyBag         = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 10, 1, 1}
	oidShroudedKeyBag = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 10, 1, 2}
	oidCertBag        = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 10, 1, 3}
	oidPBKDF2         = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 12}
	oidPBES2          = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 13}
	oidPBMAC1         = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 14}
	oidHMACWithSHA1   = asn1.ObjectIdentifier{1, 2, 840, 113549, 2, 7}
)

// The structures of RFC 7292, less the members that are of no use here:
// encoding/asn1 skips those at the end of a sequence.
type (
	pfx struct {
		Version  int
		AuthSafe plainSafe
		MAC      macData `asn1:"optional"`
	}
	macData struct {
		Digest struct {
			Algorithm pkix.AlgorithmIdentifier
			Value     []byte
		}
		Salt       []byte
		Iterations int `asn1:"optional,default:1"`
	}
	plainSafe struct {
		Type    asn1.ObjectIdentifier
		Content []byte `asn1:"tag:0,explicit"`
	}
	encryptedSafe struct {
		Type    asn1.ObjectIdentifier
		Content struct {
			Version int
			Info    struct {
				Type       asn1.ObjectIdentifier
				Algorithm  pkix.AlgorithmIdentifier
				Ciphertext asn1.RawValue
			}
		} `asn1:"tag:0,explicit"`
	}
	// typed is a safe of any type, or a bag without its attributes.
	typed struct {
		Raw   asn1.RawContent
		Type  asn1.ObjectIdentifier
		Value asn1.RawValue `asn1:"tag:0,explicit"`
	}
)

// container is what can be read of a file without its password.
type container struct {
	pfx       pfx
	bags      []typed
	encrypted []encryptedSafe
	// iterations has the count of each key derivation that opening it takes.
	iterations []int
}

func parseContainer(file []byte) (*container, error) {
	var c container
	if err := unmarshalBER(file, &c.pfx); err != nil {
		return nil, err
	}
	if c.pfx.Version != 3 || !c.pfx.AuthSafe.Type.Equal(oidData) {
		return nil, errors.New("not a password-protected PFX of version 3")
	}
	if mac := c.pfx.MAC; mac.Digest.Algorithm.Algorithm.Equal(oidPBMAC1) {
		if err := c.addDerivation(mac.Digest.Algorithm); err != nil {
			return nil, err
		}
	} else {
		c.iterations = append(c.iterations, mac.Iterations)
	}
	var safes []typed
	if err := unmarshalBER(c.pfx.AuthSafe.Content, &safes); err != nil {
		return nil, err
	}
	for _, safe := range safes {
		add := c.addPlain
		if safe.Type.Equal(oidEncryptedData) {
			add = c.addEncrypted
		}
		if err := add(safe.Raw); err != nil {
			return nil, err
		}
	}
	return &c, nil
}

func (c *container) addPlain(der []byte) error {
	var safe plainSafe
	if _, err := asn1.Unmarshal(der, &safe); err != nil {
		return err
	}
	var bags []typed
	if err := unmarshalBER(safe.Content, &bags); err != nil {
		return err
	}
	for _, bag := range bags {
		// go-pkcs12 refuses attributes that it does not know.
		c.bags = append(c.bags, typed{Type: bag.Type, Value: bag.Value})
		if !bag.Type.Equal(oidShroudedKeyBag) {
			continue
		}
		var key struct{ Algorithm pkix.AlgorithmIdentifier }
		if _, err := asn1.Unmarshal(bag.Value.Bytes, &key); err != nil {
			return err
		}
		if err := c.addDerivation(key.Algorithm); err != nil {
			return err
		}
	}
	return nil
}

func (c *container) addEncrypted(der []byte) error {
	var safe encryptedSafe
	if _, err := asn1.Unmarshal(der, &safe); err != nil {
		return err
	}
	info := &safe.Content.Info
	// The tag is implicit, so readBER could not tell that these are chunks.
	if info.Ciphertext.IsCompound {
		joined, _, err := readChildren(info.Ciphertext.Bytes, false, false, maxDepth)
		if err != nil {
			return err
		}
		info.Ciphertext = asn1.RawValue{Class: asn1.ClassContextSpecific, Bytes: joined}
	}
	c.encrypted = append(c.encrypted, safe)
	return c.addDerivation(info.Algorithm)
}

// derivation is how the parameters of every scheme's key derivation begin.
type derivation struct {
	Salt       []byte
	Iterations int
}

func (c *container) addDerivation(scheme pkix.AlgorithmIdentifier) error {
	if scheme.Algorithm.Equal(oidPBES2) || scheme.Algorithm.Equal(oidPBMAC1) {
		var parameters struct{ KDF pkix.AlgorithmIdentifier }
		if _, err := asn1.Unmarshal(scheme.Parameters.FullBytes, &parameters); err != nil {
			return err
		}
		scheme = parameters.KDF
	}
	var d derivation
	if _, err := asn1.Unmarshal(scheme.Parameters.FullBytes, &d); err != nil {
		return err
	}
	c.iterations = append(c.iterations, d.Iterations)
	return nil
}

// checkEffort refuses a file that would keep the processor busy for long. NSS,
// the most demanding of the usual tools, asks for 600,000 iterations a time.
// A key encrypted again inside an encrypted safe, which those tools do not
// write, is not counted: its count is hidden until go-pkcs12 has the password.
func (c *container) checkEffort() error {
	const maxEach, maxTotal = 2_000_000, 10_000_000
	total := 0
	for _, n := range c.iterations {
		if total += n; n < 0 || n > maxEach || total > maxTotal {
			return fmt.Errorf("the file asks for too many key derivation iterations (the limits are %d each and %d in all): %s",
				maxEach, maxTotal, exportAgain)
		}
	}
	return nil
}
