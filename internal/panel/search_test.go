package panel_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server/servertest"
)

func TestSearch(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		perez := e.Post("/v1/comprobantes/facturas", servertest.With(sale("José Pérez Muñoz", "1799999991001"), `"referencia":"PED 7"`),
			"Idempotency-Key", "order-90210").Want(http.StatusCreated).Comprobante()
		e.Clock.Advance(24 * time.Hour)
		acme := rejected(e, servertest.With(servertest.Factura, `"referencia":"1"`))
		branch := e.Issue(comprobante.Factura, servertest.With(sale("100% Café", "0199999992001"), `"establecimiento":"002"`))
		note := e.Issue(comprobante.NotaCredito, `{"motivo":"Devolución","factura_id":"`+perez.ID+`"}`)
		v := signIn(t, e.Client)
		for query, want := range map[string][]string{
			"":                           {note.ID, branch.ID, acme.ID, perez.ID},
			"q=001-001-000000002":        {acme.ID},
			"q=001001000000002":          {acme.ID},
			"q=+2-1-1+":                  {branch.ID},
			"q=002–001–000000001":        {branch.ID},
			"q=000-000-1":                nil,
			"q=1":                        {note.ID, branch.ID, acme.ID, perez.ID}, // three numbers and a referencia
			"q=01&tipo=factura":          {branch.ID, perez.ID},
			"q=01&hasta=2027-01-04":      {perez.ID},
			"q=01&desde=2027-01-05":      {note.ID, branch.ID},
			"q=2&estado=AUTORIZADO":      nil,
			"q=01&cursor=" + branch.ID:   {perez.ID},
			"q=179999999-1001":           {note.ID, perez.ID},
			"q=MUNOZ+jose":               {note.ID, perez.ID},
			"q=josé&tipo=nota_credito":   {note.ID},
			"q=%25":                      {branch.ID},
			"q=_":                        nil,
			"q=-":                        nil,
			"q=%CC%81":                   nil,
			"q=PED++7":                   {perez.ID},
			"q=order-90210":              {perez.ID},
			"estado=RECHAZADO":           {acme.ID},
			"estado=EN_COLA":             nil,
			"hasta=04/01/2027&estado=":   {perez.ID},
			"desde=2027-01-05&q=p%C3%A9": {note.ID},
		} {
			if got := listed(v.get("/panel/comprobantes?" + query).Want(http.StatusOK)); !slices.Equal(got, want) {
				t.Errorf("%q finds %v, want %v", query, got, want)
			}
		}
		for _, text := range []string{acme.ID, strings.ToUpper(acme.ID), acme.ClaveAcceso, acme.ClaveAcceso[:20] + " " + acme.ClaveAcceso[20:]} {
			says(t, v.follow(v.get("/panel/comprobantes?q="+url.QueryEscape(text))), "Clave de acceso "+acme.ClaveAcceso)
		}
		for query, problem := range map[string]string{
			"q=%00": "debe ser un texto", "q=%FF": "debe ser un texto", "q=" + strings.Repeat("a", 301): "hasta 300",
			"estado=X": "Ese estado no existe", "tipo=X": "Ese tipo no existe", "desde=ayer": "deben ser fechas", "hasta=2027-02-30": "deben ser fechas",
			"desde=2027-01-05&hasta=2027-01-04": "es posterior",
		} {
			page := v.get("/panel/comprobantes?" + query).Want(http.StatusBadRequest)
			says(t, page, problem)
			omits(t, page, "cmp_")
		}
	})
}

func TestPagingKeepsTheSearch(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		var want []string
		for i := range 40 {
			name := []string{"Ana Vera", "Luis Vera", "Vera Hermanos", "Otro"}[i%4]
			c := e.Post("/api/v1/facturas", sale(name, fmt.Sprintf("179999998%d001", i%4))).Want(http.StatusAccepted).Comprobante()
			if name != "Otro" {
				want = slices.Insert(want, 0, c.ID)
			}
		}
		v := signIn(t, e.Client)
		first := v.get("/panel/comprobantes?q=vera")
		second := v.get(html.UnescapeString(nextLink.FindStringSubmatch(first.Body)[1]))
		if got := append(listed(first), listed(second)...); !slices.Equal(got, want) || nextLink.MatchString(second.Body) {
			t.Errorf("the pages list %v, want %v", got, want)
		}
	})
}

func TestSearchSaysWhenItLeavesNamesOut(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		c := e.Issue(comprobante.Factura, sale("Zoila Vera", "1799999991001"))
		servertest.Must(t, e.Server.DB.Write(t.Context(), func(tx *database.Tx) error {
			tx.Exec(`INSERT INTO parties `+counting(30_000)+` SELECT ?, 'cliente ' || n, 'P' || n FROM numbers`, e.Account.ID)
			return nil
		}))
		v := signIn(t, e.Client)
		says(t, v.get("/panel/comprobantes?q=cliente"), "Más de 20 clientes")
		says(t, v.get("/panel/comprobantes?q=zoila"), c.Numero)
		says(t, v.get("/panel/comprobantes?q=vera"), "Buscar dentro de todos los nombres", "Ningún comprobante")
		thorough := v.get("/panel/comprobantes?q=vera&nombres=todos")
		says(t, thorough, c.Numero)
		omits(t, thorough, "todos los nombres")
	})
}

// counting starts a query on a table of the numbers from 1.
func counting(last int) string {
	return fmt.Sprintf(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)`, last)
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{"001-001-000000001", "#1", "acme s", "100%!_", "\xff", "999999999999999"} {
		f.Add(seed)
	}
	e := servertest.Start(f, database.Options{Dir: f.TempDir()})
	e.Issue(comprobante.Factura, servertest.Factura)
	v := signIn(f, e.Client)
	f.Fuzz(func(t *testing.T, text string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, e.URL+"/panel/comprobantes?q="+url.QueryEscape(text), nil)
		servertest.Must(t, err)
		request.Header.Set("Cookie", v.cookie)
		response, err := http.DefaultTransport.RoundTrip(request)
		servertest.Must(t, err)
		defer response.Body.Close()
		if response.StatusCode >= http.StatusInternalServerError {
			t.Errorf("status %d", response.StatusCode)
		}
	})
}
