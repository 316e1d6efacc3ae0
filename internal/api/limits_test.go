package api_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/wire"
)

func withLines(n int, descripcion string) string {
	line := fmt.Sprintf(`{"descripcion":%q,"cantidad":1,"precio_unitario":1,"tarifa_iva":15},`, descripcion)
	return strings.Replace(factura, `"detalles":[`, `"detalles":[`+strings.Repeat(line, n-1), 1)
}

func TestPastALimitTheAnswerNamesItAndNoNumberIsUsed(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		for _, test := range []struct {
			body string
			kind *wire.Kind
			says string
		}{
			{factura + strings.Repeat(" ", 1<<20), wire.TooLarge, "1 MiB"},
			{factura + strings.Repeat(" ", 10<<20), wire.TooLarge, "1 MiB"},
			{strings.Repeat("[", 100_000), wire.InvalidJSON, "32 niveles"},
			{strings.Replace(factura, "75.0", "1e999999999", 1), wire.InvalidJSON, "exponente"},
			{strings.Replace(factura, "75.0", strings.Repeat("7", 33), 1), wire.InvalidJSON, "32 dígitos"},
			{strings.Replace(factura, "75.0", `"1e999999999"`, 1), wire.Validation, "precio_unitario"},
			{servertest.With(factura, `"razon_social":"Otra"`), wire.InvalidJSON, "repetido"},
			{"", wire.InvalidJSON, "vacío"},
			{"[]", wire.Validation, "objeto"},
			{"null", wire.Validation, "errores"},
			{withLines(2, strings.Repeat("x", 301)), wire.Validation, "300"},
			{withLines(600, strings.Repeat("x", 300)), wire.Validation, "320"},
			{servertest.With(factura, `"reemplaza_a":"a\u0000b"`), wire.Validation, "reemplaza_a"},
		} {
			response := r.Post(r.facturas(), test.body)
			if r.refused(t, response, test.kind); !strings.Contains(response.Body, test.says) {
				t.Errorf("%.40s: %.300s does not say %q", test.body, response.Body, test.says)
			}
		}
		r.WantTally(servertest.Times(0))
		r.created(t, r.send(withLines(500, "Arroz")))
		r.WantTally(servertest.Times(1))
	})
}

func TestTheRateLimitIsPerKeyAndClaimsNothing(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		r, sales := rig{e, wire.Emitoo}, 0
		send := func() *servertest.Response { return e.Post(r.facturas(), factura, header, fmt.Sprint(sales)) }
		response := send()
		for ; response.Status == http.StatusAccepted && sales < 100; response = send() {
			sales++
		}
		if response.Refused(429, "rate_limited"); response.Header.Get("Retry-After") != "1" {
			t.Errorf("got %v", response.Header)
		}
		e.NewClient(servertest.RUC, comprobante.Pruebas).Get("/v1/cuenta").Want(http.StatusOK)
		servertest.Eventually(t, "the limit lifts", func() bool { response = send(); return response.Status != 429 })
		r.created(t, response)
		e.WantTally(servertest.Tally{Comprobantes: sales + 1, Numbers: sales + 1, Submissions: sales + 1})
	}, func(config *server.Config) { config.RateLimit = 1 })
}

func TestOverloadIsTurnedAwayRatherThanQueued(t *testing.T) {
	t.Parallel()
	e := servertest.Start(t, database.Options{Dir: t.TempDir()})
	// A transaction that does not end stands in for a disk that cannot keep up.
	blocked, release := make(chan struct{}), make(chan struct{})
	go func() {
		_ = e.Server.DB.Write(t.Context(), func(*database.Tx) error {
			close(blocked)
			<-release
			return nil
		})
	}()
	<-blocked
	const sent, fit = 6, 4
	large := factura + strings.Repeat(" ", 1_000_000)
	answers := make(chan *servertest.Response)
	for range sent {
		go func() { answers <- e.Post("/api/v1/facturas", large) }()
	}
	for range sent - fit {
		response := <-answers
		if response.Refused(503, "unavailable"); response.Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
	}
	close(release)
	for range fit {
		(<-answers).Want(http.StatusAccepted)
	}
	e.WantTally(servertest.Tally{Comprobantes: fit, Numbers: fit, Submissions: fit})
}

func TestAConnectionWithAnUnreadBodyIsClosed(t *testing.T) {
	t.Parallel()
	e := servertest.Start(t, database.Options{Dir: t.TempDir()})
	conn, err := net.Dial("tcp", strings.TrimPrefix(e.Server.URL, "http://"))
	servertest.Must(t, err)
	defer conn.Close()
	const size = 16<<20 + 5000
	go fmt.Fprintf(conn, "POST /api/v1/facturas HTTP/1.1\r\nHost: a\r\nX-API-Key: %s\r\nContent-Length: %d\r\n\r\n%s", e.Secret, size, strings.Repeat(" ", size))
	answer, _ := io.ReadAll(conn) // it may end in a reset
	if !strings.HasPrefix(string(answer), "HTTP/1.1 413") || strings.Contains(e.Log.String(), "panic") {
		t.Errorf("got %s\n%s", answer, e.Log)
	}
}

func TestSlowClientsDelayNobodyAndAreCutOff(t *testing.T) {
	t.Parallel()
	e := servertest.Start(t, database.Options{Dir: t.TempDir()})
	var slow []net.Conn
	for i := range 40 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(e.URL, "http://"))
		servertest.Must(t, err)
		defer conn.Close()
		fmt.Fprintf(conn, "POST /api/v1/facturas HTTP/1.1\r\nHost: x\r\nX-API-Key: %s\r\n%s: %s\r\n", e.Secret, header, sale)
		if i%2 == 0 {
			fmt.Fprint(conn, "Content-Length: 1000000\r\n\r\n{")
		}
		slow = append(slow, conn)
	}
	e.Post("/api/v1/facturas", factura, header, sale).Want(http.StatusAccepted)
	for _, conn := range slow {
		servertest.Must(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
		if _, err := io.ReadAll(conn); err != nil {
			t.Fatalf("the server kept a slow connection: %v", err)
		}
	}
	e.WantTally(servertest.Tally{Comprobantes: 1, Numbers: 1, Submissions: 1})
}
