package sdk_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func testEveryType(t *testing.T, d driver) {
	var last wire.Comprobante
	for _, tipo := range comprobante.Tipos {
		c := call{Op: "validar", Tipo: tipo, Body: servertest.Example(t, tipo), Key: new("año 2027 № " + string(tipo))}
		plain := succeed[wire.Validacion](t, d, c)
		c.Op, c.Typed = "crear", true
		first, second := succeed[emision](t, d, c), succeed[emision](t, d, c)
		if first.Tipo != tipo || first.Totales != plain.Totales || *first.IdempotencyKey != *c.Key || first.Replayed || !second.Replayed || second.ID != first.ID {
			t.Errorf("validated %+v\nissued %+v\nreplayed %+v", plain, first, second)
		}
		last = succeed[wire.Comprobante](t, d, call{Op: "esperar", ID: first.ID})
		if last.Estado != store.Autorizado {
			t.Errorf("%s ended as %+v", tipo, last)
		}
	}
	d.wantComprobantes(t, len(comprobante.Tipos))

	one := "/api/v1/comprobantes/" + last.ID
	if got := succeed[wire.Comprobante](t, d, call{Op: "obtener", ID: last.ClaveAcceso}); !bytes.Equal(wire.Encode(got), []byte(d.env.Get(one).Body)) {
		t.Errorf("obtener gave %+v", got)
	}
	if got := succeed[[]byte](t, d, call{Op: "xml", ID: last.ID}); string(got) != d.env.Get(one+"/xml").Body {
		t.Errorf("xml gave %s", got)
	}
	if got := succeed[[]byte](t, d, call{Op: "pdf", ID: last.ID}); !bytes.HasPrefix(got, []byte("%PDF-")) || !bytes.HasSuffix(got, []byte("%%EOF\n")) {
		t.Errorf("pdf gave %.40q", got)
	}
	if got := succeed[[]wire.Evento](t, d, call{Op: "eventos", ID: last.ID}); !reflect.DeepEqual(got[len(got)-1].Estado, new(store.Autorizado)) {
		t.Errorf("eventos gave %+v", got)
	}
	d.env.SRI.Annul(last.ClaveAcceso)
	if got := succeed[wire.Comprobante](t, d, call{Op: "consultar", ID: last.ID}); got.Estado != store.Anulado {
		t.Errorf("consultar gave %s", got.Estado)
	}
	if got := succeed[wire.Cuenta](t, d, call{Op: "cuenta", URL: d.env.URL + "/", APIKey: d.env.Secret + "\r\n"}); got.RUC != servertest.RUC || got.Creditos != nil {
		t.Errorf("cuenta gave %+v", got)
	}
}

func testRefusals(t *testing.T, d driver) {
	bad := sale("bad", new("bad"))
	bad.Body = strings.Replace(bad.Body, `"cantidad":1`, `"cantidad":0`, 1)
	first, second := d.fail(t, bad, "validation_error"), d.fail(t, bad, "validation_error")
	if first.Status != http.StatusUnprocessableEntity || len(first.Errores) != 1 || first.Errores[0].Campo != "detalles[0].cantidad" ||
		first.RequestID == "" || first.Replayed || first.Unknown || !strings.Contains(first.Message, "[detalles[0].cantidad: ") {
		t.Errorf("the first refusal is %+v", first)
	}
	if !second.Replayed || !strings.Contains(second.Message, "needs a new key") {
		t.Errorf("the replayed refusal is %+v", second)
	}
	// A stored refusal answers for the attempt whose reply was lost.
	bad.Key = new("bad and lost")
	if result, _ := d.throughProxy(t, bad, []fault{lose}); result.Error == nil || result.Error.Unknown || !result.Error.Replayed {
		t.Errorf("after a lost reply the refusal is %+v", result.Error)
	}
	d.fail(t, sale("corrected", new("bad")), "idempotency_conflict")
	d.fail(t, call{Op: "obtener", ID: "../cuenta"}, "not_found")
	d.fail(t, call{Op: "cuenta", APIKey: "uv_test_unknown"}, "unauthorized")
	d.fail(t, call{Op: "cuenta", APIKey: "uv_test_broken\nline"}, "")
	for _, key := range []string{"", " ", "a\r\nb"} {
		if result, attempts := d.throughProxy(t, sale("keyless", &key), nil); result.Error == nil || result.Error.Unknown || len(attempts) > 0 {
			t.Errorf("the key %q made %d attempts: %+v", key, len(attempts), result.Error)
		}
	}
	d.wantComprobantes(t, 0)

	_, err := d.env.Server.Tenants.AddCredits(t.Context(), d.env.Account.ID, 1)
	servertest.Must(t, err)
	if result, _ := d.throughProxy(t, sale("last credit", new("last credit")), []fault{lose, lose}); result.ending(t) != replayed {
		t.Errorf("the retry of the last credit's sale gave %+v", result.Error)
	}
	unpaid := sale("unpaid", new("unpaid"))
	if first, second := d.fail(t, unpaid, "insufficient_credits"), d.fail(t, unpaid, "insufficient_credits"); first.Replayed || !second.Replayed {
		t.Errorf("the refusals are %+v and %+v", first, second)
	}
	d.wantComprobantes(t, 1)
}

func testPaging(t *testing.T, d driver) {
	const referencia = "A&B=1 + ñ/#?;%"
	var want, got []string
	for range 5 {
		want = slices.Insert(want, 0, succeed[emision](t, d, sale(referencia, nil)).ID)
		succeed[emision](t, d, sale("other", nil))
	}
	for _, found := range succeed[[]wire.Comprobante](t, d, call{Op: "listar", Filtros: map[string]string{"referencia": referencia}}) {
		got = append(got, found.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("listed %q, want %q", got, want)
	}
	if none := succeed[[]wire.Comprobante](t, d, call{Op: "listar", Filtros: map[string]string{"referencia": "none"}}); len(none) > 0 {
		t.Errorf("listed %+v", none)
	}
	d.fail(t, call{Op: "listar", Filtros: map[string]string{"referencia": ""}}, "validation_error")
}

func testRejection(t *testing.T, d driver) {
	d.env.SRI.Script(simulator.Reception, simulator.Return("35"), simulator.Return("35"))
	id := succeed[emision](t, d, sale("first", new("sale"))).ID
	corrected := sale("corrected", nil)
	corrected.Op, corrected.ID = "reenviar", id
	for _, resend := range []call{{Op: "reenviar", ID: id}, corrected} {
		if got := succeed[wire.Comprobante](t, d, call{Op: "esperar", ID: id}); got.Estado != store.Devuelto || got.Mensajes[0].QueHacer == "" {
			t.Fatalf("want it returned, got %+v", got)
		}
		succeed[wire.Comprobante](t, d, resend)
	}
	if got := succeed[wire.Comprobante](t, d, call{Op: "esperar", ID: id}); got.Estado != store.Autorizado || *got.Referencia != "corrected" {
		t.Errorf("after the correction it is %+v", got)
	}

	d.env.SRI.SetDown(true)
	d.fail(t, call{Op: "esperar", ID: succeed[emision](t, d, sale("waiting", nil)).ID, CancelMS: 300}, "")
	d.wantComprobantes(t, 2)
}

func testWebhook(t *testing.T, d driver) {
	deliveries := make(chan call, 8)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c := call{Op: "webhook", Body: string(body), Headers: map[string]string{}}
		for name := range r.Header {
			c.Headers[name] = r.Header.Get(name)
		}
		deliveries <- c
	}))
	defer receiver.Close()
	var old, rotated wire.WebhookConSecreto
	d.env.Post("/api/v1/webhooks", `{"url":"`+receiver.URL+`","eventos":["comprobante.autorizado"]}`).Want(http.StatusCreated).Decode(&old)
	d.env.Post("/api/v1/webhooks/"+old.ID+"/rotar", "").Want(http.StatusOK).Decode(&rotated)
	id := succeed[emision](t, d, sale("Ñandú", nil)).ID

	servertest.Eventually(t, "the event arrives", func() bool { return len(deliveries) > 0 })
	delivery := <-deliveries
	for _, delivery.Secret = range []string{old.Secreto, rotated.Secreto} {
		if event := succeed[wire.Notificacion[wire.Comprobante]](t, d, delivery); event.Type != store.EventAutorizado || event.Data.ID != id {
			t.Errorf("the event is %+v", event)
		}
	}
	delivery.Body = strings.Replace(delivery.Body, "86.25", "86.26", 1)
	if failed := d.fail(t, delivery, ""); !strings.Contains(failed.Message, "no signature matches") {
		t.Errorf("an altered event gave %s", failed.Message)
	}
}
