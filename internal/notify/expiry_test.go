package notify_test

import (
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/notify"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

func TestExpiryIsAnnouncedOncePerCertificateAndWebhook(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		install := func(notAfter time.Time) {
			signer, err := xades.Open(xadestest.P12(t, servertest.RUC, notAfter), xadestest.Password, e.Clock.Now())
			servertest.Must(t, err)
			servertest.Must(t, e.Server.Tenants.SetCompany(t.Context(), servertest.RUC, tenants.CompanyChange{Signer: signer}))
		}
		// Several servers look at once, and then there are so many deliveries and lines in the log.
		check := func(deliveries, lines int) {
			t.Helper()
			var nodes sync.WaitGroup
			for range 4 {
				node, err := notify.New(e.Server.DB, nil, notify.Config{Log: slog.New(slog.NewJSONHandler(e.Log, nil))})
				servertest.Must(t, err)
				nodes.Go(func() {
					if err := node.WarnOfExpiry(t.Context()); err != nil {
						t.Error(err)
					}
				})
			}
			nodes.Wait()
			equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), deliveries)
			servertest.Eventually(t, "the log has its warnings", func() bool { return strings.Count(e.Log.String(), "about to expire") == lines })
		}
		r := newReceiver(t, nil)
		hook := subscribe(e.Client, r.url)
		subscribe(e.Client, r.url, "comprobante.autorizado")
		expiry := e.Clock.Now().Add(30*day + time.Hour).Truncate(time.Second)
		install(expiry)
		check(0, 0)

		e.Clock.Advance(time.Hour)
		e.Restart() // a server looks by itself
		p := r.await(t, 1)[0]
		n := notification[wire.CertificadoPorVencer](t, p)
		equal(t, "event", n.Type == store.EventPorVencer && n.Data.RUC == servertest.RUC && n.Data.VenceEn.Equal(expiry), true)
		equal(t, "signed", p.signedBy(t, hook.Secreto), true)
		e.Restart()
		install(expiry)
		check(1, 1)

		subscribe(production(t, e), r.url, "certificado.por_vencer")
		check(2, 1)
		install(expiry.Add(365 * day))
		check(2, 1)
		e.Clock.Advance(365 * day)
		check(4, 2)
	}, allowLoopback)
}
