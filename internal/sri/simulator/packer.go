package simulator

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/s2"
)

// packer compresses each document against its issuer's first. They share the
// certificate and nearly all the markup, so little but the signature is left.
type packer struct {
	dictionaries sync.Map // RUC to *s2.Dict
}

type packed struct {
	dictionary *s2.Dict
	data       []byte
}

func (p *packer) pack(ruc string, signed []byte) packed {
	found, ok := p.dictionaries.Load(ruc)
	if !ok {
		// MakeDict wants 16 bytes, and a clave alone is longer.
		found, _ = p.dictionaries.LoadOrStore(ruc, s2.MakeDict(bytes.Clone(signed), nil))
	}
	dictionary := found.(*s2.Dict)
	return packed{dictionary, bytes.Clone(dictionary.Encode(nil, signed))}
}

func (p packed) unpack() []byte {
	signed, err := p.dictionary.Decode(nil, p.data)
	if err != nil {
		panic("simulator: cannot read what it compressed: " + err.Error())
	}
	return signed
}
