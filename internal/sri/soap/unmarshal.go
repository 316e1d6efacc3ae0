package soap

import (
	"bytes"
	"encoding/xml"
	"io"
	"unicode/utf8"
)

// longText is the length from which a run of text is worth reading in bulk.
const longText = 128

// Unmarshal is xml.Unmarshal made quick for messages that are mostly one long
// text, an escaped or base64 document, which encoding/xml reads a byte at a time.
func Unmarshal(data []byte, v any) error {
	input := bytes.NewReader(data)
	return xml.NewTokenDecoder(&tokens{data: data, input: input, decoder: xml.NewDecoder(input)}).Decode(v)
}

// tokens passes on the tokens of decoder, but reads long plain text itself.
// It can because a decoder on an io.ByteReader reads nothing past a start tag.
type tokens struct {
	data    []byte
	input   *bytes.Reader
	decoder *xml.Decoder
	opened  bool // the last token was a start tag
}

func (t *tokens) Token() (xml.Token, error) {
	if t.opened {
		t.opened = false
		if text, ok := t.bulkText(); ok {
			return text, nil
		}
	}
	token, err := t.decoder.RawToken()
	_, t.opened = token.(xml.StartElement)
	return token, err
}

func (t *tokens) bulkText() (xml.CharData, bool) {
	at := len(t.data) - t.input.Len()
	length := bytes.IndexByte(t.data[at:], '<')
	if length < longText || t.data[at-2] == '/' { // after <a/> comes its end, not text
		return nil, false
	}
	text, ok := unescape(t.data[at : at+length])
	if !ok {
		return nil, false
	}
	_, err := t.input.Seek(int64(length), io.SeekCurrent)
	return text, err == nil
}

var entities = [...]struct {
	name  string
	value byte
}{{"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&amp;", '&'}, {"&apos;", '\''}}

// unescape decodes text that needs no more than the five named entities.
// Whatever else XML has a rule for is left to encoding/xml.
func unescape(text []byte) ([]byte, bool) {
	if !plain(text) {
		return nil, false
	}
	if bytes.IndexByte(text, '&') < 0 {
		return text, true
	}
	out := make([]byte, 0, len(text))
next:
	for {
		at := bytes.IndexByte(text, '&')
		if at < 0 {
			return append(out, text...), true
		}
		out, text = append(out, text[:at]...), text[at:]
		for _, entity := range &entities {
			if n := len(entity.name); len(text) >= n && string(text[:n]) == entity.name {
				out, text = append(out, entity.value), text[n:]
				continue next
			}
		}
		return nil, false
	}
}

// plain reports that text has no carriage return and nothing that XML forbids.
func plain(text []byte) bool {
	for _, b := range text {
		if b < ' ' && b != '\n' && b != '\t' {
			return false
		}
	}
	// The last sequence begins U+FFFE and U+FFFF.
	return utf8.Valid(text) && !bytes.Contains(text, []byte("]]>")) && !bytes.Contains(text, []byte("\xef\xbf"))
}
