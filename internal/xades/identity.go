package xades

import (
	"crypto/x509"
	"encoding/asn1"
	"regexp"
	"strings"
)

// identifier says where certificates keep one of their holder's numbers.
type identifier struct {
	// Each authority has its own arc under 1.3.6.1.4.1, but they agree on how
	// the OID ends, so no list of authorities is needed.
	oidSuffix string
	value     *regexp.Regexp
	// Others put it in the subject, with a prefix from ETSI EN 319 412-1.
	inSubject *regexp.Regexp
}

var (
	rucIdentifier    = identifier{".3.11", regexp.MustCompile(`^\d{13}$`), regexp.MustCompile(`^(?:TIN|VAT)EC-(\d{13})$`)}
	cedulaIdentifier = identifier{".3.1", regexp.MustCompile(`^\d{10}$`), regexp.MustCompile(`^IDCEC-(\d{10})$`)}

	oidSubjectAltName = asn1.ObjectIdentifier{2, 5, 29, 17}
)

// RUC returns the RUC that the certificate carries, or "" if none is found.
func (s *Signer) RUC() string { return rucIdentifier.find(s.cert) }

// Cedula returns the holder's cédula, or "" if none is found.
func (s *Signer) Cedula() string { return cedulaIdentifier.find(s.cert) }

func (id identifier) find(cert *x509.Certificate) string {
	for _, a := range extensionAttributes(cert) {
		oid, text := a.Type.String(), strings.TrimSpace(valueText(a.Value.Bytes))
		if strings.HasPrefix(oid, "1.3.6.1.4.1.") && strings.HasSuffix(oid, id.oidSuffix) && id.value.MatchString(text) {
			return text
		}
	}
	for _, a := range cert.Subject.Names {
		text, _ := a.Value.(string)
		if match := id.inSubject.FindStringSubmatch(text); match != nil {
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
