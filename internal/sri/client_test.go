package sri

import (
	"context"
	"encoding/base64"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/sri/soap"
)

func connect(t *testing.T, server *httptest.Server, path string, timeout time.Duration) *Client {
	t.Helper()
	t.Cleanup(server.Close)
	c, err := NewClient(server.URL+path, timeout)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	return connect(t, httptest.NewServer(handler), "", time.Minute)
}

func replying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var receiving = replying(200, wrap(soap.Reception, "<estado>RECIBIDA</estado>"))

func TestRequestOnTheWire(t *testing.T) {
	t.Parallel()
	want := `<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/"><soap:Body>` +
		`<r:validarComprobante xmlns:r="http://ec.gob.sri.ws.recepcion"><xml>` + base64.StdEncoding.EncodeToString(document) +
		`</xml></r:validarComprobante></soap:Body></soap:Envelope>`
	for _, base := range []string{"/ws", "/ws/"} {
		c := connect(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Method != "POST" || r.URL.Path != "/ws/RecepcionComprobantesOffline" || string(body) != want ||
				r.Header.Get("Content-Type") != "text/xml; charset=utf-8" || r.Header.Get("SOAPAction") != `""` {
				t.Errorf("%s %s %v\n%s", r.Method, r.URL, r.Header, body)
			}
			receiving(w, r)
		})), base, time.Minute)
		if _, err := c.Submit(t.Context(), document); err != nil {
			t.Error(err)
		}
	}
}

func TestNewClientRefusesBadSettings(t *testing.T) {
	t.Parallel()
	for _, base := range []string{"", "127.0.0.1:9090", "ftp://127.0.0.1", "http://", "http://127.0.0.1/ws?wsdl", "http://u:secret@127.0.0.1"} {
		if _, err := NewClient(base, time.Second); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", base, err)
		}
	}
	if _, err := NewClient("http://127.0.0.1", 0); err == nil {
		t.Error("no timeout was accepted")
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	for _, status := range []int{302, 307} {
		var calls atomic.Int32
		_, err := serve(t, func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			http.Redirect(w, r, "/elsewhere", status)
		}).Submit(t.Context(), document)
		if kind := kindOf(t, err); kind != KindRedirect || calls.Load() != 1 {
			t.Errorf("%d: %s after %d calls", status, kind, calls.Load())
		}
	}
}

// net/http repeats some requests that fail on a reused connection.
func TestDroppedCallIsNotResent(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
		receiving(w, r)
	})
	if _, err := c.Submit(t.Context(), document); err != nil {
		t.Fatal(err)
	}
	_, err := c.Submit(t.Context(), document)
	if kind := kindOf(t, err); kind != KindNetwork || calls.Load() != 2 {
		t.Errorf("%s after %d calls", kind, calls.Load())
	}
}

func TestTimeoutCoversTheBody(t *testing.T) {
	t.Parallel()
	c := connect(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replying(200, soap.Open)(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})), "", 50*time.Millisecond)
	if _, err := c.Submit(t.Context(), document); kindOf(t, err) != KindTimeout {
		t.Errorf("got %v", err)
	}
}

func TestCancelledCall(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := serve(t, receiving).Submit(ctx, document); kindOf(t, err) != KindCanceled {
		t.Errorf("got %v", err)
	}
}

func TestUntrustedCertificate(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(receiving)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	if _, err := connect(t, server, "", time.Minute).Submit(t.Context(), document); kindOf(t, err) != KindTLS {
		t.Errorf("got %v", err)
	}
}

func TestConnectionsAreKept(t *testing.T) {
	t.Parallel()
	const calls = 200
	var opened atomic.Int32
	var together sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		together.Done()
		together.Wait()
		receiving(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	c := connect(t, server, "", time.Minute)
	for range 2 {
		together.Add(calls)
		var round sync.WaitGroup
		for range calls {
			round.Go(func() {
				if _, err := c.Submit(t.Context(), document); err != nil {
					t.Error(err)
				}
			})
		}
		round.Wait()
	}
	// On a busy machine net/http gives up on the odd connection.
	if opened.Load() > calls*3/2 {
		t.Errorf("%d connections for two rounds of %d calls", opened.Load(), calls)
	}
}
