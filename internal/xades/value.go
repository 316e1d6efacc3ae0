package xades

import (
	"bytes"
	"html"
	"regexp"
	"strings"
)

var signatureValueElement = regexp.MustCompile(`^<(?:[^\s</>:]+:)?SignatureValue(?:\s[^<>]*)?>([^<]*)`)

// SignatureValue returns the text of ds:SignatureValue without white space, or
// "" if there is none. It scans without parsing or checking: its use is to tell
// which signed version of a comprobante the SRI speaks of.
func SignatureValue(signed []byte) string {
	// From the end, where the signature is. Text holds no "<", so a buyer's
	// name cannot pass for the element.
	for end := len(signed); ; {
		word := bytes.LastIndex(signed[:end], []byte("SignatureValue"))
		if word < 0 {
			return ""
		}
		if end = bytes.LastIndexByte(signed[:word], '<'); end < 0 {
			return ""
		}
		if match := signatureValueElement.FindSubmatch(signed[end:]); match != nil {
			// Java breaks the lines of base64 with "&#13;".
			return withoutSpace(html.UnescapeString(string(match[1])))
		}
	}
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
