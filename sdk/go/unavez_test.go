package unavez

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

const secret = "whsec_ZXhhbXBsZSBzZWNyZXQ="

func TestDefaults(t *testing.T) {
	t.Setenv("UNAVEZ_URL", "")
	client, err := New("uv_test_secret")
	if err != nil {
		t.Fatal(err)
	}
	got := client.transport
	if got.url != "http://127.0.0.1:8080" || got.timeout != 30*time.Second ||
		!slices.Equal(got.waits, []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}) {
		t.Errorf("the defaults are %+v", got)
	}
	if shown := fmt.Sprintf("%+v %#v", client, got); strings.Contains(shown, "uv_test_secret") {
		t.Errorf("the key shows in %s", shown)
	}
}

func TestBadSettings(t *testing.T) {
	t.Setenv("UNAVEZ_API_KEY", "")
	for _, settings := range [][2]string{{"", "http://localhost"}, {"a b", "http://localhost"}, {"key", "localhost:8080"}, {"key", ""}} {
		if _, err := New(settings[0], WithURL(settings[1])); err == nil {
			t.Errorf("%q was accepted", settings)
		}
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestOnlyWhatWasSentHasAnUnknownOutcome(t *testing.T) {
	sent := 0
	client, _ := New("key", WithHTTPClient(&http.Client{Transport: roundTripper(func(*http.Request) (*http.Response, error) {
		sent++
		return nil, errors.New("broken")
	})}))
	for _, body := range []any{nil, `{"a":1}`, []byte(`{}`), M(nil), M{"descuento": math.NaN()}} {
		if _, err := client.Facturas.Crear(t.Context(), body); err == nil || sent > 0 {
			t.Errorf("%#v was sent", body)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := client.Facturas.Crear(cancelled, M{}); !errors.Is(err, context.Canceled) || errors.Is(err, ErrOutcomeUnknown) || sent > 0 {
		t.Errorf("a call cancelled beforehand gave %v", err)
	}
	if _, err := client.Facturas.Crear(t.Context(), M{}); !errors.Is(err, ErrOutcomeUnknown) || sent != 1 {
		t.Errorf("sent %d times: %v", sent, err)
	}
}

func TestWebhookRefusals(t *testing.T) {
	body := []byte(`{"type":"certificado.por_vencer","data":{"ruc":"1"}}`)
	sign := func(secret string, age time.Duration) http.Header {
		header, err := FirmarWebhook(secret, "ent_1", time.Now().Add(-age), body)
		if err != nil {
			t.Fatal(err)
		}
		return header
	}
	if event, err := VerificarWebhook(secret, sign(secret, 4*time.Minute), body); err != nil || event.Certificado.RUC != "1" || event.Comprobante != nil {
		t.Errorf("got %+v, %v", event, err)
	}
	for name, header := range map[string]http.Header{
		"old": sign(secret, 6*time.Minute), "future": sign(secret, -6*time.Minute), "other secret": sign("whsec_b3RoZXI=", 0), "unsigned": {},
	} {
		if _, err := VerificarWebhook(secret, header, body); !errors.Is(err, ErrWebhook) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, empty := range []string{"", "whsec_"} {
		if _, err := FirmarWebhook(empty, "ent_1", time.Now(), body); err == nil {
			t.Errorf("the secret %q was accepted", empty)
		}
	}
}

func FuzzVerificarWebhook(f *testing.F) {
	f.Add("ent_1", "1798900000", "v1,AAAA v2,", []byte(`{}`))
	f.Fuzz(func(t *testing.T, id, timestamp, signature string, body []byte) {
		header := http.Header{"Webhook-Id": {id}, "Webhook-Timestamp": {timestamp}, "Webhook-Signature": {signature}}
		if _, err := VerificarWebhook(secret, header, body); !errors.Is(err, ErrWebhook) {
			t.Errorf("a forgery gave %v", err)
		}
	})
}
