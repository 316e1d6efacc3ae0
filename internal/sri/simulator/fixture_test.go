package simulator

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

const ruc = "1799999999001"

// start is still 2 January in Ecuador.
var start = time.Date(2027, 1, 3, 1, 30, 0, 0, time.UTC)

// tags turns "(a(b text))" into XML, so that the samples fit on a page.
func tags(text string) string {
	var out strings.Builder
	var open []string
	for text != "" {
		switch text[0] {
		case '(':
			end := strings.IndexAny(text[1:], " (") + 1
			open = append(open, text[1:end])
			out.WriteString("<" + text[1:end] + ">")
			text = strings.TrimPrefix(text[end:], " ")
			continue
		case ')':
			out.WriteString("</" + open[len(open)-1] + ">")
			open = open[:len(open)-1]
		case '\n', '\t':
		default:
			out.WriteByte(text[0])
		}
		text = text[1:]
	}
	return out.String()
}

const (
	buyer    = `(tipoIdentificacionComprador 04)(razonSocialComprador Ñandú &amp; Cía)(identificacionComprador 0991234567001)`
	modified = `(codDocModificado 01)(numDocModificado 001-001-000000001)(fechaEmisionDocSustento 01/01/2027)`
	ivaTotal = `(totalConImpuestos(totalImpuesto(codigo 2)(codigoPorcentaje 4)(baseImponible 20.40)(valor 3.06)))`
	ivaLine  = `(impuestos(impuesto(codigo 2)(codigoPorcentaje 4)(tarifa 15)(baseImponible 20.40)(valor 3.06)))`
	oneLine  = `(detalles(detalle(descripcion Arroz)(cantidad 3)(precioUnitario 7.77)(descuento 2.91)(precioTotalSinImpuesto 20.40)` + ivaLine + `))`
)

var bodies = map[string]string{
	"factura": `(infoFactura(fechaEmision 02/01/2027)` + buyer + `(totalSinImpuestos 20.00)(totalDescuento 1.00)
		(totalConImpuestos(totalImpuesto(codigo 2)(codigoPorcentaje 4)(baseImponible 22.00)(valor 3.30))
		(totalImpuesto(codigo 3)(codigoPorcentaje 3053)(baseImponible 20.00)(valor 2.00))
		(totalImpuesto(codigo 5)(codigoPorcentaje 5001)(baseImponible 6.00)(valor 0.12)))(propina 2.00)(importeTotal 27.42))
		(detalles(detalle(descripcion Gaseosa)(cantidad 6)(precioUnitario 3.50)(descuento 1.00)(precioTotalSinImpuesto 20.00)
		(impuestos(impuesto(codigo 2)(codigoPorcentaje 4)(tarifa 15)(baseImponible 22.00)(valor 3.30))
		(impuesto(codigo 3)(codigoPorcentaje 3053)(tarifa 10)(baseImponible 20.00)(valor 2.00))
		(impuesto(codigo 5)(codigoPorcentaje 5001)(tarifa 0.02)(baseImponible 6.00)(valor 0.12)))))`,
	"liquidacionCompra": `(infoLiquidacionCompra(fechaEmision 02/01/2027)(tipoIdentificacionProveedor 05)(razonSocialProveedor Ana)
		(identificacionProveedor 0960000016)(totalSinImpuestos 20.40)(totalDescuento 2.91)` + ivaTotal + `(importeTotal 23.46))` + oneLine,
	"notaCredito": `(infoNotaCredito(fechaEmision 02/01/2027)` + buyer + modified + `(totalSinImpuestos 20.40)(valorModificacion 23.46)` +
		ivaTotal + `(motivo Devolución))` + oneLine,
	"notaDebito": `(infoNotaDebito(fechaEmision 02/01/2027)` + buyer + modified + `(totalSinImpuestos 20.40)` + ivaLine + `(valorTotal 23.46))
		(motivos(motivo(razon Mora)(valor 20.00))(motivo(razon Envío)(valor 0.40)))`,
	"guiaRemision": `(infoGuiaRemision(dirPartida Quito)(razonSocialTransportista Ana)(tipoIdentificacionTransportista 05)(rucTransportista 0960000016)
		(fechaIniTransporte 03/01/2027)(fechaFinTransporte 04/01/2027)(placa ABC1234))(destinatarios(destinatario(identificacionDestinatario 0991234567001)
		(razonSocialDestinatario ACME)(dirDestinatario Loja)(motivoTraslado Venta)(detalles(detalle(descripcion Arroz)(cantidad 3)))))`,
	"comprobanteRetencion": `(infoCompRetencion(fechaEmision 02/01/2027)(tipoIdentificacionSujetoRetenido 04)(parteRel NO)(razonSocialSujetoRetenido ACME)
		(identificacionSujetoRetenido 0991234567001)(periodoFiscal 01/2027))(docsSustento(docSustento(codSustento 01)(codDocSustento 01)
		(numDocSustento 001001000000001)(fechaEmisionDocSustento 01/01/2027)(pagoLocExt 01)(totalSinImpuestos 100.00)(importeTotal 115.00)
		(impuestosDocSustento(impuestoDocSustento(codImpuestoDocSustento 2)(codigoPorcentaje 4)(baseImponible 100.00)(tarifa 15)(valorImpuesto 15.00)))
		(retenciones(retencion(codigo 1)(codigoRetencion 312)(baseImponible 100.00)(porcentajeRetener 2)(valorRetenido 2.00)))
		(pagos(pago(formaPago 20)(total 115.00)))))`,
}

var schemas = map[string]struct{ version, file string }{
	"factura": {"1.1.0", "factura_V1.1.0.xsd"}, "liquidacionCompra": {"1.1.0", "LiquidacionCompra_V1.1.0.xsd"},
	"notaCredito": {"1.1.0", "NotaCredito_V1.1.0.xsd"}, "notaDebito": {"1.0.0", "NotaDebito_V1.0.0.xsd"},
	"guiaRemision": {"1.1.0", "GuiaRemision_V1.1.0.xsd"}, "comprobanteRetencion": {"2.0.0", "ComprobanteRetencion_V2.0.0.xsd"},
}

type sample struct {
	clave  string
	signed []byte
}

// build signs a valid document after replacing pairs of texts in it. The edits
// reach the clave too, before its check digit is computed.
func build(t testing.TB, root string, secuencial int, edits ...string) sample {
	t.Helper()
	edit := strings.NewReplacer(edits...).Replace
	clave := edit(fmt.Sprintf("02012027%s%s1001001%09d876543211", kinds[root].codDoc, ruc, secuencial))
	clave += string(checkDigit(clave))
	issuer := fmt.Sprintf(`(infoTributaria(ambiente 1)(tipoEmision 1)(razonSocial EJEMPLO S.A.)(ruc %s)(claveAcceso CLAVE)(codDoc %s)
		(estab 001)(ptoEmi 001)(secuencial %09d)(dirMatriz Quito))`, ruc, kinds[root].codDoc, secuencial)
	text := fmt.Sprintf(`<%s id="comprobante" version="%s">%s<infoAdicional><campoAdicional nombre="Venta">V-%d</campoAdicional></infoAdicional></%[1]s>`,
		root, schemas[root].version, issuer+bodies[root], secuencial)
	signed, err := xadestest.Signer(t, ruc).Sign([]byte(strings.Replace(tags(edit(text)), "CLAVE", clave, 1)), start, 1)
	if err != nil {
		t.Fatal(err)
	}
	return sample{clave, signed}
}

// rig is a simulator on a fake clock, reached through the real client.
type rig struct {
	*Simulator
	t       *testing.T
	url     string
	client  *sri.Client
	elapsed atomic.Int64
}

func newRig(t *testing.T, faults Faults) *rig {
	t.Helper()
	r := &rig{t: t}
	r.Simulator = New(faults, func() time.Time { return start.Add(time.Duration(r.elapsed.Load())) })
	server := httptest.NewServer(r.Simulator)
	t.Cleanup(server.Close)
	r.url = server.URL
	var err error
	if r.client, err = sri.NewClient(server.URL+"/any/prefix", time.Minute); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) advance(d time.Duration) { r.elapsed.Add(int64(d)) }

// submit returns RECIBIDA, the code of a return, or the kind of an error.
func (r *rig) submit(s sample) string {
	reception, err := r.client.Submit(r.t.Context(), s.signed)
	switch {
	case err != nil:
		return kindOf(err)
	case reception.Received:
		return "RECIBIDA"
	}
	return reception.Messages[0].Codigo
}

// query returns the state of each entry, with only the code for a refusal.
func (r *rig) query(s sample) string {
	list, err := r.client.Authorizations(r.t.Context(), s.clave)
	if err != nil {
		return kindOf(err)
	}
	words := make([]string, len(list))
	for i, a := range list {
		if words[i] = string(a.State); a.State == sri.Refused {
			words[i] = a.Messages[0].Codigo
		}
	}
	return strings.Join(words, ",")
}

func (r *rig) consult(s sample) string {
	status, err := r.client.Status(r.t.Context(), s.clave)
	if err != nil {
		return kindOf(err)
	}
	return string(status)
}

func kindOf(err error) string {
	e, _ := errors.AsType[*sri.Error](err)
	return e.Kind
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
