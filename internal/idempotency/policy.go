// Package idempotency decides what a repeated request gets. It is pure: the
// issuing transaction reads the key's record, asks here, and writes.
package idempotency

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Policy is one dialect's rules for idempotency keys.
type Policy struct {
	// StoresAnswer repeats the first answer, a refusal too, byte for byte.
	// Otherwise a replay shows the comprobante as it is now, and a refusal leaves the key free.
	StoresAnswer bool
	// Waits holds the first answer until the SRI has decided.
	Waits bool

	perAPIKey bool
	quotable  bool
	format    *regexp.Regexp
	rule      string
}

// The two published contracts.
var (
	Emitoo = &Policy{
		StoresAnswer: true, perAPIKey: true, quotable: true,
		format: regexp.MustCompile(`^.{1,255}$`),
		rule:   "debe tener de 1 a 255 caracteres",
	}
	Golem = &Policy{
		Waits:  true,
		format: regexp.MustCompile(`^[A-Za-z0-9_.:-]{8,100}$`),
		rule:   "debe tener de 8 a 100 caracteres: letras sin tilde, números, «-», «_», «.» o «:»",
	}
)

var unquote = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// Key returns the key that a request's Idempotency-Key headers name, or "" when
// there is no such header. Its errors are in Spanish, for the client to read.
func (p *Policy) Key(headers []string) (string, error) {
	var key string
	for i, value := range headers {
		if !utf8.ValidString(value) {
			// fetch and Python send "ñ" in a header as Latin-1, curl as UTF-8: it is one key.
			value, _ = charmap.ISO8859_1.NewDecoder().String(value)
		}
		if p.quotable && len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
			value = unquote.Replace(value[1 : len(value)-1])
		}
		if !p.format.MatchString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return "", errors.New("la cabecera Idempotency-Key " + p.rule)
		}
		if i > 0 && value != key {
			return "", errors.New("hay dos cabeceras Idempotency-Key distintas; envíe una sola")
		}
		key = value
	}
	return key, nil
}

// Scope tells apart keys of the same name within a company and environment.
// API keys are numbered from 1, so the dialects' keys never meet.
func (p *Policy) Scope(apiKeyID int64) int64 {
	if p.perAPIKey {
		return apiKeyID
	}
	return 0
}

// Use is what is known of the latest use of a key.
type Use struct {
	Fingerprint []byte
	ExpiresAt   time.Time
	// OpenUntil is when the first request stops waiting for the SRI.
	OpenUntil time.Time
	// Final says that the comprobante has reached a final state.
	Final bool
}

// Verdict is what to do with a request whose key has been used.
type Verdict int

// The verdicts.
const (
	// Expired makes the request a new operation.
	Expired Verdict = iota
	// Conflict refuses a different request under a live key.
	Conflict
	// StillOpen asks the client to come back when the first request has been answered.
	StillOpen
	// Replay answers from the first request's result.
	Replay
)

// Judge compares a request with the latest use of its key. "Still open" is
// derived rather than stored, so a crash leaves no lock to recover.
func (p *Policy) Judge(use Use, fingerprint []byte, now time.Time) Verdict {
	switch {
	case !now.Before(use.ExpiresAt):
		return Expired
	case !bytes.Equal(use.Fingerprint, fingerprint):
		return Conflict
	case p.Waits && !use.Final && now.Before(use.OpenUntil):
		return StillOpen
	}
	return Replay
}
