package monthend_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/monthend"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
)

const pruebas = "pruebas-sin-validez-tributaria/" + servertest.RUC + "/"

type cells = map[string]string

type exported struct {
	*heard
	*zip.Reader
	t       *testing.T
	spanish bool
}

func export(t *testing.T, e *servertest.Env, month string, spanish bool) exported {
	t.Helper()
	var out bytes.Buffer
	h := newHeard()
	exporter := monthend.Exporter{DB: e.Server.DB, Catalog: e.Config.Catalog, Spanish: spanish, Listener: h}
	servertest.Must(t, exporter.Run(t.Context(), scope(t, e, month), &out))
	archive, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	servertest.Must(t, err)
	return exported{h, archive, t, spanish}
}

func (x exported) read(path string) string {
	x.t.Helper()
	content, err := fs.ReadFile(x, path)
	servertest.Must(x.t, err)
	return string(content)
}

// wantRows fails the test unless a CSV file has these rows, with at least these cells.
func (x exported) wantRows(path string, want ...cells) {
	x.t.Helper()
	text, marked := strings.CutPrefix(x.read(path), "\uFEFF")
	reader := csv.NewReader(strings.NewReader(text))
	if x.spanish {
		reader.Comma = ';'
	}
	rows, err := reader.ReadAll()
	if err != nil || !marked || len(rows) != len(want)+1 || strings.Count(text, "\r\n") != len(rows) {
		x.t.Fatalf("%s: %v, want %d rows: %q", path, err, len(want), text)
	}
	for i, row := range want {
		for heading, cell := range row {
			if column := slices.Index(rows[0], heading); column < 0 || rows[i+1][column] != cell {
				x.t.Errorf("%s, row %d: want %s = %q in %q", path, i+1, heading, cell, rows[i+1])
			}
		}
	}
}

func write(t testing.TB, e *servertest.Env, statement string, args ...any) {
	t.Helper()
	servertest.Must(t, e.Server.DB.Write(t.Context(), func(tx *database.Tx) error {
		tx.Exec(statement, args...)
		return nil
	}))
}

func TestExportGivesTheAccountantEachType(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		factura := e.Issue(comprobante.Factura, `{"referencia":"00123","tipo_identificacion":"04","identificacion":"0991234567001",
			"razon_social":"Ñandú, \"Sur\"","propina":1,"detalles":[
			{"codigo_principal":"A","descripcion":"a","cantidad":1,"precio_unitario":100,"tarifa_iva":15,"ice":{"codigo":"3031","tarifa":10}},
			{"codigo_principal":"B","descripcion":"b","cantidad":1,"precio_unitario":40,"tarifa_iva":5},
			{"codigo_principal":"C","descripcion":"c","cantidad":1,"precio_unitario":9,"descuento":2,"tarifa_iva":0},
			{"codigo_principal":"D","descripcion":"d","cantidad":1,"precio_unitario":3,"tarifa_iva":"exento"}]}`)
		e.Issue(comprobante.NotaCredito, `{"motivo":"Devolución","factura_id":"`+factura.ID+`","detalles":[
			{"codigo_principal":"B","descripcion":"b","cantidad":1,"precio_unitario":20,"tarifa_iva":5}]}`)
		e.Issue(comprobante.NotaDebito, `{"tipo_identificacion":"04","identificacion":"0991234567001","razon_social":"ACME",
			"documento_modificado":{"numero":"001-002-000000007","fecha_emision":"2026-06-15"},"motivos":[{"razon":"Mora","valor":10,"tarifa_iva":15}]}`)
		for _, tipo := range []comprobante.Tipo{comprobante.Retencion, comprobante.GuiaRemision, comprobante.LiquidacionCompra} {
			e.Issue(tipo, servertest.Example(t, tipo))
		}
		sale(e, simulator.Reject("39"))
		e.SRI.Script(simulator.Reception, simulator.Reject("39"))
		e.Issue(comprobante.Retencion, servertest.Example(t, comprobante.Retencion))

		x := export(t, e, "2027-01", false)
		x.wantRows(pruebas+"comprobantes.csv", cells{
			"Ambiente": "pruebas", "RUC del emisor": "'" + servertest.RUC, "Tipo": "Factura", "Número": "001-001-000000001",
			"Fecha de emisión": "2027-01-04", "Estado": "AUTORIZADO", "Validez tributaria": "No", "Clave de acceso": "'" + factura.ClaveAcceso,
			"Identificación": "'0991234567001", "Razón social": `Ñandú, "Sur"`, "Referencia": "'00123", "Subtotal": "150.00", "Descuento": "2.00",
			"Base IVA 15%": "110.00", "IVA 15%": "16.50", "Base IVA 5%": "40.00", "IVA 5%": "2.00", "Base IVA 0%": "7.00",
			"Base exenta de IVA": "3.00", "IVA total": "18.50", "ICE": "10.00", "Propina": "1.00", "Total": "179.50",
			"Fecha de autorización": factura.Autorizacion.Fecha.Format(time.DateTime),
		},
			cells{"Documento modificado": factura.Numero, "Fecha del documento modificado": "2027-01-04", "Motivo": "Devolución", "Total": "21.00"},
			cells{"Documento modificado": "001-002-000000007", "Fecha del documento modificado": "2026-06-15", "Motivo": "Mora", "Total": "11.50"},
			cells{"Total": "65.00"}, cells{"Tipo": "Guía de remisión"}, cells{"Tipo": "Liquidación de compra"},
			cells{"Estado": "NO_AUTORIZADO", "Fecha de autorización": ""}, cells{"Estado": "NO_AUTORIZADO"})
		x.wantRows(pruebas+"retenciones.csv",
			cells{"Impuesto": "Renta", "Código de retención": "'312", "Base imponible": "1000.00", "Valor retenido": "20.00", "Número del documento": "'002001000018734"},
			cells{"Impuesto": "IVA", "Valor retenido": "45.00", "Período fiscal": "'01/2027", "Fecha del documento": "2026-06-15"},
			cells{"Estado": "NO_AUTORIZADO"}, cells{"Estado": "NO_AUTORIZADO"})
		const concepto = "Concepto (solo autorizados)"
		x.wantRows(pruebas+"resumen.csv",
			cells{"Cantidad": "1", "Total": "65.00"}, cells{concepto: "Factura", "Cantidad": "1", "Total": "179.50"}, nil, nil, nil, nil,
			cells{concepto: "Retenido: IVA código 1", "Total": "45.00"}, cells{concepto: "Retenido: Renta código 312", "Subtotal": "1000.00", "Total": "20.00"},
			cells{"Cantidad": "3", "Base IVA 15%": "120.00", "IVA 15%": "18.00", "Base IVA 5%": "20.00", "IVA total": "19.00", "Total": "170.00"})
		export(t, e, "01/2027", true).wantRows(pruebas+"comprobantes.csv", cells{"Total": "179,50", "Razón social": `Ñandú, "Sur"`}, nil, nil, nil, nil, nil, nil, nil)
	})
}

func TestExportKeepsStatesEnvironmentsAndMonthsApart(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Issue(comprobante.Factura, servertest.With(servertest.Factura, `"fecha_emision":"2026-12-31"`))
		annulled, rejected := sale(e), sale(e, simulator.Return("35"))
		good := replace(e, rejected)
		e.SRI.Annul(annulled.ClaveAcceso)
		e.Post("/v1/comprobantes/"+annulled.ID+"/consultar", "").Want(http.StatusOK)
		// The simulator refuses produccion, so these are authorised by hand.
		live := e.NewClient(servertest.RUC, comprobante.Produccion)
		servertest.Must(t, e.Server.Tenants.SetSeries(t.Context(), store.SeriesKey{AccountID: live.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}, 1))
		valid := live.Issue(comprobante.Factura, servertest.Factura)
		live.Issue(comprobante.Factura, servertest.Factura)
		write(t, e, `UPDATE comprobantes SET estado = 'AUTORIZADO' WHERE public_id = ?`, valid.ID)
		e.SRI.SetFaults(simulator.Faults{Processing: time.Hour})
		pending := e.Await(e.Post("/api/v1/facturas", servertest.Factura).Comprobante().ID, store.EnProceso)

		x := export(t, e, "2027-01", false)
		x.want(t, counts{monthend.Exported: 6}, nil)
		var rows []cells
		for i, clave := range []string{annulled.ClaveAcceso, rejected.ClaveAcceso, good.ClaveAcceso, pending.ClaveAcceso} {
			path := []string{"anulados", "rechazados", "autorizados", "pendientes"}[i] + "/facturas/" + clave + ".xml"
			if x.read(pruebas+path) != e.Get("/v1/comprobantes/"+clave+"/xml").Body {
				t.Errorf("%s is not the XML that the API gives", path)
			}
			rows = append(rows, cells{"Archivo": path})
		}
		rows[2]["Observaciones"] = "Reemplaza a " + rejected.Numero + " (DEVUELTO)."
		x.wantRows(pruebas+"comprobantes.csv", rows...)
		x.wantRows(pruebas+"resumen.csv", cells{"Total": "86.25"}, cells{"Total": "86.25"})
		x.wantRows("produccion/"+servertest.RUC+"/comprobantes.csv", cells{"Validez tributaria": "Sí"}, cells{"Validez tributaria": "No"})
		if len(x.File) != 10 || x.total != 6 {
			t.Errorf("%d files for %d comprobantes", len(x.File), x.total)
		}
		export(t, e, "2026-12", false).wantRows(pruebas+"comprobantes.csv", cells{"Fecha de emisión": "2026-12-31"})
		exporter := monthend.Exporter{DB: e.Server.DB, Listener: newHeard()}
		if err := exporter.Run(t.Context(), scope(t, e, "2026-11"), io.Discard); !errors.Is(err, monthend.ErrEmpty) {
			t.Errorf("an empty month gives %v", err)
		}
	})
}

func TestNoCellIsAFormulaHoweverTheLineIsSplit(t *testing.T) {
	formula := regexp.MustCompile(`[,;\t\n][" ]*[-=+@]`)
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		var rows []cells
		for name, want := range map[string]string{
			"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t =1": "'=1", "＝1": "'＝1", "'t Hooft": "''t Hooft", "1E5": "'1E5",
			"<script>alert(1)</script>": "'<script>alert(1)</script>", "Ana\r\n=2+2": "Ana =2+2", "a;=1+1": "a;'=1+1", `a,"=1+1`: `a,'"=1+1`,
		} {
			quoted, _ := json.Marshal(name)
			e.Issue(comprobante.Factura, servertest.With(strings.Replace(servertest.Factura, `"ACME S.A."`, string(quoted), 1), `"referencia":`+string(quoted)))
			rows = append(rows, cells{"Razón social": want})
		}
		for _, spanish := range []bool{false, true} {
			x := export(t, e, "2027-01", spanish)
			x.wantRows(pruebas+"comprobantes.csv", rows...)
			if found := formula.FindString(x.read(pruebas + "comprobantes.csv")); found != "" {
				t.Errorf("a formula starts at %q", found)
			}
		}
	})
}

func TestExportGoesOnPastWhatHasNoXML(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		damaged := e.Issue(comprobante.NotaCredito, servertest.Example(t, comprobante.NotaCredito))
		write(t, e, `UPDATE versions SET document = ?`, []byte("damaged"))
		unsigned := sale(e)
		write(t, e, `DELETE FROM signatures WHERE comprobante_id IN (SELECT id FROM comprobantes WHERE public_id = ?)`, unsigned.ID)
		write(t, e, `UPDATE comprobantes SET estado = 'PENDIENTE' WHERE public_id = ?`, unsigned.ID)
		sale(e)
		x := export(t, e, "2027-01", false)
		x.want(t, counts{monthend.Failed: 1, monthend.Unsigned: 1, monthend.Exported: 1}, map[string]string{damaged.ID: "unavez verify"})
		x.wantRows(pruebas+"comprobantes.csv",
			cells{"Observaciones": "No se pudo leer su XML.", "Archivo": "", "Total": "48.30"}, cells{"Observaciones": "Aún no está firmado.", "Archivo": ""}, nil)
	})
}

func BenchmarkExport(b *testing.B) {
	const size = 1000
	e := servertest.Start(b, database.Options{Dir: b.TempDir()})
	e.SRI.SetFaults(simulator.Faults{Trust: true})
	for range size {
		e.Issue(comprobante.Factura, servertest.Example(b, comprobante.Factura))
	}
	exporter := monthend.Exporter{DB: e.Server.DB, Catalog: e.Config.Catalog, Listener: newHeard()}
	for b.Loop() {
		servertest.Must(b, exporter.Run(b.Context(), scope(b, e, "2027-01"), io.Discard))
	}
	b.ReportMetric(float64(size*b.N)/b.Elapsed().Seconds(), "comprobantes/s")
}
