package notify_test

import (
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/notify"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
)

// BenchmarkSettled is the cost of a final state until all that it causes is
// delivered and recorded, on SQLite. The receivers run in the same process.
func BenchmarkSettled(b *testing.B) {
	for _, listener := range []string{"nobody", "webhook", "mail"} {
		b.Run(listener, func(b *testing.B) {
			e := servertest.Start(b, database.Options{Dir: b.TempDir()}, newPostOffice(b, "starttls").use)
			client, body := production(b, e), servertest.Factura
			switch listener {
			case "webhook":
				subscribe(client, newReceiver(b, nil).url)
			case "mail":
				body = forAna
			}
			db := e.Server.DB
			c, err := store.FindComprobante(db.Read(b.Context()), client.Account.ID, client.Issue(comprobante.Factura, body).ID)
			servertest.Must(b, err)
			b.ReportAllocs()
			b.ResetTimer()
			servertest.Must(b, db.Write(b.Context(), func(tx *database.Tx) (err error) {
				for i := 0; i < b.N && err == nil; i++ {
					err = notify.Settled(tx, c)
				}
				return err
			}))
			servertest.Eventually(b, "all is delivered", func() bool { return e.Count(`SELECT count(*) FROM (SELECT 1 FROM outbox LIMIT 1) AS job`) == 0 })
		})
	}
}
