package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestTheDictionaryNeverChanges(t *testing.T) {
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(boilerplate))); got != "c85f7e71dd492c2634bf189b1ab3f01eff2c5e5ee8c1294baaa0d6c4b274bed4" {
		t.Errorf("stored documents can no longer be read: the dictionary's hash is %s", got)
	}
}

func FuzzPacking(f *testing.F) {
	f.Add([]byte("<factura><a>ñ</a></factura>"), []byte("<certificate>"), uint(3))
	f.Add(bytes.Repeat([]byte("<detalle>"), 30_000), []byte("<detalle>"), uint(70))
	f.Fuzz(func(t *testing.T, document, keyInfo []byte, damaged uint) {
		if bytes.ContainsAny(document, "\x00\x01") || bytes.ContainsAny(keyInfo, "\x00\x01") {
			return // XML has neither
		}
		head := beforeSignature(document)
		signed := fmt.Appendf(nil, "<?xml?>%s<Signature>%s</Signature>%s", head, keyInfo, document[len(head):])
		packed := packedVersion{document: compress(document), envelope: packEnvelope(&Version{Document: document, Signed: signed}, keyInfo), keyInfo: keyInfo}
		if got, err := packed.unpack(); err != nil || !bytes.Equal(got.Document, document) || !bytes.Equal(got.Signed, signed) {
			t.Fatalf("got %q, %v", got.Signed, err)
		}
		packed.document[damaged%uint(len(packed.document))] ^= 0x10
		if got, err := packed.unpack(); err == nil && !bytes.Equal(got.Document, document) {
			t.Errorf("damage went unseen: %q", got.Document)
		}
	})
}
