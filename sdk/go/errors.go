package unavez

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// ErrOutcomeUnknown marks, for [errors.Is], a failed call that the server may
// have carried out. The error's text says how to find out.
var ErrOutcomeUnknown = errors.New("the outcome is unknown")

// Error is an answer other than a success, for [errors.As].
type Error struct {
	Status int
	// Code is one of the Code constants, or empty if the answer came from a proxy.
	Code string
	// Detail says in Spanish what happened and what to do.
	Detail string
	// Errores lists every fault of a body that was refused with CodeValidationError.
	Errores   []Fault
	RequestID string
	// Replayed says that this is the stored refusal of an earlier request with
	// the same idempotency key. Another try needs a new key.
	Replayed bool
	// RetryAfter is the wait that the server asked for, or zero.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("unavez: %d %s", e.Status, e.Code)) + ": " + e.Detail
	for _, fault := range e.Errores {
		text += " [" + strings.TrimPrefix(fault.Campo+": "+fault.Mensaje, ": ") + "]"
	}
	if e.Replayed {
		text += " (replayed from the first request with this idempotency key; another try needs a new key)"
	}
	if e.RequestID != "" {
		text += " (" + e.RequestID + ")"
	}
	return text
}

func newError(response *http.Response, content []byte) *Error {
	var problem Problem
	_ = json.Unmarshal(content, &problem) // a proxy's page is no problem, and its status says enough
	if response.StatusCode < http.StatusBadRequest {
		problem.Detail = "redirects are not followed; give the client the server's final URL"
	}
	return &Error{
		Status: response.StatusCode, Code: problem.Code, Detail: cmp.Or(problem.Detail, http.StatusText(response.StatusCode)),
		Errores: problem.Errores, RequestID: response.Header.Get("X-Request-Id"),
		Replayed: replayed(response.Header), RetryAfter: retryAfter(response.Header.Get("Retry-After")),
	}
}

func replayed(header http.Header) bool { return header.Get("Idempotent-Replayed") == "true" }

// retryAfter reads seconds or a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}
