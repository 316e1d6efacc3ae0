package xades

import (
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// name is an X.500 name with its values as they were encoded. pkix.Name would
// reorder and re-encode them, and the SRI would see another issuer.
type name []attributeSET

// attributeSET is one part of a name. The suffix tells encoding/asn1 its type.
type attributeSET []attribute

type attribute struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue
}

// The SRI's validator reads the issuer with Java's X500Principal, and answers
// error 39 to a keyword that Java lacks, such as E or organizationIdentifier.
// We write only the keywords that every reader knows, and read all of Java's.
var (
	writtenKeywords = []string{"CN", "L", "ST", "O", "OU", "C"}
	javaKeywords    = map[string]string{
		"CN": "2.5.4.3", "SURNAME": "2.5.4.4", "SERIALNUMBER": "2.5.4.5", "C": "2.5.4.6",
		"L": "2.5.4.7", "ST": "2.5.4.8", "S": "2.5.4.8", "STREET": "2.5.4.9",
		"O": "2.5.4.10", "OU": "2.5.4.11", "T": "2.5.4.12", "GIVENNAME": "2.5.4.42",
		"INITIALS": "2.5.4.43", "GENERATION": "2.5.4.44", "DNQUALIFIER": "2.5.4.46", "DNQ": "2.5.4.46",
		"EMAILADDRESS": "1.2.840.113549.1.9.1", "EMAIL": "1.2.840.113549.1.9.1",
		"UID": "0.9.2342.19200300.100.1.1", "DC": "0.9.2342.19200300.100.1.25", "IP": "1.3.6.1.4.1.42.2.11.2.1",
	}
)

func parseRawName(der []byte) (name, error) {
	var n name
	_, err := asn1.Unmarshal(der, &n)
	return n, err
}

// String writes the name as RFC 2253 does, last part first.
func (n name) String() string {
	var parts []string
	for _, set := range slices.Backward(n) {
		var attributes []string
		for _, a := range set {
			attributes = append(attributes, a.String())
		}
		parts = append(parts, strings.Join(attributes, "+"))
	}
	return strings.Join(parts, ",")
}

var specialInValue = regexp.MustCompile(`[,+"\\<>;=#]`)

func (a attribute) String() string {
	key, encoded := a.Type.String(), "#"+hex.EncodeToString(a.Value.FullBytes)
	i := slices.IndexFunc(writtenKeywords, func(keyword string) bool { return javaKeywords[keyword] == key })
	switch {
	case i < 0:
		return key + "=" + encoded
	case !a.survivesAsText():
		return writtenKeywords[i] + "=" + encoded
	}
	return writtenKeywords[i] + "=" + specialInValue.ReplaceAllString(string(a.Value.Bytes), `\$0`)
}

// survivesAsText reports whether Java would take the value's text for the value
// itself. It compares the older string types by their encoding, and XML readers
// may trim spaces or change control characters.
func (a attribute) survivesAsText() bool {
	text := string(a.Value.Bytes)
	return (a.Value.Tag == asn1.TagPrintableString || a.Value.Tag == asn1.TagUTF8String) &&
		utf8.ValidString(text) && text == strings.TrimSpace(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// matches reports whether text names the same attributes as n. The SRI has
// authorised documents whose issuer had its parts in another order.
func (n name) matches(text string) (bool, error) {
	if text == n.String() {
		return true, nil
	}
	written, err := parseNameText(text)
	if err != nil {
		return false, err
	}
	var own []string
	for _, a := range slices.Concat(n...) {
		own = append(own, folded(a.Type.String(), valueText(a.Value.FullBytes)))
	}
	slices.Sort(own)
	slices.Sort(written)
	return slices.Equal(own, written), nil
}

// folded drops what X.500 comparison ignores: case and extra white space.
func folded(oid, value string) string {
	return oid + "=" + strings.ToLower(strings.Join(strings.Fields(value), " "))
}

// valueText returns the text of an encoded string, and anything else as it is.
func valueText(der []byte) string {
	var text string
	if rest, err := asn1.Unmarshal(der, &text); err != nil || len(rest) > 0 {
		return string(der)
	}
	return text
}

var (
	// The groups are the key, then the value in hexadecimal, quoted or plain.
	nextAttribute = regexp.MustCompile(
		`(?s)^\s*([\w.]+)\s*=\s*(?:#([[:xdigit:]]+)|"((?:[^"\\]|\\.)*)"|((?:[^,;+"\\]|\\.)*))\s*(?:[,;+]|$)`)
	escapeInValue = regexp.MustCompile(`(?s)\\(?:[[:xdigit:]]{2}|.)`)
	dottedOID     = regexp.MustCompile(`^\d+(\.\d+)+$`)
)

// parseNameText reads a name in the style of RFC 2253 or RFC 1779 into folded
// attributes.
func parseNameText(text string) ([]string, error) {
	var attributes []string
	for text != "" {
		match := nextAttribute.FindStringSubmatch(text)
		if match == nil {
			return nil, errors.New("it is not an RFC 2253 name")
		}
		text = text[len(match[0]):]

		key := strings.ToUpper(match[1])
		oid, known := javaKeywords[key]
		if !known {
			oid = strings.TrimPrefix(key, "OID.")
		}
		if !dottedOID.MatchString(oid) {
			return nil, fmt.Errorf("the SRI does not know the keyword %.40q", match[1])
		}
		encoded, err := hex.DecodeString(match[2])
		if err != nil {
			return nil, err
		}
		value := valueText(encoded) + escapeInValue.ReplaceAllStringFunc(match[3]+match[4], unescape)
		attributes = append(attributes, folded(oid, value))
	}
	return attributes, nil
}

func unescape(escape string) string {
	if octet, err := hex.DecodeString(escape[1:]); err == nil {
		return string(octet)
	}
	return escape[1:]
}
