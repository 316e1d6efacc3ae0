package panel_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server/servertest"
)

const (
	stored  = 1_000_000
	backlog = 100_000
)

// BenchmarkPages serves one account of a million comprobantes, of which half are
// to consumidor final and the rest each to a buyer of their own.
func BenchmarkPages(b *testing.B) {
	for _, engine := range []string{"sqlite", "postgres"} {
		for _, days := range []int{1, 30} {
			b.Run(fmt.Sprint(engine, "/", days, "days"), func(b *testing.B) {
				options := database.Options{Dir: b.TempDir()}
				if engine == "postgres" {
					options = dbtest.Postgres(b)
				}
				e := servertest.Start(b, options)
				c := e.Issue(comprobante.Factura, servertest.Factura)
				fill(b, e, days)
				benchmarkPages(b, signIn(b, e.Client), pageOf(c))
			})
		}
	}
}

func benchmarkPages(b *testing.B, v *visitor, one string) {
	paths := []string{"/panel", "/panel/atencion", one, "/panel/entregas"}
	for _, query := range []string{
		"", "cursor=cmp_500000", "q=123", "q=PED-777777", "q=9999999999999", "q=consumidor", "q=cliente", "q=nadie", "q=nadie&nombres=todos",
		"estado=RECHAZADO", "estado=EN_COLA", "estado=AUTORIZADO&desde=2027-01-04", "estado=EN_COLA&tipo=retencion", "q=9999999999999&estado=ANULADO",
	} {
		paths = append(paths, "/panel/comprobantes?"+query)
	}
	for _, path := range paths {
		b.Run(strings.ReplaceAll(path[1:], "/", "_"), func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				start := time.Now()
				v.get(path).Want(http.StatusOK)
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(took[0].Seconds()*1000, "best-ms")
		})
	}
}

// fill copies the first comprobante, with no work in the outbox, so that the backlog stays.
func fill(b *testing.B, e *servertest.Env, days int) {
	var statements []string
	const step = 20_000
	for from := 0; from < stored; from += step {
		day := comprobante.Date("2027-01-04").AddDays((from/step+1)*days*step/(stored+1) + 1 - days)
		statements = append(statements, fmt.Sprintf(`INSERT INTO comprobantes %s SELECT n + 1, 'cmp_' || n, account_id, series_id, n + 1, tipo, clave, '%s',
			CASE WHEN n > %d THEN 'PENDIENTE' WHEN n %% 1000 = 1 THEN 'DEVUELTO' ELSE estado END, 1, 'PED-' || n,
			CASE WHEN n %% 2 = 0 THEN '9999999999999' ELSE 'P' || n END, '', '', 0, 0, metered, '', authorized_at, created_at, 2
			FROM (SELECT n + %d AS n FROM numbers) AS page, comprobantes WHERE id = 1`, counting(step), day, stored-backlog, from))
		page := fmt.Sprintf(` WHERE c.id BETWEEN %d AND %d`, from+2, from+step+1)
		statements = append(statements,
			`INSERT INTO versions SELECT c.id, 1, (SELECT summary FROM versions WHERE comprobante_id = 1), '' FROM comprobantes c`+page,
			`INSERT INTO events SELECT c.id, 1, c.created_at - 3600000, c.estado, '' FROM comprobantes c`+page,
			`INSERT INTO parties SELECT account_id, 'cliente apellido ' || id, identificacion FROM comprobantes c`+page+` AND id % 2 = 0`,
			`INSERT INTO deliveries SELECT id, 'ent_' || id, account_id, 0, id, 'comprobante.autorizado', 'ana@example.com',
				CASE WHEN id % 1000 = 0 THEN 'FALLIDA' ELSE 'ENTREGADA' END, '', created_at, created_at, 0, NULL FROM comprobantes c`+page)
	}
	for _, statement := range append(statements, `DELETE FROM series_days`,
		`INSERT INTO parties SELECT account_id, 'consumidor final', '9999999999999' FROM comprobantes WHERE id = 1`,
		`INSERT INTO series_days SELECT account_id, fecha, series_id, count(*), min(id), max(id) FROM comprobantes WHERE id > 1 GROUP BY 1, 2, 3`,
	) {
		servertest.Must(b, e.Server.DB.Write(b.Context(), func(tx *database.Tx) error {
			tx.Exec(statement)
			return nil
		}))
	}
	if url := e.Config.Database.URL; url != "" { // as autovacuum soon would
		conn, err := pgx.Connect(b.Context(), url)
		servertest.Must(b, err)
		defer conn.Close(b.Context())
		_, err = conn.Exec(b.Context(), `VACUUM ANALYZE`)
		servertest.Must(b, err)
	}
}
