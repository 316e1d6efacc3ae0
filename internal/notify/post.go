package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/unavez/unavez/internal/store"
)

const (
	connectTimeout = 5 * time.Second
	// postTimeout covers a whole attempt, the reading of the answer too.
	postTimeout = 15 * time.Second
	// maxAnswer is how much of an answer's headers, and of its body, is read.
	maxAnswer = 64 << 10
	// longestRetryAfter bounds how far a receiver can put off the next attempt.
	longestRetryAfter = time.Hour
)

// newClient returns a client that uses no proxy and follows no redirect: either
// would take a request past the guard or to where nobody asked.
func newClient(g *guard) *http.Client {
	return &http.Client{
		Timeout:       postTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: connectTimeout, Control: g.control}).DialContext,
			TLSHandshakeTimeout: connectTimeout, MaxResponseHeaderBytes: maxAnswer, DisableCompression: true,
			MaxIdleConns: 256, MaxIdleConnsPerHost: webhookConcurrency, IdleConnTimeout: 30 * time.Second,
		},
	}
}

// post makes one attempt at a webhook's delivery.
func (s *Service) post(ctx context.Context, d *store.Delivery) (result, error) {
	w, err := store.WebhookByID(s.db.Read(ctx), d.WebhookID)
	if err != nil {
		return result{}, err
	}
	if w.DeletedAt != 0 {
		return result{estado: store.DeliveryCancelled, detail: "No se envió porque el webhook fue eliminado."}, nil
	}
	request, err := s.signedRequest(ctx, w, d)
	if err != nil {
		return result{}, err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return unanswered(err), nil
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // only so that the connection can be used again
	return answered(response), nil
}

func (s *Service) signedRequest(ctx context.Context, w *store.Webhook, d *store.Delivery) (*http.Request, error) {
	e, err := s.unseal(w)
	if err != nil {
		return nil, err
	}
	now := s.db.Now().Time()
	signatures := make([]string, len(e.Secrets))
	for i, secret := range e.Secrets {
		signer, err := standardwebhooks.NewWebhook(secret.Text)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(d.PublicID, now, d.Payload); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(d.Payload))
	if err != nil {
		return nil, errors.New("the webhook's URL is not valid") // the cause would quote it
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "unavez")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.PublicID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	// Never sent: it lets net/http dial again when an idle connection turns out to be closed.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}

func answered(response *http.Response) result {
	r := result{estado: store.DeliveryPending, code: response.StatusCode, detail: "El receptor respondió con un error."}
	switch {
	case r.code/100 == 2:
		r.estado, r.detail = store.DeliveryDone, "El receptor la aceptó."
	case r.code/100 == 3:
		r.detail = "El receptor respondió con una redirección, y no se siguen. Cree el webhook con la dirección definitiva."
	case r.code == http.StatusGone:
		r.estado, r.detail = store.DeliveryFailed, "El receptor indicó que la dirección ya no existe. Elimine el webhook."
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		r.wait = min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	return r
}

// unanswered words a failure afresh, as the error quotes the URL and the server's own network.
func unanswered(err error) result {
	r := result{estado: store.DeliveryPending, unreachable: true}
	var timeout net.Error
	switch {
	case errors.Is(err, errForbidden):
		r.detail, r.cause = forbiddenDetail, "the address is not public and --webhook-allow does not cover it"
	case errors.As(err, new(*net.DNSError)):
		r.detail, r.cause = "No se pudo resolver el nombre del receptor.", "the name does not resolve"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		r.detail, r.cause = "El certificado TLS del receptor venció, es de otro nombre o no es de una autoridad de confianza.", "untrusted TLS certificate"
	case errors.As(err, &timeout) && timeout.Timeout():
		r.detail, r.cause = "El receptor no respondió a tiempo.", "timeout"
	default:
		r.detail, r.cause = "No se pudo conectar con el receptor, o cortó la conexión sin responder.", "no connection or no answer"
	}
	return r
}
