package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/api"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/wire"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

func TestEveryTypeGoesFromItsExampleToXMLAndPDF(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		for _, tipo := range comprobante.Tipos {
			route, body := r.IssuePrefix+"/"+tipo.Route(), servertest.Example(t, tipo)
			var validated wire.Validacion
			r.Post(route+"/validar", body).Want(http.StatusOK).Decode(&validated)
			issued := r.Await(r.created(t, r.Post(route, body, header, "example-"+string(tipo))).ID, store.Autorizado)
			if issued.Tipo != tipo || issued.Totales != validated.Totales {
				t.Errorf("validated %+v, issued %+v", validated, issued)
			}
			one := r.Prefix + "/comprobantes/" + issued.ClaveAcceso
			if xml := r.Get(one + "/xml").Want(http.StatusOK).Body; !strings.Contains(xml, "<numeroAutorizacion>"+issued.ClaveAcceso) {
				t.Errorf("%s: got %.200s", tipo, xml)
			}
			if pdf := r.Get(one + "/pdf").Want(http.StatusOK); pdf.Header.Get("Content-Type") != "application/pdf" || !strings.HasPrefix(pdf.Body, "%PDF") {
				t.Errorf("%s: got %v", tipo, pdf.Header)
			}
		}
		r.WantTally(servertest.Times(len(comprobante.Tipos)))
	})
}

func TestTheServedXMLPassesTheSchemaAndXmlsec(t *testing.T) {
	inDialect(t, wire.Emitoo, 9, func(t *testing.T, r rig) {
		r.SRI.SetDown(true)
		issued := r.created(t, r.send(strings.Replace(factura, "ACME S.A.", `Ñandú & Pingüino <Cía> \"Sur\"`, 1)))
		r.Await(issued.ID, store.EnProceso)
		one := "/api/v1/comprobantes/" + issued.ID
		signed := r.Get(one + "/xml").Want(http.StatusOK).Body
		xadestest.CheckWithXmlsec(t, []byte(signed))
		testkit.Run(t, "xmllint", "--noout", "--nonet", "--schema", testkit.Shared(t, "sri", "xsd", "factura_V1.1.0.xsd"), testkit.TempFile(t, "signed.xml", []byte(signed)))
		text := testkit.Run(t, "pdftotext", testkit.TempFile(t, "ride.pdf", []byte(r.Get(one+"/pdf").Body)), "-")
		if !strings.Contains(text, `Ñandú & Pingüino <Cía> "Sur"`) || !strings.Contains(strings.ToUpper(text), "PENDIENTE") {
			t.Errorf("the RIDE says %s", text)
		}
		r.SRI.SetDown(false)
		r.Await(issued.ID, store.Autorizado)
		if !strings.Contains(r.Get(one+"/xml").Body, signed) {
			t.Error("the authorised file does not hold the signed bytes")
		}
	})
}

func TestTheDefaultDateIsEcuadors(t *testing.T) {
	inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
		r.Clock.Set(time.Date(2027, 1, 3, 1, 30, 0, 0, time.UTC))
		issued := r.created(t, r.send(factura))
		xml := r.Get("/v1/comprobantes/" + issued.ID + "/xml").Body
		if issued.FechaEmision != "2027-01-02" || !strings.HasPrefix(issued.ClaveAcceso, "02012027") || !strings.Contains(xml, "<fechaEmision>02/01/2027<") {
			t.Errorf("got %+v", issued)
		}
	})
}

func TestListing(t *testing.T) {
	inDialect(t, wire.Golem, 99, func(t *testing.T, r rig) {
		r.SRI.Script(simulator.Reception, simulator.Normal, simulator.Return("35"))
		var ids []string
		for i, members := range []string{`"fecha_emision":"2027-01-02"`, `"referencia":"Año 1"`, `"referencia":"B"`, `"fecha_emision":"03/01/2027"`} {
			ids = append(ids, r.created(t, r.Post(r.facturas(), servertest.With(factura, members), header, fmt.Sprint(sale, i))).ID)
		}
		ids = append(ids, r.Issue(comprobante.Retencion, servertest.Example(t, comprobante.Retencion)).ID)
		r.SRI.SetStalled(true)
		ids = append(ids, r.Post(r.facturas(), factura, "Prefer", "respond-async").Comprobante().ID)

		for query, want := range map[string][]int{
			"":                               {5, 4, 3, 2, 1, 0},
			"referencia=An%CC%83o+1":         {1},
			"referencia=nada":                nil,
			"idempotency_key=" + sale + "2":  {2},
			"estado=devuelto":                {1},
			"estado=EN_PROCESO":              {5},
			"estado=AUTORIZADO&tipo=factura": {3, 2, 0},
			"tipo=retenciones":               {4},
			"identificacion=099123456-7001&hasta=2027-01-03": {3, 0},
			"desde=2027-01-03&hasta=03/01/2027":              {3},
			"desde=2027-01-04":                               {5, 4, 2, 1},
			"desde=2027-02-01":                               nil,
		} {
			var got []int
			for cursor, more := "", true; more; {
				var page wire.Pagina
				r.Get("/v1/comprobantes?limite=2&cursor=" + cursor + "&" + query).Want(http.StatusOK).Decode(&page)
				for _, c := range page.Datos {
					got = append(got, slices.Index(ids, c.ID))
				}
				if more = page.Siguiente != nil; more {
					cursor = *page.Siguiente
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", query, got, want)
			}
		}
		for _, query := range []string{"referenca=B", "referencia=", "referencia=%00", "referencia=a&referencia=b", "limite=501", "limite=0", "estado=listo", "tipo=x", "desde=ayer", "desde=2027-01-04&hasta=2027-01-03", "cursor=x", "referencia=100%"} {
			r.Get("/v1/comprobantes?"+query).Refused(422, "VALIDACION")
		}
	})
}

func TestAKeyReachesNothingOfAnotherCompanyOrEnvironment(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		ours := r.Await(r.created(t, r.send(servertest.With(factura, `"referencia":"A"`))).ID, store.Autorizado)
		r.AddCompany(servertest.OtherRUC)
		for _, stranger := range []*servertest.Client{r.NewClient(servertest.RUC, comprobante.Produccion), r.NewClient(servertest.OtherRUC, comprobante.Pruebas)} {
			for _, pattern := range api.Patterns(r.Dialect) {
				if method, path, _ := strings.Cut(pattern, " "); strings.Contains(path, "{id}") {
					for _, id := range []string{ours.ID, ours.ClaveAcceso, "%00", "%ff"} {
						r.refused(t, stranger.Do(method, strings.Replace(path, "{id}", id, 1), ""), wire.NotFound)
					}
				}
			}
			for _, query := range []string{"", "referencia=A", "idempotency_key=" + sale, "identificacion=0991234567001", "desde=2027-01-01"} {
				if body := stranger.Get(r.Prefix + "/comprobantes?" + query).Body; body != `{"datos":[],"siguiente":null}` {
					t.Errorf("%s: got %s", query, body)
				}
			}
			r.refused(t, stranger.Post(r.IssuePrefix+"/notas-credito", `{"motivo":"x","factura_id":"`+ours.ID+`"}`), wire.Validation)
			r.refused(t, stranger.Post(r.facturas(), servertest.With(factura, `"reemplaza_a":"`+ours.ID+`"`)), wire.Validation)
		}
	})
}

func TestEveryRouteNeedsALiveKey(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		old := r.Secret
		current, err := r.Server.Tenants.RotateKey(t.Context(), r.KeyID, time.Hour)
		servertest.Must(t, err)
		r.Get(r.Prefix + "/cuenta").Want(http.StatusOK)
		r.Clock.Advance(time.Hour)
		r.refused(t, r.Get(r.Prefix+"/cuenta"), wire.Unauthorized)
		servertest.Must(t, r.Server.Tenants.RevokeKey(t.Context(), r.KeyID))
		for _, r.Secret = range []string{"", current} {
			for _, pattern := range api.Patterns(r.Dialect) {
				method, path, _ := strings.Cut(pattern, " ")
				r.refused(t, r.Do(method, strings.Replace(path, "{id}", "x", 1), factura), wire.Unauthorized)
			}
		}
		if log := r.Log.String(); strings.Contains(log, old) || strings.Contains(log, current) {
			t.Error("a secret is in the log")
		}
		r.WantTally(servertest.Times(0))
	})
}

func TestAddressesOutsideTheRoutes(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		r.Get("/healthz").Want(http.StatusOK)
		r.Get("/readyz").Want(http.StatusOK)
		r.refused(t, r.Post(r.Prefix+"/boletas", factura), wire.NotFound)
		wrong := r.Do(http.MethodDelete, r.Prefix+"/cuenta", "")
		if r.refused(t, wrong, wire.MethodNotAllowed); wrong.Header.Get("Allow") != "GET" {
			t.Errorf("got %v", wrong.Header)
		}
	})
}

func TestTheLogHasTheRequestIDAndNothingOfTheBuyer(t *testing.T) {
	inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
		id := r.send(factura).Header.Get("X-Request-Id")
		r.Get("/v1/comprobantes?identificacion=0991234567001").Want(http.StatusOK)
		servertest.Eventually(t, "both are logged", func() bool { return strings.Count(r.Log.String(), `"msg":"request"`) == 2 })
		if log := r.Log.String(); !strings.Contains(log, id) || strings.Contains(log, "0991234567001") || strings.Contains(log, "ACME") || strings.Contains(log, r.Secret) {
			t.Error(log)
		}
	})
}

func TestInProduccionOnlyAnOperatorOpensASeries(t *testing.T) {
	inDialect(t, wire.Emitoo, 9, func(t *testing.T, r rig) {
		live := r.NewClient(servertest.RUC, comprobante.Produccion)
		var err error
		_, live.Secret, err = r.Server.Tenants.CreateKey(t.Context(), live.Account, "002-003")
		servertest.Must(t, err)
		problem := r.refused(t, live.Post(r.facturas(), factura, header, sale), wire.IssuerNotReady)
		if !strings.Contains(problem.Detail, "series set --ruc "+servertest.RUC+" --env produccion --type facturas --series 002-003") {
			t.Errorf("got %s", problem.Detail)
		}
		series := store.SeriesKey{AccountID: live.Account.ID, Tipo: comprobante.Factura, Code: "002-003"}
		servertest.Must(t, r.Server.Tenants.SetSeries(t.Context(), series, store.LastNumber))
		if got := r.created(t, live.Post(r.facturas(), factura, header, sale)); got.Numero != "002-003-999999999" || got.Ambiente != comprobante.Produccion {
			t.Errorf("got %+v", got)
		}
		r.refused(t, live.Post(r.facturas(), factura), wire.IssuerNotReady)
		if r.Server.Tenants.SetSeries(t.Context(), series, 5) == nil {
			t.Error("the series went backward")
		}
	})
}
