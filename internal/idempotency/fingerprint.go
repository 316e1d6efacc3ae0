package idempotency

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/jsontree"
)

// fingerprintVersion leads every fingerprint. Stored keys outlive upgrades, so
// the encoding below may change only together with it.
const fingerprintVersion = 1

// Fingerprint identifies a request by its route and the content of its JSON.
// Member order, white space, escapes and the spelling of a number do not change
// it; anything else does.
func Fingerprint(route string, body jsontree.Value) []byte {
	digest := sha256.New()
	digest.Write(appendValue(digest, appendText(make([]byte, 0, 1024), route), &body))
	return digest.Sum([]byte{fingerprintVersion})
}

// appendValue tags and measures every part, so that no two values share an encoding.
// It moves what has gathered in out to the digest now and then.
func appendValue(digest hash.Hash, out []byte, value *jsontree.Value) []byte {
	if len(out) > 512 {
		digest.Write(out)
		out = out[:0]
	}
	switch value.Kind {
	case jsontree.Null:
		return append(out, 'z')
	case jsontree.Bool:
		return append(out, value.Text[0])
	case jsontree.String:
		return appendText(append(out, 's'), value.Text)
	case jsontree.Number:
		number, _ := jsontree.ParseDecimal(value.Text) // checked when the body was parsed
		sign := byte('+')
		if number.Negative {
			sign = '-'
		}
		return binary.AppendVarint(appendText(append(out, sign), number.Digits), int64(number.Exponent))
	case jsontree.Array:
		out = append(out, '[')
		for i := range value.Items {
			out = appendValue(digest, out, &value.Items[i])
		}
		return append(out, ']')
	}
	members := make([]*jsontree.Value, 0, 16)
	for i := range value.Items {
		members = append(members, &value.Items[i])
	}
	slices.SortFunc(members, func(a, b *jsontree.Value) int { return strings.Compare(a.Name, b.Name) })
	out = binary.AppendUvarint(append(out, '{'), uint64(len(members)))
	for _, member := range members {
		out = appendValue(digest, appendText(out, member.Name), member)
	}
	return out
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}
