package xades

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	_ "crypto/sha256" // for crypto.SHA256.New
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/beevik/etree"

	"github.com/unavez/unavez/internal/ecuador"
)

// Signature is what a valid signature says of itself.
type Signature struct {
	Certificate *x509.Certificate
	SigningTime time.Time
}

// The ficha técnica names SHA-1 alone, but the SRI authorises SHA-256 too.
var (
	signatureMethods = map[string]crypto.Hash{
		rsaSHA1: crypto.SHA1,
		"http://www.w3.org/2001/04/xmldsig-more#rsa-sha256": crypto.SHA256,
	}
	digestMethods = map[string]crypto.Hash{
		digestSHA1: crypto.SHA1,
		"http://www.w3.org/2001/04/xmlenc#sha256": crypto.SHA256,
	}
)

// Verify checks the XAdES-BES signature of a comprobante: that it covers the
// document, SignedProperties and KeyInfo, and that it names the certificate
// whose key made it. It does not judge the certificate's dates, authority or
// revocation.
func Verify(signed []byte) (*Signature, error) {
	e, err := parseEnvelope(signed)
	if err != nil {
		return nil, err
	}
	cert, err := certificateIn(e.keyInfo)
	if err != nil {
		return nil, err
	}
	if err := e.checkValue(cert); err != nil {
		return nil, err
	}
	if err := e.checkReferences(); err != nil {
		return nil, err
	}
	if err := checkSigningCertificate(e.properties, cert); err != nil {
		return nil, err
	}
	signingTime, err := signingTimeIn(e.properties)
	if err != nil {
		return nil, err
	}
	return &Signature{Certificate: cert, SigningTime: signingTime}, nil
}

// certificateIn returns the first certificate, since others would be its chain.
func certificateIn(keyInfo *etree.Element) (*x509.Certificate, error) {
	der, err := base64At(keyInfo, "ds:X509Data", "ds:X509Certificate")
	if err != nil {
		return nil, err
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("read the signature's certificate: %w", err)
	}
	return cert, fitForSigning(cert)
}

func (e *envelope) checkValue(cert *x509.Certificate) error {
	if method := algorithmOf(e.signedInfo, "ds:CanonicalizationMethod"); method != inclusiveC14N {
		return fmt.Errorf("the canonicalization method %.100q is not inclusive C14N", method)
	}
	method := algorithmOf(e.signedInfo, "ds:SignatureMethod")
	hash, known := signatureMethods[method]
	if !known {
		return fmt.Errorf("the signature method %.100q is not supported", method)
	}
	value, err := base64At(e.signature, "ds:SignatureValue")
	if err != nil {
		return err
	}
	signedInfo, err := e.canonicalize(e.signedInfo)
	if err != nil {
		return err
	}
	if rsa.VerifyPKCS1v15(cert.PublicKey.(*rsa.PublicKey), hash, sum(hash, signedInfo), value) != nil {
		return errors.New("SignatureValue was not made by the certificate's key over this SignedInfo")
	}
	return nil
}

// checkReferences matches references to the very elements that get read, not
// to whichever bears the Id, so a signed copy kept elsewhere vouches for nothing.
func (e *envelope) checkReferences() error {
	uncovered := []target{
		{e.root, rootID},
		{e.properties, e.properties.SelectAttrValue("Id", "")},
		{e.keyInfo, e.keyInfo.SelectAttrValue("Id", "")},
	}
	for _, reference := range children(e.signedInfo, "ds:Reference") {
		uri := reference.SelectAttrValue("URI", "")
		i := slices.IndexFunc(uncovered, func(t target) bool { return uri == "#"+t.id })
		if i < 0 {
			return fmt.Errorf("the reference to %.100q is repeated, or is not to #comprobante, SignedProperties or KeyInfo", uri)
		}
		if err := e.checkReference(reference, uncovered[i].element); err != nil {
			return err
		}
		uncovered = slices.Delete(uncovered, i, i+1)
	}
	if len(uncovered) > 0 {
		return fmt.Errorf("the signature does not cover %s", uncovered[0].element.Tag)
	}
	return nil
}

// target is an element that the signature must cover.
type target struct {
	element *etree.Element
	id      string
}

func (e *envelope) checkReference(reference, element *etree.Element) error {
	if element == e.properties && reference.SelectAttrValue("Type", "") != signedPropertiesType {
		return errors.New("the reference to SignedProperties lacks its Type")
	}
	enveloped := false
	for _, transform := range children(find(reference, "ds:Transforms"), "ds:Transform") {
		switch algorithm := transform.SelectAttrValue("Algorithm", ""); {
		case algorithm == envelopedTransform && element == e.root:
			enveloped = true
		case algorithm != inclusiveC14N:
			return fmt.Errorf("the transform %.100q is not supported", algorithm)
		}
	}
	if enveloped {
		defer e.root.InsertChildAt(e.signature.Index(), e.signature)
		e.root.RemoveChild(e.signature)
	}
	data, err := e.canonicalize(element)
	if err != nil {
		return err
	}
	return checkDigest(reference, data, element.Tag)
}

// checkDigest compares data with the DigestMethod and DigestValue in parent.
func checkDigest(parent *etree.Element, data []byte, what string) error {
	method := algorithmOf(parent, "ds:DigestMethod")
	hash, known := digestMethods[method]
	if !known {
		return fmt.Errorf("the digest method %.100q of %s is not supported", method, what)
	}
	digest, err := base64At(parent, "ds:DigestValue")
	if err != nil {
		return err
	}
	if !bytes.Equal(digest, sum(hash, data)) {
		return fmt.Errorf("the digest of %s does not match: it is not what was signed", what)
	}
	return nil
}

func checkSigningCertificate(properties *etree.Element, cert *x509.Certificate) error {
	named := find(properties, "etsi:SignedSignatureProperties", "etsi:SigningCertificate", "etsi:Cert")
	if named == nil {
		return errors.New("the signature has no SigningCertificate")
	}
	if err := checkDigest(find(named, "etsi:CertDigest"), cert.Raw, "the certificate"); err != nil {
		return err
	}
	// Decimal text is slow to convert when long, and a serial has some 50 digits.
	serialText := textAt(named, "etsi:IssuerSerial", "ds:X509SerialNumber")
	if serial, ok := new(big.Int).SetString(fmt.Sprintf("%.1000s", serialText), 10); !ok || serial.Cmp(cert.SerialNumber) != 0 {
		return fmt.Errorf("X509SerialNumber %.100q is not the certificate's, %s", serialText, cert.SerialNumber)
	}
	issuer, err := parseRawName(cert.RawIssuer)
	if err != nil {
		return fmt.Errorf("read the certificate's issuer: %w", err)
	}
	issuerText := textAt(named, "etsi:IssuerSerial", "ds:X509IssuerName")
	switch same, err := issuer.matches(issuerText); {
	case err != nil:
		return fmt.Errorf("X509IssuerName %.300q cannot be read: %w", issuerText, err)
	case !same:
		return fmt.Errorf("X509IssuerName %.300q is not the certificate's issuer, %s", issuerText, issuer)
	}
	return nil
}

func signingTimeIn(properties *etree.Element) (time.Time, error) {
	text := textAt(properties, "etsi:SignedSignatureProperties", "etsi:SigningTime")
	if signingTime, err := ecuador.ParseDateTime(text); err == nil {
		return signingTime, nil
	}
	return time.Time{}, fmt.Errorf("SigningTime %.100q is not a date and time", text)
}

func sum(hash crypto.Hash, data []byte) []byte {
	h := hash.New()
	h.Write(data)
	return h.Sum(nil)
}
