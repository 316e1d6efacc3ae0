package store

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"
)

// Documents are kept for seven years, so they are stored small. Most of a signed
// document is its unsigned text and the certificate, both stored already: the
// envelope is the rest, with a byte that XML never holds in the place of each.
var (
	documentMark = []byte{0}
	keyInfoMark  = []byte{1}
)

var errMissingVersion = errors.New("the store lacks a version of the comprobante; run `unavez verify`")

// Neither constructor can fail with these options.
var (
	compressor, _ = zstd.NewWriter(nil,
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(64<<10), zstd.WithEncoderConcurrency(2))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(16<<20))
)

func compress(data []byte) []byte { return compressor.EncodeAll(data, make([]byte, 0, len(data)/2)) }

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
	if v.Document, err = decompressor.DecodeAll(p.document, nil); err != nil {
		return v, fmt.Errorf("version %d is damaged: %w", p.number, err)
	}
	if p.envelope == nil {
		return v, nil
	}
	envelope, err := decompressor.DecodeAll(p.envelope, nil)
	if err != nil {
		return v, fmt.Errorf("the signature of version %d is damaged: %w", p.number, err)
	}
	v.Signed = bytes.Replace(bytes.Replace(envelope, keyInfoMark, p.keyInfo, 1), documentMark, beforeSignature(v.Document), 1)
	return v, nil
}
