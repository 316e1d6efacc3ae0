package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/s2"
)

// Documents are kept for seven years, so they are stored small. Most of a signed
// document is its unsigned text and the certificate, both stored already: the
// envelope is the rest, with a byte that XML never holds in the place of each.
var (
	documentMark = []byte{0}
	keyInfoMark  = []byte{1}
)

var errMissingVersion = errors.New("the store lacks a version of the comprobante; run `unavez verify`")

var dictionary = s2.MakeDictManual([]byte(boilerplate), 0)

// largestText is well above the SRI's limit, and bounds what a damaged value can ask for.
const largestText = 1 << 20

// compress appends a checksum, so that a document damaged on disk is never signed.
func compress(text []byte) []byte {
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	*scratch = dictionary.Encode((*scratch)[:cap(*scratch)], text)
	return binary.BigEndian.AppendUint32(append(make([]byte, 0, len(*scratch)+crc32.Size), *scratch...), crc32.ChecksumIEEE(text))
}

// scratches are for the encoder, which wants as much room as the text has.
var scratches = sync.Pool{New: func() any { return new([]byte) }}

func decompress(packed []byte) ([]byte, error) {
	end := max(0, len(packed)-crc32.Size)
	if size, err := s2.DecodedLen(packed[:end]); err != nil || size > largestText {
		return nil, s2.ErrCorrupt
	}
	text, err := dictionary.Decode(nil, packed[:end])
	if err == nil && crc32.ChecksumIEEE(text) != binary.BigEndian.Uint32(packed[end:]) {
		return nil, s2.ErrCRC
	}
	return text, err
}

// beforeSignature is the part of a document that a signature follows.
func beforeSignature(document []byte) []byte {
	return document[:max(0, bytes.LastIndexByte(document, '<'))]
}

func packEnvelope(v *Version, keyInfo []byte) []byte {
	envelope := bytes.Replace(v.Signed, beforeSignature(v.Document), documentMark, 1)
	return compress(bytes.Replace(envelope, keyInfo, keyInfoMark, 1))
}

func (p packedVersion) unpack() (Version, error) {
	v := Version{Number: p.number, SignedAt: p.signedAt}
	var err error
	if v.Document, err = decompress(p.document); err != nil {
		return v, fmt.Errorf("version %d is damaged: %w", p.number, err)
	}
	if p.envelope == nil {
		return v, nil
	}
	envelope, err := decompress(p.envelope)
	if err != nil {
		return v, fmt.Errorf("the signature of version %d is damaged: %w", p.number, err)
	}
	v.Signed = bytes.Replace(bytes.Replace(envelope, keyInfoMark, p.keyInfo, 1), documentMark, beforeSignature(v.Document), 1)
	return v, nil
}
