package xades

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/ecuador"
)

const (
	dsNamespace   = "http://www.w3.org/2000/09/xmldsig#"
	etsiNamespace = "http://uri.etsi.org/01903/v1.3.2#"

	inclusiveC14N        = "http://www.w3.org/TR/2001/REC-xml-c14n-20010315"
	envelopedTransform   = dsNamespace + "enveloped-signature"
	rsaSHA1              = dsNamespace + "rsa-sha1"
	digestSHA1           = dsNamespace + "sha1"
	signedPropertiesType = "http://uri.etsi.org/01903#SignedProperties"

	rootID      = "comprobante"
	declaration = `<?xml version="1.0" encoding="UTF-8"?>`
	namespaces  = ` xmlns:ds="` + dsNamespace + `" xmlns:etsi="` + etsiNamespace + `"`
)

// backdating keeps SigningTime from running ahead of the SRI's clock, which
// would get the signature refused.
const backdating = 5 * time.Second

// Sign returns the document with an XML declaration and an enveloped signature.
//
// The document is hashed as it is, so it must be the root element alone, in
// inclusive C14N form, with id="comprobante" and no namespaces. The version
// goes into the signature's Ids, so that two versions of a comprobante differ
// even when signed in the same second. Sign fails when Usable does.
func (s *Signer) Sign(document []byte, now time.Time, version int) ([]byte, error) {
	if err := s.Usable(now); err != nil {
		return nil, err
	}
	closingTag, err := findClosingTag(document)
	if err != nil {
		return nil, err
	}
	signingTime := now.Add(-backdating)
	if signingTime.Before(s.cert.NotBefore) {
		signingTime = s.cert.NotBefore
	}
	signature, err := s.signatureElement(document, signingTime, strconv.Itoa(version))
	if err != nil {
		return nil, fmt.Errorf("sign: %w", err)
	}
	return slices.Concat([]byte(declaration), document[:closingTag], []byte(signature), document[closingTag:]), nil
}

func findClosingTag(document []byte) (int, error) {
	startTag, _, _ := bytes.Cut(document, []byte(">"))
	name, _, _ := bytes.Cut(bytes.TrimPrefix(startTag, []byte("<")), []byte(" "))
	closingTag := "</" + string(name) + ">"
	if !bytes.Contains(startTag, []byte(` id="`+rootID+`"`)) || !bytes.HasSuffix(document, []byte(closingTag)) {
		return 0, errors.New(`the document to sign must be one element with id="comprobante", with nothing around it`)
	}
	return len(document) - len(closingTag), nil
}

// signatureElement writes every part directly in canonical form, so that
// nothing has to be parsed. The Ids are the customary ones, ending in n.
func (s *Signer) signatureElement(document []byte, signingTime time.Time, n string) (string, error) {
	signatureID, documentReferenceID := "Signature"+n, "Reference-ID-"+n

	keyInfo := part{"ds:KeyInfo", "Certificate" + n, s.keyInfo}
	properties := part{"etsi:SignedProperties", signatureID + "-SignedProperties" + n,
		`<etsi:SignedSignatureProperties>` +
			`<etsi:SigningTime>` + signingTime.In(ecuador.Zone).Format(time.RFC3339) + `</etsi:SigningTime>` +
			s.signingCertificate +
			`</etsi:SignedSignatureProperties>` +
			`<etsi:SignedDataObjectProperties><etsi:DataObjectFormat ObjectReference="#` + documentReferenceID + `">` +
			`<etsi:Description>contenido comprobante</etsi:Description><etsi:MimeType>text/xml</etsi:MimeType>` +
			`</etsi:DataObjectFormat></etsi:SignedDataObjectProperties>`}
	signedInfo := part{"ds:SignedInfo", "Signature-SignedInfo" + n,
		`<ds:CanonicalizationMethod Algorithm="` + inclusiveC14N + `"></ds:CanonicalizationMethod>` +
			`<ds:SignatureMethod Algorithm="` + rsaSHA1 + `"></ds:SignatureMethod>` +
			`<ds:Reference Id="SignedPropertiesID` + n + `" Type="` + signedPropertiesType + `" URI="#` + properties.id + `">` +
			digestElements(properties.canonical()) + `</ds:Reference>` +
			`<ds:Reference URI="#` + keyInfo.id + `">` + digestElements(keyInfo.canonical()) + `</ds:Reference>` +
			`<ds:Reference Id="` + documentReferenceID + `" URI="#` + rootID + `">` +
			`<ds:Transforms><ds:Transform Algorithm="` + envelopedTransform + `"></ds:Transform></ds:Transforms>` +
			digestElements(document) + `</ds:Reference>`}

	digest := sha1.Sum(signedInfo.canonical())
	value, err := rsa.SignPKCS1v15(nil, s.key, crypto.SHA1, digest[:])
	if err != nil {
		return "", err
	}
	return `<ds:Signature` + namespaces + ` Id="` + signatureID + `">` +
		signedInfo.element("") +
		`<ds:SignatureValue Id="SignatureValue` + n + `">` + encode(value) + `</ds:SignatureValue>` +
		keyInfo.element("") +
		`<ds:Object Id="` + signatureID + `-Object` + n + `"><etsi:QualifyingProperties Target="#` + signatureID + `">` +
		properties.element("") +
		`</etsi:QualifyingProperties></ds:Object></ds:Signature>`, nil
}

// part is an element of the signature that gets hashed.
type part struct{ name, id, content string }

func (p part) element(declarations string) string {
	return `<` + p.name + declarations + ` Id="` + p.id + `">` + p.content + `</` + p.name + `>`
}

// canonical adds the namespaces that the part inherits from ds:Signature, as
// inclusive C14N does.
func (p part) canonical() []byte { return []byte(p.element(namespaces)) }

func digestElements(data []byte) string {
	digest := sha1.Sum(data)
	return `<ds:DigestMethod Algorithm="` + digestSHA1 + `"></ds:DigestMethod>` +
		`<ds:DigestValue>` + encode(digest[:]) + `</ds:DigestValue>`
}

func keyInfoContent(cert *x509.Certificate, key *rsa.PublicKey) string {
	return `<ds:X509Data><ds:X509Certificate>` + encode(cert.Raw) + `</ds:X509Certificate></ds:X509Data>` +
		`<ds:KeyValue><ds:RSAKeyValue>` +
		`<ds:Modulus>` + encode(key.N.Bytes()) + `</ds:Modulus>` +
		`<ds:Exponent>` + encode(big.NewInt(int64(key.E)).Bytes()) + `</ds:Exponent>` +
		`</ds:RSAKeyValue></ds:KeyValue>`
}

// canonicalText escapes as C14N does, which differs from xml.EscapeText.
var canonicalText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func signingCertificateElement(cert *x509.Certificate, issuer name) string {
	return `<etsi:SigningCertificate><etsi:Cert>` +
		`<etsi:CertDigest>` + digestElements(cert.Raw) + `</etsi:CertDigest>` +
		`<etsi:IssuerSerial>` +
		`<ds:X509IssuerName>` + canonicalText.Replace(issuer.String()) + `</ds:X509IssuerName>` +
		`<ds:X509SerialNumber>` + cert.SerialNumber.String() + `</ds:X509SerialNumber>` +
		`</etsi:IssuerSerial></etsi:Cert></etsi:SigningCertificate>`
}

func encode(data []byte) string { return base64.StdEncoding.EncodeToString(data) }
