package issuing_test

import (
	"crypto/rand"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// BenchmarkIssue is the transaction alone, with no HTTP and no signing, for
// profiling. Its rules are tested through HTTP, in the package api.
func BenchmarkIssue(b *testing.B) {
	options := database.Options{Dir: b.TempDir()}
	e := servertest.Start(b, options)
	e.Meter(int64(b.N))
	servertest.Must(b, e.Server.Close())
	service := issuing.Service{DB: dbtest.Open(b, options), Catalog: comprobante.DefaultCatalog()}
	caller := &store.APIKey{ID: 1, Account: *e.Account}
	body, err := jsontree.Parse([]byte(servertest.Factura))
	servertest.Must(b, err)

	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			request := issuing.Request{Dialect: wire.Emitoo, Caller: caller, Tipo: comprobante.Factura, Key: rand.Text(), Body: body}
			if result, err := service.Issue(b.Context(), request); err != nil || result.Comprobante == nil {
				b.Errorf("got %+v, %v", result, err)
			}
		}
	})
}
