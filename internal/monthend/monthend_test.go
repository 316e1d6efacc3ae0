package monthend_test

import (
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/monthend"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

type counts = map[monthend.Result]int

// heard is what a job told its listener.
type heard struct {
	mu      sync.Mutex
	total   int64
	results counts
	remarks map[string]string
}

func newHeard() *heard { return &heard{results: counts{}, remarks: map[string]string{}} }

func (h *heard) Expect(total int64) { h.total = total }

func (h *heard) Done(c *store.Comprobante, result monthend.Result, remark string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.results[result]++
	h.remarks[c.PublicID] = remark
}

func (h *heard) want(t *testing.T, results counts, remarks map[string]string) {
	t.Helper()
	if !maps.Equal(h.results, results) {
		t.Errorf("results %v, want %v: %v", h.results, results, h.remarks)
	}
	for id, text := range remarks {
		if !strings.Contains(h.remarks[id], text) {
			t.Errorf("the remark on %s is %q, want %q", id, h.remarks[id], text)
		}
	}
}

func scope(t testing.TB, e *servertest.Env, month string) (s monthend.Scope) {
	t.Helper()
	servertest.Must(t, s.Month.UnmarshalText([]byte(month)))
	var err error
	s.Accounts, err = store.Accounts(e.Server.DB.Read(t.Context()))
	servertest.Must(t, err)
	return s
}

// sale issues a factura, which the SRI's reception treats as told.
func sale(e *servertest.Env, reception ...simulator.Behaviour) wire.Comprobante {
	e.SRI.Script(simulator.Reception, reception...)
	return e.Issue(comprobante.Factura, servertest.Factura)
}

func replace(e *servertest.Env, rejected wire.Comprobante) wire.Comprobante {
	return e.Issue(comprobante.Factura, servertest.With(servertest.Factura, `"reemplaza_a":"`+rejected.ID+`"`))
}

func TestMonthIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"2027-01": "2027-01", "01/2027": "2027-01", "1/2027\r\n": "2027-01", "2027-1": "2027-01", "12/2026": "2026-12",
		"": "", "2027": "", "2027-13": "", "01/27": "", "2027/01": "", "2027-01-15": "", "15/01/2027": "", "enero": "",
	} {
		var month monthend.Month
		if err := month.UnmarshalText([]byte(text)); month.String() != want || (err == nil) != (want != "") {
			t.Errorf("%q is %q, %v; want %q", text, month, err, want)
		}
	}
}

func FuzzMonth(f *testing.F) {
	f.Add("2027-01")
	f.Add("02/2028")
	f.Fuzz(func(t *testing.T, text string) {
		var month, again monthend.Month
		if month.UnmarshalText([]byte(text)) == nil && (again.UnmarshalText([]byte(month.String())) != nil || again != month) {
			t.Errorf("%q is %q, which reads back as %q", text, month, again)
		}
	})
}

func resend(t *testing.T, e *servertest.Env, codigo string) (*heard, error) {
	h := newHeard()
	return h, monthend.Resend(t.Context(), &issuing.Service{DB: e.Server.DB}, e.Account, codigo, h)
}

func TestResendTakesOneCodeOfOneAccountOnce(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Meter(10)
		refused, returned := sale(e, simulator.Reject("39")), sale(e, simulator.Return("39"))
		otherCode, replaced := sale(e, simulator.Reject("52")), sale(e, simulator.Reject("39"))
		replacement := replace(e, replaced)
		e.AddCompany(servertest.OtherRUC)
		other := e.NewClient(servertest.OtherRUC, comprobante.Pruebas)
		e.SRI.Script(simulator.Reception, simulator.Reject("39"))
		theirs := other.Issue(comprobante.Factura, servertest.Factura)

		h, err := resend(t, e, "39")
		servertest.Must(t, err)
		h.want(t, counts{monthend.Resent: 2, monthend.Skipped: 1}, map[string]string{replaced.ID: "replaced by " + replacement.Numero})
		e.Await(refused.ID, store.Autorizado)
		e.Await(returned.ID, store.Autorizado)

		h, err = resend(t, e, "39")
		servertest.Must(t, err)
		h.want(t, counts{monthend.Skipped: 1}, nil)
		e.WantTally(servertest.Tally{Comprobantes: 6, Numbers: 6, Charges: 5, Submissions: 8})
		e.Await(otherCode.ID, store.NoAutorizado)
		other.Await(theirs.ID, store.NoAutorizado)
	})
}

func TestResendReportsWhatItCannotDo(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		whole := `{"motivo":"Devolución","factura_id":"` + sale(e).ID + `"}`
		e.SRI.Script(simulator.Reception, simulator.Reject("39"))
		excess := e.Issue(comprobante.NotaCredito, whole)
		e.Issue(comprobante.NotaCredito, whole)
		h, err := resend(t, e, "39")
		servertest.Must(t, err)
		h.want(t, counts{monthend.Failed: 1}, map[string]string{excess.ID: "no longer valid"})

		e.Clock.Set(e.Clock.Now().AddDate(100, 0, 0))
		if _, err := resend(t, e, "39"); err == nil || !strings.Contains(err.Error(), "company set") {
			t.Errorf("with an expired certificate: %v", err)
		}
	})
}
