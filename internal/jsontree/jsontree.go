// Package jsontree reads a request body into a tree that keeps what the client
// sent: every digit of every number, and the difference between null and absent.
// The fingerprint and the validation both work from this one reading.
package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deep objects and arrays may nest.
const MaxDepth = 32

// Kind is the JSON type of a Value.
type Kind uint8

// The JSON types.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Value is one JSON value.
type Value struct {
	Kind Kind
	// Name is the member's name when the value belongs to an object.
	Name string
	// Text is a string's content, a number as it was written, or "true" or "false".
	Text string
	// Items holds an array's elements or an object's members, in the order sent.
	Items []Value
}

// Parse reads exactly one JSON value, after an optional byte order mark.
// Its errors are in Spanish, for the client to read.
func Parse(body []byte) (Value, error) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if !utf8.Valid(body) {
		return Value{}, errors.New("el cuerpo no está en UTF-8; guárdelo o envíelo con esa codificación")
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return Value{}, errors.New("el cuerpo está vacío; envíe un objeto JSON")
	}
	p := parsers.Get().(*parser)
	defer p.release()
	p.body = string(body)
	p.dec.Reset(bytes.NewBuffer(body))
	value, err := p.value()
	if err != nil {
		return Value{}, err
	}
	end := p.dec.InputOffset()
	if _, err := p.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return Value{}, fmt.Errorf("sobra texto después del JSON, en %s", p.position(end))
	}
	return value, nil
}

type parser struct {
	body string
	dec  jsontext.Decoder
	// open holds the items of the containers being read, so that each gets a
	// slice of its exact size.
	open []Value
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// release keeps the parser of a small body for the next, and lets a large one go.
func (p *parser) release() {
	if len(p.body) <= 4<<10 {
		p.open = p.open[:0]
		parsers.Put(p)
	}
}

// token reads the next token. The text of a string or a literal is a part of
// the body, and so costs no copy, unless it has escapes.
func (p *parser) token() (kind jsontext.Kind, text string, err error) {
	start := p.dec.InputOffset()
	token, err := p.dec.ReadToken()
	if err != nil {
		return 0, "", p.explain(err)
	}
	text = p.body[start:p.dec.InputOffset()]
	switch kind = token.Kind(); {
	case kind != '"':
		return kind, strings.TrimLeft(text, " \t\r\n,:"), nil
	case strings.Contains(text, `\`):
		return kind, token.String(), nil
	}
	return kind, text[strings.IndexByte(text, '"')+1 : len(text)-1], nil
}

func (p *parser) value() (Value, error) {
	kind, text, err := p.token()
	if err != nil {
		return Value{}, err
	}
	switch kind {
	case 'n':
		return Value{}, nil
	case 't', 'f':
		return Value{Kind: Bool, Text: text}, nil
	case '"':
		return Value{Kind: String, Text: text}, nil
	case '[':
		return p.container(Array, ']')
	case '{':
		return p.container(Object, '}')
	}
	if _, err := ParseDecimal(text); err != nil {
		return Value{}, fmt.Errorf("el número de %s %w", p.position(p.dec.InputOffset()), err)
	}
	return Value{Kind: Number, Text: text}, nil
}

func (p *parser) container(kind Kind, closer jsontext.Kind) (Value, error) {
	if p.dec.StackDepth() > MaxDepth {
		return Value{}, fmt.Errorf("el JSON tiene más de %d niveles de anidación", MaxDepth)
	}
	start := len(p.open)
	for p.dec.PeekKind() != closer {
		var name string
		if kind == Object {
			var err error
			if _, name, err = p.token(); err != nil {
				return Value{}, err
			}
		}
		item, err := p.value()
		if err != nil {
			return Value{}, err
		}
		item.Name = name
		p.open = append(p.open, item)
	}
	if _, err := p.dec.ReadToken(); err != nil {
		return Value{}, p.explain(err)
	}
	items := append([]Value(nil), p.open[start:]...)
	p.open = p.open[:start]
	return Value{Kind: kind, Items: items}, nil
}

func (p *parser) explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || !errors.As(err, &syntax):
		return errors.New("el JSON está incompleto; falta cerrar un texto, una lista o un objeto")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("el campo %.60q está repetido, en %s", syntax.JSONPointer.LastToken(), p.position(syntax.ByteOffset))
	}
	return fmt.Errorf("el JSON está mal formado en %s; revise comas, comillas y saltos de línea", p.position(syntax.ByteOffset))
}

func (p *parser) position(offset int64) string {
	before := p.body[:min(int(offset), len(p.body))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("la línea %d, columna %d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}
