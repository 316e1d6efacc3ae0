package api_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

// The rules that both dialects share.

const (
	factura = servertest.Factura
	sale    = "order-90210"
	header  = "Idempotency-Key"
)

var invalidFactura = strings.Replace(factura, `"cantidad":1`, `"cantidad":-1`, 1)

// rig is a metered server seen through one dialect.
type rig struct {
	*servertest.Env
	*wire.Dialect
}

func inDialect(t *testing.T, dialect *wire.Dialect, credits int64, test func(*testing.T, rig)) {
	t.Helper()
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Meter(credits)
		test(t, rig{e, dialect})
	})
}

func inBothDialects(t *testing.T, credits int64, test func(*testing.T, rig)) {
	t.Helper()
	t.Parallel()
	for _, dialect := range wire.Dialects {
		t.Run(dialect.Name, func(t *testing.T) { inDialect(t, dialect, credits, test) })
	}
}

func (r rig) facturas() string { return r.IssuePrefix + "/facturas" }

func (r rig) send(body string) *servertest.Response { return r.Post(r.facturas(), body, header, sale) }

// created checks that a response is a first answer with a comprobante.
func (r rig) created(t *testing.T, response *servertest.Response) wire.Comprobante {
	t.Helper()
	if _, marked := response.Header["Idempotent-Replayed"]; marked {
		t.Fatalf("a first answer is marked as a replay: %s", response.Body)
	}
	return response.Want(r.success()).Comprobante()
}

func (r rig) replays(t *testing.T, response *servertest.Response, first wire.Comprobante) {
	t.Helper()
	if got := response.Want(r.success()).Comprobante(); !response.Replayed() || got.ID != first.ID {
		t.Fatalf("want a replay of %s, got %v %s", first.ID, response.Header, response.Body)
	}
}

func (r rig) success() int {
	if r.Policy.Waits {
		return http.StatusCreated
	}
	return http.StatusAccepted
}

func (r rig) refused(t *testing.T, response *servertest.Response, kind *wire.Kind) wire.Problem {
	t.Helper()
	return response.Refused(kind.Status, r.Code(kind))
}

func together(n int, send func(i int) *servertest.Response) []*servertest.Response {
	responses := make([]*servertest.Response, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { responses[i] = send(i) })
	}
	group.Wait()
	return responses
}

func TestARetryMakesNothingEvenWithNoCreditLeft(t *testing.T) {
	inBothDialects(t, 1, func(t *testing.T, r rig) {
		first := r.created(t, r.send(factura))
		if first.Numero != "001-001-000000001" || first.Totales.ImporteTotal.String() != "86.25" || *first.IdempotencyKey != sale {
			t.Errorf("got %+v", first)
		}
		r.replays(t, r.send(factura), first)
		r.refused(t, r.Post(r.facturas(), factura, header, "another-sale"), wire.InsufficientCredits)
		r.WantTally(servertest.Times(1))
	})
}

func TestTheSameBodyIsTheSameContent(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		first := r.created(t, r.send(factura))
		for _, same := range []string{
			strings.ReplaceAll(factura, ",", " ,\r\n\t"),
			strings.Replace(factura, "75.0", "75.000", 1),
			strings.Replace(factura, "75.0", "750e-1", 1),
			strings.Replace(factura, "ACME", `\u0041CME`, 1),
			strings.Replace(factura, `"cantidad":1,"precio_unitario":75.0`, `"precio_unitario":75,"cantidad":1`, 1),
			"\ufeff" + factura,
		} {
			r.replays(t, r.send(same), first)
		}
		for _, other := range []string{
			strings.Replace(factura, "75.0", "75.01", 1),
			strings.Replace(factura, "75.0", "75.00000000000000000001", 1),
			strings.Replace(factura, "75.0", `"75.0"`, 1),
			servertest.With(factura, `"referencia":null`),
			invalidFactura,
		} {
			r.refused(t, r.send(other), wire.KeyConflict)
		}
		r.refused(t, r.Post(r.IssuePrefix+"/notas-credito", factura, header, sale), wire.KeyConflict)
		r.WantTally(servertest.Times(1))
	})
}

func TestWithNoKeyEachRequestIsASale(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		body := servertest.With(factura, `"referencia":"PED-2026-00481"`)
		r.created(t, r.Post(r.facturas(), body))
		r.created(t, r.Post(r.facturas(), body))
		var page wire.Pagina
		r.Get(r.Prefix + "/comprobantes?referencia=PED-2026-00481").Want(http.StatusOK).Decode(&page)
		if len(page.Datos) != 2 || page.Datos[0].IdempotencyKey != nil {
			t.Errorf("got %+v", page)
		}
		r.WantTally(servertest.Times(2))
	})
}

func TestAKeyLives24HoursFromItsFirstUse(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		first := r.created(t, r.send(factura))
		r.Await(first.ID, store.Autorizado)
		r.Clock.Advance(24*time.Hour - 5*time.Minute) // past midnight too
		r.replays(t, r.send(factura), first)
		r.Clock.Advance(5 * time.Minute)
		second := r.created(t, r.send(factura))
		if second.ID == first.ID || second.PosibleDuplicadoDe == nil || *second.PosibleDuplicadoDe != first.ID {
			t.Fatalf("the second life of the key made %+v", second)
		}
		r.replays(t, r.send(factura), second)
		r.Await(second.ID, store.Autorizado)

		r.Clock.Advance(25 * time.Hour)
		if third := r.created(t, r.send(servertest.With(factura, `"referencia":"otra"`))); third.PosibleDuplicadoDe != nil {
			t.Errorf("another body is marked as a duplicate of %s", *third.PosibleDuplicadoDe)
		}
		var page wire.Pagina
		if r.Get(r.Prefix + "/comprobantes?idempotency_key=" + sale).Decode(&page); len(page.Datos) != 3 {
			t.Errorf("the key finds %d comprobantes, want 3", len(page.Datos))
		}
		r.WantTally(servertest.Times(3))
	})
}

func TestAKeyKeptForEverOutlivesItsCertificate(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		servertest.Must(t, r.Server.Tenants.SetCompany(t.Context(), servertest.RUC, tenants.CompanyChange{KeyTTL: new(time.Duration)}))
		first := r.created(t, r.send(factura))
		r.Await(first.ID, store.Autorizado)
		r.Clock.Set(xadestest.Signer(t, servertest.RUC).Certificate().NotAfter.Add(time.Hour))
		r.Restart()
		r.replays(t, r.send(factura), first)
		if problem := r.refused(t, r.Post(r.facturas(), factura, header, "another-sale"), wire.IssuerNotReady); !strings.Contains(problem.Detail, "company set") {
			t.Errorf("no command in %q", problem.Detail)
		}
		r.WantTally(servertest.Times(1))
	})
}

func TestFiftyRequestsWithOneKeyRaceForTheLastCredit(t *testing.T) {
	inBothDialects(t, 1, func(t *testing.T, r rig) {
		firsts, ids := 0, map[string]bool{}
		for _, response := range together(50, func(int) *servertest.Response { return r.send(factura) }) {
			if response.Status == http.StatusConflict && r.Policy.Waits {
				r.refused(t, response, wire.StillOpen)
				continue
			}
			ids[response.Want(r.success()).Comprobante().ID] = true
			if !response.Replayed() {
				firsts++
			}
		}
		if firsts != 1 || len(ids) != 1 {
			t.Errorf("%d first answers and %d comprobantes", firsts, len(ids))
		}
		r.WantTally(servertest.Times(1))
	})
}

func TestOneKeyWithManyBodiesAtOnce(t *testing.T) {
	inBothDialects(t, 99, func(t *testing.T, r rig) {
		winners := 0
		for i, response := range together(20, func(i int) *servertest.Response {
			return r.send(servertest.With(factura, fmt.Sprintf(`"referencia":"%d"`, i)))
		}) {
			if response.Status == http.StatusConflict {
				r.refused(t, response, wire.KeyConflict)
			} else if winners++; *r.created(t, response).Referencia != fmt.Sprint(i) {
				t.Errorf("request %d was answered with %s", i, response.Body)
			}
		}
		if winners != 1 {
			t.Errorf("%d winners", winners)
		}
		r.WantTally(servertest.Times(1))
	})
}

func TestManyKeysShareFewCreditsAndSpareTheirNeighbours(t *testing.T) {
	inBothDialects(t, 7, func(t *testing.T, r rig) {
		statuses := map[int]int{}
		for _, response := range together(30, func(i int) *servertest.Response {
			return r.Post(r.facturas(), []string{factura, factura, invalidFactura}[i%3], header, fmt.Sprint(sale, "-", i))
		}) {
			statuses[response.Status]++
		}
		if statuses[r.success()] != 7 || statuses[http.StatusPaymentRequired] != 13 || statuses[http.StatusUnprocessableEntity] != 10 {
			t.Errorf("got %v", statuses)
		}
		r.WantTally(servertest.Times(7))
	})
}

func TestErrorsThatARetryShouldOutliveClaimNoKey(t *testing.T) {
	inBothDialects(t, 9, func(t *testing.T, r rig) {
		r.created(t, r.Post(r.facturas(), factura))
		r.refused(t, r.send(`{"a":`), wire.InvalidJSON)
		r.refused(t, r.send(strings.Repeat(" ", 1<<20)+factura), wire.TooLarge)
		r.Post(r.facturas()+"/validar", invalidFactura, header, sale).Want(http.StatusUnprocessableEntity)
		r.Post(r.facturas()+"/validar", factura, header, sale).Want(http.StatusOK)
		_, err := r.Server.Tenants.Hold(t.Context())
		servertest.Must(t, err)
		r.refused(t, r.send(factura), wire.IssuerNotReady)
		servertest.Must(t, r.Server.Tenants.SetSeries(t.Context(), store.SeriesKey{AccountID: r.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}, 2))
		r.created(t, r.send(factura))
		r.WantTally(servertest.Times(2))
	})
}

func TestKeysOfOtherDialectsCompaniesAndEnvironmentsDoNotMeet(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.AddCompany(servertest.OtherRUC)
		live := e.NewClient(servertest.RUC, comprobante.Produccion)
		servertest.Must(t, e.Server.Tenants.SetSeries(t.Context(), store.SeriesKey{AccountID: live.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}, 1))
		for _, client := range []*servertest.Client{e.Client, live, e.NewClient(servertest.OtherRUC, comprobante.Pruebas)} {
			for _, dialect := range wire.Dialects {
				r := rig{e, dialect}
				r.created(t, client.Post(r.facturas(), factura, header, sale))
			}
		}
		if got := e.Count(`SELECT count(*) FROM comprobantes`); got != 6 {
			t.Errorf("%d comprobantes, want 6", got)
		}
	})
}

func TestAClientThatHangsUpChangesNothing(t *testing.T) {
	inBothDialects(t, 99, func(t *testing.T, r rig) {
		const sales = 10
		for i := range sales {
			conn, err := net.Dial("tcp", strings.TrimPrefix(r.URL, "http://"))
			servertest.Must(t, err)
			sent := factura[:len(factura)-i%2] // every other one is cut short
			fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: x\r\nX-API-Key: %s\r\n%s: %s-%d\r\nContent-Length: %d\r\nPrefer: respond-async\r\n\r\n%s",
				r.facturas(), r.Secret, header, sale, i, len(factura), sent)
			time.Sleep(time.Duration(i) * time.Millisecond)
			servertest.Must(t, conn.Close())
		}
		for i := range sales {
			servertest.Eventually(t, "the retry is answered", func() bool {
				return r.Post(r.facturas(), factura, header, fmt.Sprint(sale, "-", i)).Status == r.success()
			})
		}
		r.WantTally(servertest.Times(sales))
	})
}
