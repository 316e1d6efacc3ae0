package xades

import (
	"bytes"
	"html"
	"strings"
)

// SignatureValue returns the text of ds:SignatureValue without white space, or
// "" if there is none. It scans without parsing or checking: its use is to tell
// which signed version of a comprobante the SRI speaks of.
func SignatureValue(signed []byte) string {
	const localName = "SignatureValue"
	// Text holds no "<", so a buyer's name cannot pass for the element.
	for tag := range bytes.SplitSeq(signed, []byte("<")) {
		end := bytes.IndexAny(tag, "> \t\r\n")
		if end < 0 || !bytes.HasSuffix(tag[:end], []byte(localName)) {
			continue
		}
		if prefix := tag[:end-len(localName)]; len(prefix) == 0 || bytes.HasSuffix(prefix, []byte(":")) {
			_, text, _ := bytes.Cut(tag, []byte(">"))
			// Java breaks the lines of base64 with "&#13;".
			return withoutSpace(html.UnescapeString(string(text)))
		}
	}
	return ""
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
