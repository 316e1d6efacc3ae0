package comprobante

import (
	"reflect"
	"strings"
)

// The signer hashes the XML without parsing it, so it is written in inclusive
// C14N 1.0 form. encoding/xml escapes otherwise, and is several times slower;
// this writer follows the same struct tags, compiled once.

// element says how to write one field of the model. Empty fields are left out.
type element struct {
	index []int
	// open is the start tag without its ">", or an attribute up to its value.
	open, end           string
	openList, closeList string
	// attrs must be declared in alphabetical order, which is the canonical one.
	attrs, children []element
}

var documentElement = compileElement(reflect.TypeFor[Document]())

func compileElement(t reflect.Type) element {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	var e element
	if t.Kind() != reflect.Struct {
		return e
	}
	for _, field := range reflect.VisibleFields(t) {
		tag, tagged := field.Tag.Lookup("xml")
		if !tagged {
			continue
		}
		child := compileElement(field.Type)
		child.index = field.Index
		name, option, _ := strings.Cut(tag, ",")
		if list, item, nested := strings.Cut(name, ">"); nested {
			child.openList, child.closeList, name = "<"+list+">", "</"+list+">", item
		}
		switch option {
		case "attr":
			child.open = " " + name + `="`
			e.attrs = append(e.attrs, child)
			continue
		case "":
			child.open, child.end = "<"+name, "</"+name+">"
		}
		e.children = append(e.children, child)
	}
	return e
}

// appendXML writes the root element, with no declaration.
func (d *Document) appendXML(out []byte) []byte {
	root := documentElement
	root.open, root.end = "<"+d.XMLName.Local, "</"+d.XMLName.Local+">"
	return root.append(out, reflect.ValueOf(d))
}

func (e *element) append(out []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.String:
		if v.Len() == 0 {
			return out
		}
		if e.open != "" {
			out = append(append(out, e.open...), '>')
		}
		return append(appendEscaped(out, v.String(), &textEscapes), e.end...)
	case reflect.Pointer:
		if v.IsNil() {
			return out
		}
		return e.append(out, v.Elem())
	case reflect.Slice:
		if v.Len() == 0 {
			return out
		}
		out = append(out, e.openList...)
		for i := range v.Len() {
			out = e.append(out, v.Index(i))
		}
		return append(out, e.closeList...)
	}
	out = append(out, e.open...)
	for i := range e.attrs {
		attr := &e.attrs[i]
		out = append(appendEscaped(append(out, attr.open...), v.FieldByIndex(attr.index).String(), &attrEscapes), '"')
	}
	out = append(out, '>')
	for i := range e.children {
		child := &e.children[i]
		out = child.append(out, v.FieldByIndex(child.index))
	}
	return append(out, e.end...)
}

// escapes maps a byte to its canonical reference. CleanText leaves no tab or
// line break to escape.
type escapes [256]string

var (
	textEscapes = escapes{'&': "&amp;", '<': "&lt;", '>': "&gt;"}
	attrEscapes = escapes{'&': "&amp;", '<': "&lt;", '"': "&quot;"}
)

func appendEscaped(out []byte, text string, table *escapes) []byte {
	start := 0
	for i := range len(text) {
		if reference := table[text[i]]; reference != "" {
			out = append(append(out, text[start:i]...), reference...)
			start = i + 1
		}
	}
	return append(out, text[start:]...)
}
