package unavez_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	unavez "github.com/unavez/unavez/sdk/go"
)

// TestMain gives the examples a stand-in for the server, which this module cannot import.
func TestMain(m *testing.M) {
	var keys sync.Map
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/v1/facturas", func(w http.ResponseWriter, r *http.Request) {
		_, known := keys.LoadOrStore(r.Header.Get("Idempotency-Key"), true)
		w.Header().Set("Idempotent-Replayed", fmt.Sprint(known))
		fmt.Fprint(w, `{"numero":"001-001-000000001","totales":{"importe_total":"26.81"}}`)
	})
	mux.HandleFunc("POST /api/v1/facturas/validar", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, `{"code":"validation_error","errores":[{"campo":"detalles","codigo":"requerido"}]}`)
	})
	mux.HandleFunc("GET /api/v1/comprobantes", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("cursor") == "" {
			fmt.Fprint(w, `{"datos":[{"numero":"001-001-000000002"}],"siguiente":"cmp_2"}`)
		} else {
			fmt.Fprint(w, `{"datos":[{"numero":"001-001-000000001"}],"siguiente":null}`)
		}
	})
	server := httptest.NewServer(mux)
	if err := errors.Join(os.Setenv("UNAVEZ_URL", server.URL), os.Setenv("UNAVEZ_API_KEY", "uv_test_example")); err != nil {
		log.Fatal(err)
	}
	m.Run()
	server.Close()
}

func ExampleEmisor_Crear() {
	client, err := unavez.New("")
	if err != nil {
		log.Fatal(err)
	}
	sale := unavez.M{
		"tipo_identificacion": "07",
		"detalles":            []unavez.M{{"descripcion": "Café", "cantidad": 3, "precio_unitario": "7.77", "tarifa_iva": 15}},
	}
	for range 2 {
		factura, err := client.Facturas.Crear(context.Background(), sale, unavez.WithIdempotencyKey("factura-PED-00481"))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(factura.Numero, factura.Totales.ImporteTotal, factura.Replayed)
	}
	// Output:
	// 001-001-000000001 26.81 false
	// 001-001-000000001 26.81 true
}

func ExampleError() {
	client, err := unavez.New("")
	if err != nil {
		log.Fatal(err)
	}
	_, err = client.Facturas.Validar(context.Background(), unavez.FacturaRequest{TipoIdentificacion: "07"})
	var refusal *unavez.Error
	if errors.As(err, &refusal) && refusal.Code == unavez.CodeValidationError {
		for _, fault := range refusal.Errores {
			fmt.Println(fault.Campo, fault.Codigo)
		}
	}
	// Output: detalles requerido
}

func ExampleComprobantes_Listar() {
	client, err := unavez.New("")
	if err != nil {
		log.Fatal(err)
	}
	for found, err := range client.Comprobantes.Listar(context.Background(), unavez.FiltroReferencia("PED-00481")) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(found.Numero)
	}
	// Output:
	// 001-001-000000002
	// 001-001-000000001
}

func ExampleVerificarWebhook() {
	const secret = "whsec_ZXhhbXBsZSBzZWNyZXQ="
	body := []byte(`{"type":"comprobante.autorizado","data":{"referencia":"PED-00481"}}`)
	header, err := unavez.FirmarWebhook(secret, "ent_1", time.Now(), body)
	if err != nil {
		log.Fatal(err)
	}

	event, err := unavez.VerificarWebhook(secret, header, body)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(event.ID, event.Type, *event.Comprobante.Referencia)
	// Output: ent_1 comprobante.autorizado PED-00481
}
