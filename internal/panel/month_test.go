package panel_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

func setCertificate(t testing.TB, e *servertest.Env, life time.Duration) {
	t.Helper()
	signer, err := xades.Open(xadestest.P12(t, servertest.RUC, e.Clock.Now().Add(life)), xadestest.Password, e.Clock.Now())
	servertest.Must(t, err)
	servertest.Must(t, e.Server.Tenants.SetCompany(t.Context(), servertest.RUC, tenants.CompanyChange{Signer: signer}))
}

// fillMonth gives the pictures a month of an invented shop.
func fillMonth(t *testing.T, e *servertest.Env) {
	setCertificate(t, e, 25*24*time.Hour)
	servertest.Must(t, e.Server.Tenants.SetCompany(t.Context(), servertest.RUC, tenants.CompanyChange{
		Edit: func(emisor *comprobante.Emisor) { emisor.RazonSocial = "Tostaduría Quinde S.A." },
	}))
	_, err := e.Server.Tenants.AddCredits(t.Context(), e.Account.ID, 5000)
	servertest.Must(t, err)
	names := []string{"Hostal Mirador del Volcán", "Panadería Trigo y Canela", "Restaurante La Olla Azul", "Oficinas Guayacán Cía. Ltda.", "Mercadito Las Tolas"}
	random, end, order := rand.New(rand.NewPCG(1, 2)), e.Clock.Now(), 19800
	for ago := 29; ago >= 0; ago-- {
		e.Clock.Set(end.AddDate(0, 0, -ago))
		sales := 22 + random.IntN(16)
		if weekday := e.Clock.Now().In(ecuador.Zone).Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			sales /= 3
		}
		if ago == 5 || ago == 3 { // a key that comes back after its life
			e.Post("/v1/comprobantes/facturas", sale(names[0], "1799999980001"), "Idempotency-Key", "pedido-20455").Want(http.StatusCreated)
		}
		for range sales {
			order++
			buyer := order % len(names)
			body := strings.Replace(sale(names[buyer], fmt.Sprintf("179999998%d001", buyer)), "75.0", fmt.Sprint(12+random.IntN(400)), 1)
			body = servertest.With(body, fmt.Sprintf(`"referencia":"PED-%d"`, order))
			if ago == 11 && random.IntN(4) == 0 {
				body = servertest.With(body, `"reemplaza_a":"`+rejected(e, body).ID+`"`)
			}
			if c := e.Issue(comprobante.Factura, body); random.IntN(60) == 0 {
				annul(t, e, c.ID, c.ClaveAcceso)
			}
		}
	}
}

func annul(t testing.TB, e *servertest.Env, id, clave string) {
	t.Helper()
	e.SRI.Annul(clave)
	e.Post("/api/v1/comprobantes/"+id+"/consultar", "").Want(http.StatusOK)
	e.Await(id, store.Anulado)
}
