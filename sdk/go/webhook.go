package unavez

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// webhookTolerance bounds how long a captured delivery can be played again.
const webhookTolerance = 5 * time.Minute

// ErrWebhook marks, for [errors.Is], a delivery that is not authentic or is too old.
var ErrWebhook = errors.New("unavez: webhook refused")

// Notificacion is an event that a webhook received. The same one may arrive more than once.
type Notificacion struct {
	// ID is the same in every attempt at a delivery.
	ID        string
	Type      TipoEvento
	Timestamp time.Time
	// One of these is set, as Type says; neither for a kind of event newer than this package.
	Comprobante *Comprobante
	Certificado *CertificadoPorVencer
}

// VerificarWebhook checks a delivery's Standard Webhooks signature and age, and
// returns its event. body must be the bytes as they were received.
func VerificarWebhook(secret string, header http.Header, body []byte) (*Notificacion, error) {
	id := header.Get("Webhook-Id")
	seconds, err := strconv.ParseInt(header.Get("Webhook-Timestamp"), 10, 64)
	if err != nil || id == "" {
		return nil, fmt.Errorf("%w: webhook-id or webhook-timestamp is missing or malformed", ErrWebhook)
	}
	sent := time.Unix(seconds, 0)
	genuine, err := FirmarWebhook(secret, id, sent, body)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(strings.Fields(header.Get("Webhook-Signature")), func(signature string) bool {
		return hmac.Equal([]byte(signature), []byte(genuine.Get("Webhook-Signature")))
	}) {
		return nil, fmt.Errorf("%w: no signature matches; check the secret, and pass the body as it was received", ErrWebhook)
	}
	if time.Since(sent).Abs() > webhookTolerance {
		return nil, fmt.Errorf("%w: its timestamp is more than 5 minutes from this clock", ErrWebhook)
	}
	return readNotificacion(id, body)
}

func readNotificacion(id string, body []byte) (*Notificacion, error) {
	var event struct {
		Type      TipoEvento
		Timestamp time.Time
		Data      json.RawMessage
	}
	err := json.Unmarshal(body, &event)
	n := &Notificacion{ID: id, Type: event.Type, Timestamp: event.Timestamp}
	switch {
	case err != nil:
	case strings.HasPrefix(string(n.Type), "comprobante."):
		err = json.Unmarshal(event.Data, &n.Comprobante)
	case n.Type == TipoEventoCertificadoPorVencer:
		err = json.Unmarshal(event.Data, &n.Certificado)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the body is not an event: %w", ErrWebhook, err)
	}
	return n, nil
}

// FirmarWebhook returns the headers that the server would send with body, for testing your receiver.
func FirmarWebhook(secret, id string, sent time.Time, body []byte) (http.Header, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	// Anyone could sign with an empty key, which is what an unset variable gives.
	if err != nil || len(key) == 0 {
		return nil, errors.New("unavez: the webhook's secret is missing or malformed; it looks like whsec_…")
	}
	timestamp := strconv.FormatInt(sent.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return http.Header{
		"Webhook-Id": {id}, "Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}, nil
}
