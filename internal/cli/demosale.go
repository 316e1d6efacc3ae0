package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const demoFactura = `{"tipo_identificacion": "04", "identificacion": "0991234567001", "razon_social": "ACME S.A.",
       "detalles": [{"codigo_principal": "LIC-1", "descripcion": "Licencia",
                     "cantidad": 1, "precio_unitario": 75.0, "tarifa_iva": 15}]}`

// demoSale plays a shop whose connection fails at the worst moment. It learns
// all that it prints from the API and the simulator.
type demoSale struct {
	serverURL, secret string
	order             int
	// credits is the balance before the sale.
	credits int64
	sri     *simulator.Simulator
}

func (s *demoSale) key() string { return fmt.Sprint("order-", s.order) }

func (s *demoSale) perform(ctx context.Context, terminal *console) error {
	terminal.print("1. POST /api/v1/facturas with Idempotency-Key: %s", s.key())
	if err := s.postAndLoseTheAnswer(ctx); err != nil {
		return err
	}
	terminal.print("   The connection dropped before the answer. Was the sale invoiced? The shop cannot know.")

	var factura wire.Comprobante
	response, err := s.call(ctx, http.MethodPost, s.serverURL+"/api/v1/facturas", demoFactura, &factura)
	if err != nil {
		return err
	}
	terminal.print("2. The shop retries with the same key\n   %s, Idempotent-Replayed: %s, factura %s",
		response.Status, response.Header.Get("Idempotent-Replayed"), factura.Numero)

	found, err := s.awaitFinal(ctx)
	if err != nil {
		return err
	}
	factura = found[0]
	terminal.print("3. Signed and sent to the simulated SRI\n   %s, total %s, clave de acceso %s", factura.Estado, factura.Totales.ImporteTotal, factura.ClaveAcceso)

	var cuenta wire.Cuenta
	if _, err := s.call(ctx, http.MethodGet, s.serverURL+"/api/v1/cuenta", "", &cuenta); err != nil {
		return err
	}
	charges := s.credits - *cuenta.Creditos
	submissions := len(slices.DeleteFunc(s.sri.Submissions(), func(clave string) bool { return clave != factura.ClaveAcceso }))
	terminal.print("4. 2 requests: %d comprobante, %d credit used, %d submission to the SRI", len(found), charges, submissions)
	if len(found) != 1 || charges != 1 || factura.Estado != store.Autorizado {
		return errors.New("the demo did not end in one authorised comprobante")
	}
	return nil
}

// postAndLoseTheAnswer sends the factura through a proxy that hangs up as the answer arrives.
func (s *demoSale) postAndLoseTheAnswer(ctx context.Context) error {
	target, err := url.Parse(s.serverURL)
	if err != nil {
		return err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(answer *http.Response) error {
		_ = answer.Body.Close()
		panic(http.ErrAbortHandler)
	}
	proxyURL, stop, err := serveInBackground("127.0.0.1:0", proxy)
	if err != nil {
		return err
	}
	if _, err := s.call(ctx, http.MethodPost, proxyURL+"/api/v1/facturas", demoFactura, new(wire.Comprobante)); err == nil {
		return errors.Join(errors.New("the connection did not drop"), stop())
	}
	return stop()
}

func (s *demoSale) awaitFinal(ctx context.Context) ([]wire.Comprobante, error) {
	for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(20 * time.Millisecond) {
		var page wire.Pagina
		if _, err := s.call(ctx, http.MethodGet, s.serverURL+"/api/v1/comprobantes?idempotency_key="+s.key(), "", &page); err != nil {
			return nil, err
		}
		if len(page.Datos) > 0 && page.Datos[0].Estado.Final() {
			return page.Datos, nil
		}
	}
	return nil, errors.New("the factura was not final after 30 s")
}

// answer is the head of a response.
type answer struct {
	Status string
	Header http.Header
}

func (s *demoSale) call(ctx context.Context, method, address, body string, into any) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("X-API-Key", s.secret)
	request.Header.Set("Idempotency-Key", s.key())
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return answer{}, fmt.Errorf("%s %s answered %s", method, address, response.Status)
	}
	return answer{response.Status, response.Header}, json.UnmarshalRead(response.Body, into)
}
