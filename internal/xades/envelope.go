package xades

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"
	dsig "github.com/russellhaering/goxmldsig"
)

// maxDepth is twice the nesting of a signed comprobante.
const maxDepth = 20

// envelope is a signed comprobante, parsed, with the parts of its signature.
type envelope struct {
	root, signature, signedInfo, keyInfo, properties *etree.Element
}

func parseEnvelope(signed []byte) (*envelope, error) {
	root, err := parseRoot(signed)
	if err != nil {
		return nil, fmt.Errorf("read the XML: %w", err)
	}
	if root.SelectAttrValue("id", "") != rootID {
		return nil, errors.New(`the root element lacks id="comprobante"`)
	}
	signatures := children(root, "ds:Signature")
	if len(signatures) != 1 {
		return nil, fmt.Errorf("the document has %d signatures and needs one", len(signatures))
	}
	signature := signatures[0]
	qualifying := find(signature, "ds:Object", "etsi:QualifyingProperties")
	e := &envelope{
		root:       root,
		signature:  signature,
		signedInfo: find(signature, "ds:SignedInfo"),
		keyInfo:    find(signature, "ds:KeyInfo"),
		properties: find(qualifying, "etsi:SignedProperties"),
	}
	if e.signedInfo == nil || e.keyInfo == nil || e.properties == nil {
		return nil, errors.New("the signature is not XAdES-BES 1.3.2: it needs SignedInfo, KeyInfo and SignedProperties")
	}
	if qualifying.SelectAttrValue("Target", "") != "#"+signature.SelectAttrValue("Id", "") {
		return nil, errors.New("the Target of QualifyingProperties is not the signature")
	}
	return e, nil
}

func parseRoot(signed []byte) (*etree.Element, error) {
	document := etree.NewDocument()
	document.ReadSettings = etree.ReadSettings{MaxDepth: maxDepth, PreserveDuplicateAttrs: true}
	if err := document.ReadFromBytes(bytes.TrimPrefix(signed, []byte("\uFEFF"))); err != nil {
		return nil, err
	}
	// etree lets these through, and the signature would not cover them.
	for _, token := range document.Child {
		switch token := token.(type) {
		case *etree.Directive:
			return nil, errors.New("a DOCTYPE is not allowed")
		case *etree.CharData:
			if strings.TrimSpace(token.Data) != "" {
				return nil, errors.New("there is text outside the root element")
			}
		}
	}
	if roots := len(document.ChildElements()); roots != 1 {
		return nil, fmt.Errorf("it has %d root elements", roots)
	}
	return document.Root(), nil
}

func (e *envelope) canonicalize(element *etree.Element) ([]byte, error) {
	// goxmldsig copies the tree once per level, which doubles the time for a
	// long comprobante. Most need nothing but writing out.
	if element == e.root && isPlain(element) {
		var out bytes.Buffer
		element.WriteTo(&out, &etree.WriteSettings{CanonicalEndTags: true, CanonicalText: true, CanonicalAttrVal: true})
		return out.Bytes(), nil
	}
	return dsig.MakeC14N10RecCanonicalizer().Canonicalize(element)
}

// isPlain reports whether a tree has no comments, no namespace declarations and
// its attributes in order.
func isPlain(token etree.Token) bool {
	switch token := token.(type) {
	case *etree.Comment:
		return false
	case *etree.Element:
		for i, a := range token.Attr {
			if a.Space != "" || a.Key == "xmlns" || i > 0 && a.Key < token.Attr[i-1].Key {
				return false
			}
		}
		return !slices.ContainsFunc(token.Child, func(child etree.Token) bool { return !isPlain(child) })
	}
	return true
}

// namespaceOf resolves the prefixes used in this package. A document may use
// any others.
var namespaceOf = map[string]string{"ds": dsNamespace, "etsi": etsiNamespace}

// children returns the children of that name, and none for a nil parent.
func children(parent *etree.Element, name string) []*etree.Element {
	if parent == nil {
		return nil
	}
	prefix, tag, _ := strings.Cut(name, ":")
	var found []*etree.Element
	for _, child := range parent.ChildElements() {
		if child.Tag == tag && child.NamespaceURI() == namespaceOf[prefix] {
			found = append(found, child)
		}
	}
	return found
}

// find returns the first element at the path, or nil.
func find(element *etree.Element, path ...string) *etree.Element {
	if len(path) == 0 {
		return element
	}
	for _, child := range children(element, path[0]) {
		if found := find(child, path[1:]...); found != nil {
			return found
		}
	}
	return nil
}

func textAt(element *etree.Element, path ...string) string {
	if found := find(element, path...); found != nil {
		return strings.TrimSpace(found.Text())
	}
	return ""
}

func base64At(element *etree.Element, path ...string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(withoutSpace(textAt(element, path...)))
	if err != nil || len(data) == 0 {
		return nil, fmt.Errorf("%s is missing or is not base64", path[len(path)-1])
	}
	return data, nil
}

func algorithmOf(parent *etree.Element, name string) string {
	if method := find(parent, name); method != nil {
		return method.SelectAttrValue("Algorithm", "")
	}
	return ""
}
