package p12

import (
	"encoding/asn1"
	"errors"
)

const (
	maxDepth = 32

	constructedBit     = 0x20
	tagNumberBits      = 0x1f
	longLengthBit      = 0x80
	chunkedOctetString = asn1.TagOctetString | constructedBit
	indefinite         = -1
)

var errTruncated = errors.New("a value is cut short")

// unmarshalBER is asn1.Unmarshal for BER, which NSS and Bouncy Castle write.
// Like OpenSSL, it ignores whatever follows the value.
func unmarshalBER(ber []byte, out any) error {
	value, _, err := readBER(ber, maxDepth)
	if err != nil {
		return err
	}
	der, err := asn1.Marshal(value)
	if err != nil {
		return err
	}
	_, err = asn1.Unmarshal(der, out)
	return err
}

// readBER reads one value, making lengths definite and joining the chunks of
// octet strings. What octet strings hold is left alone, since a MAC covers it.
func readBER(ber []byte, depth int) (value asn1.RawValue, rest []byte, err error) {
	if depth == 0 {
		return value, nil, errors.New("values are nested too deeply")
	}
	identifier, length, rest, err := readHeader(ber)
	if err != nil {
		return value, nil, err
	}
	value = asn1.RawValue{Class: int(identifier >> 6), Tag: int(identifier & tagNumberBits)}
	if identifier&constructedBit == 0 {
		if length == indefinite {
			return value, nil, errors.New("a primitive value has no length")
		}
		value.Bytes = rest[:length]
		return value, rest[length:], nil
	}

	value.IsCompound = identifier != chunkedOctetString
	if length == indefinite {
		value.Bytes, rest, err = readChildren(rest, true, value.IsCompound, depth-1)
		return value, rest, err
	}
	value.Bytes, _, err = readChildren(rest[:length], false, value.IsCompound, depth-1)
	return value, rest[length:], err
}

// readChildren reads values up to the end-of-contents mark, or else up to the
// end of ber, and joins them with or without their headers.
func readChildren(ber []byte, untilMark, withHeaders bool, depth int) (content, rest []byte, err error) {
	for untilMark || len(ber) > 0 {
		if untilMark && len(ber) >= 2 && ber[0] == 0 && ber[1] == 0 {
			return content, ber[2:], nil
		}
		var child asn1.RawValue
		if child, ber, err = readBER(ber, depth); err != nil {
			return nil, nil, err
		}
		encoded := child.Bytes
		if withHeaders {
			if encoded, err = asn1.Marshal(child); err != nil {
				return nil, nil, err
			}
		}
		content = append(content, encoded...)
	}
	return content, nil, nil
}

// readHeader returns a length that is indefinite or fits in rest.
func readHeader(ber []byte) (identifier byte, length int, rest []byte, err error) {
	if len(ber) < 2 {
		return 0, 0, nil, errTruncated
	}
	identifier, length, rest = ber[0], int(ber[1]), ber[2:]
	switch {
	case identifier&tagNumberBits == tagNumberBits:
		return 0, 0, nil, errors.New("a tag is not one of PKCS #12")
	case length == longLengthBit:
		return identifier, indefinite, rest, nil
	case length > longLengthBit:
		octets := length - longLengthBit
		for length = 0; octets > 0; octets-- {
			if len(rest) == 0 || length > len(rest) {
				return 0, 0, nil, errTruncated
			}
			length, rest = length<<8|int(rest[0]), rest[1:]
		}
	}
	if length > len(rest) {
		return 0, 0, nil, errTruncated
	}
	return identifier, length, rest, nil
}
