package sri

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
)

// The kinds of Error. They are stable, so they serve as metric labels.
const (
	KindTimeout   = "timeout"   // no whole reply in time
	KindCanceled  = "canceled"  // the caller gave up
	KindNetwork   = "network"   // no connection, or a broken one
	KindTLS       = "tls"       // the server's certificate is not trusted
	KindRedirect  = "redirect"  // HTTP 3xx
	KindFault     = "fault"     // soap:Fault
	KindHTTP      = "http"      // any other status but 200
	KindMalformed = "malformed" // HTML, or an empty, oversized or unrecognisable body
	KindMismatch  = "mismatch"  // a reply about another clave
	KindQuery     = "query"     // the SRI refused the query itself (code 80)
)

// Error is a call whose outcome is unknown: the SRI may or may not have acted
// on it. Every error of a Client's calls is an *Error.
type Error struct {
	Kind string
	// Text is a Spanish sentence fit for a comprobante's public history. It
	// quotes nothing of the request or the reply.
	Text  string
	cause error
}

// Error returns Text.
func (e *Error) Error() string { return e.Text }

// Unwrap returns the technical cause, if any. It may quote the SRI's reply.
func (e *Error) Unwrap() error { return e.cause }

func transportError(err error) *Error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{KindTLS, "No se pudo verificar el certificado TLS del SRI.", err}
	}
	if errors.Is(err, context.Canceled) {
		return &Error{KindCanceled, "La llamada al SRI se interrumpió antes de recibir respuesta.", err}
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return &Error{KindTimeout, "El SRI no respondió a tiempo.", err}
	}
	return &Error{KindNetwork, "La conexión con el SRI falló o se cortó.", err}
}

func malformed(cause error) *Error {
	return &Error{KindMalformed, "El SRI dio una respuesta que no se pudo interpretar.", cause}
}

func mismatch() *Error {
	return &Error{Kind: KindMismatch, Text: "El SRI respondió sobre otra clave de acceso."}
}

func queryRefused() *Error {
	return &Error{Kind: KindQuery, Text: "El SRI rechazó la consulta de la clave de acceso (código 80)."}
}
