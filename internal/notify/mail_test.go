package notify_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
)

func reply(code, subject, detail int, text string) error {
	return &smtp.SMTPError{Code: code, EnhancedCode: smtp.EnhancedCode{code / 100, subject, detail}, Message: text}
}

func refusing(step string, err error) func(string, string) error {
	return func(at, _ string) error {
		if at == step {
			return err
		}
		return nil
	}
}

func TestTheBuyerGetsXMLAndRIDEOnce(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		c := production(t, e)
		var issued wire.Comprobante
		for range 3 {
			issued = c.Post("/v1/comprobantes/facturas", forAna, "Idempotency-Key", "pedido-0001").Want(201).Comprobante()
		}
		c.Issue(comprobante.Factura, servertest.Factura) // has no address
		d := awaitDelivery(t, c, "", store.DeliveryDone, 1)
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 1)

		l := office.await(t, 1)[0]
		o := l.open(t)
		equal(t, "over TLS, logged in", l.secure && l.known, true)
		equal(t, "to", l.to+" "+o.header.Get("To")+" "+d.Destino+" "+d.Canal, "ana@cliente.test <ana@cliente.test> ana@cliente.test correo")
		equal(t, "from", o.header.Get("From"), `"EMPRESA DE PRUEBA 1799999999001" <facturas@tienda.test>`)
		equal(t, "subject", o.subject, "Factura 001-001-000000001 de EMPRESA DE PRUEBA 1799999999001")
		contains(t, o.text, "Hola, ACME S.A.:", "Fecha de emisión: 04/01/2027", "Total: USD 86.25", issued.ClaveAcceso)
		lacks(t, o.text, "pruebas", "anulado")
		equal(t, "files", len(o.files), 2)
		equal(t, "XML", o.files[issued.ClaveAcceso+".xml"], c.Get("/v1/comprobantes/"+issued.ID+"/xml").Body)
		equal(t, "RIDE", strings.HasPrefix(o.files[issued.ClaveAcceso+".pdf"], "%PDF-"), true)
	})
}

func TestPruebasIsMailedOnlyOnRequest(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		e.SRI.Script(simulator.Reception, simulator.Return("35"))
		e.Post("/v1/comprobantes/"+e.Issue(comprobante.Factura, forAna).ID+"/correo", "").Refused(409, "ESTADO_INVALIDO")
		issued := e.Issue(comprobante.Factura, forAna)
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 0)

		e.Post("/api/v1/comprobantes/"+issued.ID+"/correo", "null").Want(202)
		first := office.await(t, 1)[0].open(t)
		contains(t, first.subject+first.text, "[Pruebas] Factura", "sin validez tributaria")
		awaitDelivery(t, e.Client, "", store.DeliveryDone, 1)
		var queued wire.Entregas
		e.Post("/v1/comprobantes/"+issued.ID+"/correo", `{"email":" ana@cliente.test; ANA@cliente.test"}`).Want(202).Decode(&queued)
		equal(t, "queued", len(queued.Datos) == 1 && *queued.Datos[0].ComprobanteID == issued.ID, true)
		// A mailbox would hide a resent message that had the same id.
		equal(t, "new id", office.await(t, 2)[1].open(t).header.Get("Message-Id") != first.header.Get("Message-Id"), true)
	})
}

func TestARejectionIsNotMailed(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, _ *postOffice) {
		e.Config.SRI.ProduccionURL = e.Config.SRI.PruebasURL // the simulator, which returns it
		e.Restart()
		equal(t, "estado", production(t, e).Issue(comprobante.Factura, forAna).Estado, store.Devuelto)
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 0)
	})
}

func TestEveryTypeIsMailed(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		for i, tipo := range comprobante.Tipos {
			e.Post("/v1/comprobantes/"+e.Issue(tipo, servertest.Example(t, tipo)).ID+"/correo", `{"email":"eva@cliente.test"}`).Want(202)
			o := office.await(t, i+1)[i].open(t)
			contains(t, o.subject, tipo.Title())
			equal(t, "has a total", strings.Contains(o.text, "USD"), tipo != comprobante.GuiaRemision)
		}
	})
}

func TestAnnulmentReachesWhoeverWasMailed(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		c := production(t, e)
		issued := c.Issue(comprobante.Factura, forAna)
		awaitDelivery(t, c, "", store.DeliveryDone, 1)
		office.onStep(refusing("RCPT", reply(451, 2, 0, "later")))
		c.Post("/v1/comprobantes/"+issued.ID+"/correo", `{"email":"eva@cliente.test"}`).Want(202)
		late := awaitDelivery(t, c, "", store.DeliveryPending, 1)
		office.onStep(refusing("", nil))
		annul(t, e, c, issued)

		var to []string
		for _, l := range office.await(t, 3)[1:] {
			o := l.open(t)
			contains(t, o.subject+o.text, "Aviso de anulación: Factura 001-001-000000001", "ya no tiene validez")
			to = append(to, l.to)
		}
		slices.Sort(to)
		equal(t, "to", strings.Join(to, " "), "ana@cliente.test eva@cliente.test")
		e.Clock.Advance(5 * time.Second)
		equal(t, "cancelled", awaitDelivery(t, c, "estado=CANCELADA", store.DeliveryCancelled, 2).ID, late.ID)
	})
}

func TestNamesStayText(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		company := `Ñandú & "Pingüino" <eva@cliente.test>, Cía\ ` + strings.Repeat("ñ", 200)
		change := tenants.CompanyChange{Edit: func(emisor *comprobante.Emisor) { emisor.NombreComercial = company }}
		servertest.Must(t, e.Server.Tenants.SetCompany(t.Context(), servertest.RUC, change))
		production(t, e).Issue(comprobante.Factura, strings.Replace(forAna, "ACME S.A.", `<script>=1+1 {{.}}\r\nBcc: eva@cliente.test\r\n.\r\n`, 1))

		l := office.await(t, 1)[0]
		o := l.open(t)
		from, err := o.header.AddressList("From")
		servertest.Must(t, err)
		equal(t, "from", len(from) == 1 && from[0].Name == company && from[0].Address == "facturas@tienda.test", true)
		equal(t, "subject", o.subject, "Factura 001-001-000000001 de "+company)
		equal(t, "recipients", l.to+o.header.Get("Bcc"), "ana@cliente.test")
		contains(t, o.text, "Hola, <script>=1+1 {{.}} Bcc: eva@cliente.test .:")
		lacks(t, string(l.raw), "text/html")
	})
}

func TestOnlyAFinalRefusalEndsTheRetries(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		path := "/v1/comprobantes/" + e.Issue(comprobante.Factura, servertest.Factura).ID + "/correo"
		for name, c := range map[string]struct {
			step                  string
			code, subject, detail int
			estado                store.DeliveryState
		}{
			"unknown": {"RCPT", 550, 1, 1, store.DeliveryFailed},
			"large":   {"DATA", 552, 3, 4, store.DeliveryFailed},
			"grey":    {"RCPT", 450, 2, 0, store.DeliveryPending},
			"relay":   {"RCPT", 554, 7, 1, store.DeliveryPending},
			"quota":   {"DATA", 550, 4, 5, store.DeliveryPending},
			"sender":  {"MAIL", 553, 1, 8, store.DeliveryPending},
		} {
			text := "refused"
			if c.step != "MAIL" {
				text = name + "@cliente.test refused"
			}
			office.onStep(refusing(c.step, reply(c.code, c.subject, c.detail, text)))
			e.Post(path, `{"email":"`+name+`@cliente.test"}`).Want(202)
			attempt := awaitDelivery(t, e.Client, "", c.estado, 1).Intentos[0]
			equal(t, name, *attempt.Codigo, c.code)
			equal(t, "the reply is shown", strings.Contains(attempt.Detalle, text), c.step != "MAIL")
		}
		contains(t, e.Log.String(), "a delivery failed")
		lacks(t, e.Log.String(), "cliente.test", "secreta")
	})
}

func TestRetriesKeepTheMessageIDAndSpareOtherAddresses(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		office.onStep(func(step, to string) error {
			if to == "nadie@cliente.test" {
				return reply(550, 1, 1, "unknown")
			}
			return refusing("DATA", reply(451, 3, 0, "later"))(step, to)
		})
		c := production(t, e)
		issued := c.Issue(comprobante.Factura, servertest.With(servertest.Factura, `"email":"nadie@cliente.test, ana@cliente.test"`))
		awaitDelivery(t, c, "estado=FALLIDA", store.DeliveryFailed, 1)
		d := awaitDelivery(t, c, "", store.DeliveryPending, 1)
		e.Clock.Advance(5 * time.Second)
		awaitDelivery(t, c, "", store.DeliveryPending, 2)
		office.onStep(refusing("", nil))
		c.Post("/v1/comprobantes/"+issued.ID+"/correo", `{"email":"ana@cliente.test"}`).Want(202) // hurries it
		awaitDelivery(t, c, "", store.DeliveryDone, 3)
		for _, l := range office.await(t, 3) {
			equal(t, "id", l.open(t).header.Get("Message-Id"), "<"+d.ID+"@tienda.test>")
		}
	})
}

func TestAComprobanteHasAtMostFiftyMails(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, _ *postOffice) {
		path := "/v1/comprobantes/" + e.Issue(comprobante.Factura, forAna).ID + "/correo"
		servertest.Must(t, e.Server.DB.Write(t.Context(), func(tx *database.Tx) (err error) {
			for i := 0; i < 49 && err == nil; i++ {
				err = store.InsertDelivery(tx, &store.Delivery{AccountID: e.Account.ID, ComprobanteID: 1})
			}
			return err
		}))
		e.Post(path, "").Want(202)
		e.Post(path, `{"email":"eva@cliente.test"}`).Refused(409, "ESTADO_INVALIDO")
	})
}

func TestNothingPilesUpWithoutSMTP(t *testing.T) {
	eachWithMail(t, func(t *testing.T, e *servertest.Env, office *postOffice) {
		c := production(t, e)
		office.onStep(refusing("RCPT", reply(451, 2, 0, "later")))
		c.Issue(comprobante.Factura, forAna)
		d := awaitDelivery(t, c, "", store.DeliveryPending, 1)
		restart := func(config server.NotifyConfig, after time.Duration) {
			servertest.Must(t, e.Server.Close())
			e.Clock.Advance(after)
			e.Config.Notify = config
			e.Server = e.StartNode()
			c.URL = e.Server.URL
		}

		restart(server.NotifyConfig{}, time.Hour)
		problem := c.Post("/v1/comprobantes/"+c.Issue(comprobante.Factura, forAna).ID+"/correo", "").Refused(409, "EMISOR_NO_LISTO")
		contains(t, problem.Detail, "--smtp")
		c.Post("/v1/entregas/"+d.ID+"/reenviar", "").Refused(409, "EMISOR_NO_LISTO")
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 1)

		office.onStep(refusing("", nil))
		restart(office.config, 30*day)
		contains(t, awaitDelivery(t, c, "", store.DeliveryFailed, 2).Intentos[1].Detalle, "siete días")
		equal(t, "letters", len(office.all()), 0)
		c.Post("/v1/entregas/"+d.ID+"/reenviar", "").Want(202)
		office.await(t, 1)
	})
}

func TestANodeWithoutSMTPLeavesMailToOneThatHasIt(t *testing.T) {
	t.Parallel()
	office := newPostOffice(t, "starttls")
	e := servertest.Start(t, dbtest.Postgres(t), office.use)
	c := production(t, e)
	e.Config.Notify = server.NotifyConfig{}
	c.URL = e.StartNode().URL
	c.Issue(comprobante.Factura, forAna)
	office.await(t, 1)
}
