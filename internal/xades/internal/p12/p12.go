// Package p12 reads every key and certificate of a PKCS #12 file.
//
// go-pkcs12 does the cryptography, but it wants DER, one key and at most two
// safes, and it sets no limit on the work. So this package takes the file apart
// and hands go-pkcs12 one piece at a time, each in a small file of its own.
package p12

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
	"software.sslmate.com/src/go-pkcs12"
)

// maxSize is a hundred times a file with two keys and their chain.
const maxSize = 1 << 20

const exportAgain = "import it into a browser or your system's key store and export it again with the default settings"

// Contents is what a file holds.
type Contents struct {
	Keys         []any
	Certificates []*x509.Certificate
	// Unreadable says why anything was left out. It matters only if the rest
	// is of no use.
	Unreadable error
}

// Read decrypts a file. Its errors say what to do.
func Read(file []byte, password string) (*Contents, error) {
	if len(file) > maxSize {
		return nil, errors.New("not a .p12 file: it is larger than 1 MiB, and a certificate takes a few KiB")
	}
	c, err := parseContainer(file)
	if err != nil {
		// The cause is left out: encoding/asn1's would mean nothing to the reader.
		return nil, errors.New("not a .p12 file, or a damaged one: use the .p12 or .pfx file " +
			"as your certification authority delivered it, not a .cer, .pem, .zip or base64 copy")
	}
	if err := c.checkEffort(); err != nil {
		return nil, err
	}
	if password, err = c.pfx.findPassword(password); err != nil {
		return nil, err
	}
	var contents Contents
	for _, bag := range c.bags {
		contents.note(contents.addBag(bag, password))
	}
	for _, safe := range c.encrypted {
		contents.note(contents.addSafe(safe, password))
	}
	return &contents, nil
}

// note keeps the first reason for leaving something out.
func (c *Contents) note(err error) {
	if err != nil && c.Unreadable == nil {
		c.Unreadable = fmt.Errorf("part of the file cannot be read (%w): check the password and that the key is RSA, or %s",
			err, exportAgain)
	}
}

// findPassword returns the spelling of the password that fits the file's MAC.
func (p pfx) findPassword(given string) (string, error) {
	if p.MAC.Digest.Algorithm.Algorithm == nil {
		return given, nil
	}
	// go-pkcs12 has no call that only checks a MAC. When it finds nothing wrong
	// with the password, either the MAC fits or it could not compute one. Trying
	// it on other content tells which.
	other := p
	other.AuthSafe.Content = nil
	if err := other.decode(given); !errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return "", fmt.Errorf("the file's password cannot be checked (%w): %s", err, exportAgain)
	}
	for _, password := range spellings(given) {
		if !errors.Is(p.decode(password), pkcs12.ErrIncorrectPassword) {
			return password, nil
		}
	}
	return "", errors.New("wrong password for the .p12 file: use the one chosen when the certificate was issued or exported " +
		"(if it is right, the file is damaged)")
}

// decode checks the MAC over the original bytes. It goes through the call that
// does the least afterwards, and decrypts no key.
func (p pfx) decode(password string) error {
	_, err := pkcs12.DecodeTrustStore(marshal(p), password)
	return err
}

// spellings lists the ways in which the same password reaches a file: pasted
// with white space, with ñ as one character or two, or with its UTF-8 taken for
// Latin-1, as OpenSSL did before 1.1.
func spellings(given string) []string {
	trimmed := strings.TrimSpace(given)
	composed := norm.NFC.String(trimmed)
	misread, _ := charmap.ISO8859_1.NewDecoder().String(composed) // every byte is Latin-1
	var distinct []string
	for _, password := range []string{given, trimmed, composed, norm.NFD.String(trimmed), misread} {
		if !slices.Contains(distinct, password) {
			distinct = append(distinct, password)
		}
	}
	return distinct
}
