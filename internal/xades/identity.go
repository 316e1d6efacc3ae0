package xades

import (
	"crypto/x509"
	"encoding/asn1"
	"regexp"
	"strings"
)

var (
	rucPattern = regexp.MustCompile(`^\d{13}$`)
	// rucInSubject has a prefix from ETSI EN 319 412-1.
	rucInSubject = regexp.MustCompile(`^(?:TIN|VAT)EC-(\d{13})$`)

	oidSubjectAltName = asn1.ObjectIdentifier{2, 5, 29, 17}
)

// RUC returns the RUC that the certificate carries, or "" if none is found.
func (s *Signer) RUC() string { return rucOf(s.cert) }

func rucOf(cert *x509.Certificate) string {
	// Each authority has its own arc under 1.3.6.1.4.1, but they agree on how
	// the OID ends, so no list of authorities is needed.
	for _, a := range extensionAttributes(cert) {
		oid, text := a.Type.String(), strings.TrimSpace(valueText(a.Value.Bytes))
		if strings.HasPrefix(oid, "1.3.6.1.4.1.") && strings.HasSuffix(oid, ".3.11") && rucPattern.MatchString(text) {
			return text
		}
	}
	for _, a := range cert.Subject.Names {
		text, _ := a.Value.(string)
		if match := rucInSubject.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	return ""
}

// extensionAttributes lists the extensions and the subjectAltName's otherNames,
// each with its encoded value in Value.Bytes.
func extensionAttributes(cert *x509.Certificate) []attribute {
	var attributes []attribute
	for _, extension := range cert.Extensions {
		attributes = append(attributes, attribute{extension.Id, asn1.RawValue{Bytes: extension.Value}})
		if extension.Id.Equal(oidSubjectAltName) {
			attributes = append(attributes, otherNames(extension.Value)...)
		}
	}
	return attributes
}

func otherNames(subjectAltName []byte) []attribute {
	var names []asn1.RawValue
	if _, err := asn1.Unmarshal(subjectAltName, &names); err != nil {
		return nil
	}
	var attributes []attribute
	for _, generalName := range names {
		var other attribute
		if _, err := asn1.UnmarshalWithParams(generalName.FullBytes, &other, "tag:0"); err == nil {
			attributes = append(attributes, other)
		}
	}
	return attributes
}
