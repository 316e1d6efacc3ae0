package notify_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func TestAKeyReachesNothingOfAnotherAccount(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, _ *postOffice) {
		hook := subscribe(e.Client, newReceiver(t, nil).url)
		issued := e.Issue(comprobante.Factura, forAna)
		d := awaitDelivery(t, e.Client, "", store.DeliveryDone, 1)
		e.AddCompany(servertest.OtherRUC)
		for _, other := range []*servertest.Client{e.NewClient(servertest.OtherRUC, comprobante.Pruebas), production(t, e)} {
			other.Issue(comprobante.Factura, servertest.Factura)
			for _, dialect := range wire.Dialects {
				for _, route := range []string{
					"DELETE /webhooks/" + hook.ID, "POST /webhooks/" + hook.ID + "/rotar", "POST /entregas/" + d.ID + "/reenviar",
					"POST /comprobantes/" + issued.ID + "/correo", "POST /comprobantes/" + issued.ClaveAcceso + "/correo",
					"DELETE /webhooks/%00", "POST /entregas/%ff/reenviar",
				} {
					method, path, _ := strings.Cut(route, " ")
					other.Do(method, dialect.Prefix+path, "").Refused(404, dialect.Code(wire.NotFound))
				}
				for _, query := range []string{"webhook_id=" + hook.ID, "comprobante_id=" + issued.ID, "cursor=" + d.ID} {
					other.Get(dialect.Prefix+"/entregas?"+query).Refused(422, dialect.Code(wire.Validation))
				}
				equal(t, "webhooks", other.Get(dialect.Prefix+"/webhooks").Body, `{"datos":[]}`)
				equal(t, "deliveries", other.Get(dialect.Prefix+"/entregas").Body, `{"datos":[],"siguiente":null}`)
			}
		}
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 1)
		contains(t, e.Get("/v1/webhooks").Body, hook.ID, "certificado.por_vencer")
	})
}

func TestBadRequestsNameTheirFaults(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, _ *postOffice) {
		correo := "POST /v1/comprobantes/" + e.Issue(comprobante.Factura, servertest.Factura).ID + "/correo "
		url := `"url":"` + newReceiver(t, nil).url + `"`
		for request, want := range map[string]string{
			`POST /v1/webhooks `:                                          "url requerido",
			`POST /v1/webhooks []`:                                        " tipo_invalido",
			`POST /v1/webhooks {"url":"/webhooks"}`:                       "url formato_invalido",
			`POST /v1/webhooks {"uri":"x","eventos":"todos"}`:             "uri campo_desconocido, eventos tipo_invalido, url requerido",
			`POST /v1/webhooks {` + url + `,"eventos":["autorizado",""]}`: "eventos[0] valor_invalido, eventos[1] valor_invalido",
			`POST /v1/webhooks {` + url + `,"eventos":[null]}`:            "eventos[0] tipo_invalido",
			correo:                     "email requerido",
			correo + `{"email":"ana"}`: "email formato_invalido",
			correo + `{"email":"ana@cliente.test\r\nBcc: eva@cliente.test"}`: "email formato_invalido",
			`GET /v1/entregas?estado=x&limite=0&canal=fax&tipo=1 `:           "canal parametro_invalido, estado parametro_invalido, limite parametro_invalido, tipo parametro_invalido",
		} {
			parts := strings.SplitN(request, " ", 3)
			var got []string
			for _, fault := range e.Do(parts[0], parts[1], parts[2]).Refused(422, "VALIDACION").Errores {
				got = append(got, fault.Campo+" "+fault.Codigo)
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%s: got %q, want %q", request, got, want)
			}
		}
		equal(t, "rows", e.Count(`SELECT (SELECT count(*) FROM webhooks) + (SELECT count(*) FROM deliveries)`), 0)
	})
}

func TestAnAccountHasAtMostTenWebhooks(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		url := newReceiver(t, nil).url
		body := `{"url":"` + url + `"}`
		first := subscribe(e.Client, url)
		var racers sync.WaitGroup
		for range 14 {
			racers.Go(func() { e.Post("/v1/webhooks", body) })
		}
		racers.Wait()
		equal(t, "webhooks", e.Count(`SELECT count(*) FROM webhooks`), 10)
		e.Post("/v1/webhooks", body).Refused(422, "VALIDACION")
		e.Do(http.MethodDelete, "/v1/webhooks/"+first.ID, "").Want(204)
		for _, event := range store.EventTypes {
			hook := subscribe(e.Client, url, string(event))
			equal(t, "eventos", fmt.Sprint(hook.Eventos), "["+string(event)+"]")
			e.Do(http.MethodDelete, "/v1/webhooks/"+hook.ID, "").Want(204)
		}
	}, allowLoopback)
}

func TestTheLogIsPagedAndFiltered(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, _ *postOffice) {
		c := production(t, e)
		good := subscribe(c, newReceiver(t, nil).url)
		subscribe(c, newReceiver(t, answering(http.StatusGone)).url)
		var last wire.Comprobante
		for range 3 {
			last = c.Issue(comprobante.Factura, forAna)
		}
		servertest.Eventually(t, "nothing is pending", func() bool { return len(deliveries(c, "estado=pendiente")) == 0 })
		for query, want := range map[string]int{
			"cursor=": 9, "canal=correo": 3, "canal=webhook": 6, "estado=FALLIDA": 3, "canal=webhook&estado=ENTREGADA": 3,
			"webhook_id=" + good.ID: 3, "webhook_id=" + good.ID + "&estado=FALLIDA": 0,
			"comprobante_id=" + last.ClaveAcceso: 3, "comprobante_id=" + last.ID + "&canal=correo": 1,
		} {
			equal(t, query, len(deliveries(c, query)), want)
		}
		var paged []wire.Entrega
		for cursor := new(""); cursor != nil; {
			var page wire.Entregas
			c.Get("/api/v1/entregas?limite=4&cursor=" + *cursor).Want(200).Decode(&page)
			paged, cursor = append(paged, page.Datos...), page.Siguiente
		}
		equal(t, "pages", string(wire.Encode(paged)), string(wire.Encode(deliveries(c, ""))))
		equal(t, "newest", *paged[0].ComprobanteID, last.ID)
	})
}
