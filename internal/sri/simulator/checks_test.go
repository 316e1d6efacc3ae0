package simulator

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

func TestSamplesPassTheOfficialSchemas(t *testing.T) {
	t.Parallel()
	for root, schema := range schemas {
		file := testkit.TempFile(t, root+".xml", build(t, root, 1).signed)
		testkit.Run(t, "xmllint", "--noout", "--nonet", "--schema", testkit.Shared(t, "sri", "xsd", schema.file), file)
	}
}

func TestEveryTypeIsAuthorised(t *testing.T) {
	t.Parallel()
	r := newRig(t, Faults{})
	for root := range bodies {
		s := build(t, root, 1)
		expect(t, r.submit(s), "RECIBIDA")
		list, err := r.client.Authorizations(t.Context(), s.clave)
		if err != nil || len(list) != 1 {
			t.Fatalf("%s: %v, %v", root, list, err)
		}
		if a := list[0]; a.State != sri.Authorized || a.Numero != s.clave || !a.Fecha.Equal(start) || !bytes.Equal(a.Comprobante, s.signed) {
			t.Errorf("%s: %s at %s, %v", root, a.State, a.Fecha, a.Messages)
		}
	}
}

func TestCheckDigitOfRealClaves(t *testing.T) {
	t.Parallel()
	for _, clave := range []string{
		"3108202004099215390300120010060000024868331943317",
		"1811202301179001691900120721260002540020711013510",
		"0202202101099255878400120010020000016100000007211",
	} {
		expect(t, checkDigit(clave[:48]), clave[48])
	}
}

func TestChecks(t *testing.T) {
	t.Parallel()
	const ok = "/AUTORIZADO"
	final := []string{"Comprador 04", "Comprador 07", "0991234567001", consumidorFinal}
	for name, c := range map[string]struct {
		root  string
		edits []string
		want  string // code at reception, or slash and result of the query
	}{
		"production":         {"factura", []string{"ambiente 1", "ambiente 2"}, "35"},
		"production clave":   {"factura", []string{ruc + "1", ruc + "2"}, "35"},
		"unknown root":       {"factura", []string{"<factura", "<recibo", "</factura", "</recibo"}, "47"},
		"unknown version":    {"factura", []string{`"1.1.0"`, `"9.0.0"`}, "36"},
		"wrong codDoc":       {"factura", []string{"codDoc 01", "codDoc 04"}, "35"},
		"no header":          {"factura", []string{"infoFactura", "infoNotaDebito"}, "35"},
		"no lines":           {"factura", []string{"(detalles", "(otros"}, "35"},
		"no total":           {"notaDebito", []string{"(valorTotal 23.46)", ""}, "35"},
		"negative":           {"factura", []string{"propina 2", "propina -2"}, "35"},
		"exponent":           {"factura", []string{"cantidad 6", "cantidad 6e999999999"}, "35"},
		"too large":          {"factura", []string{"Gaseosa", strings.Repeat("x", maxDocument)}, "26"},
		"large":              {"factura", []string{"Gaseosa", strings.Repeat("xy", maxDocument/3)}, ok},
		"date by UTC":        {"factura", []string{"02/01/", "03/01/", "02012027", "03012027"}, "65"},
		"90 days old":        {"factura", []string{"02/01/2027", "04/10/2026", "02012027", "04102026"}, ok},
		"91 days old":        {"factura", []string{"02/01/2027", "03/10/2026", "02012027", "03102026"}, "65"},
		"ISO date":           {"factura", []string{"02/01/2027", "2027-01-02"}, "67"},
		"early transport":    {"guiaRemision", []string{"03/01/2027", "01/01/2027"}, "82"},
		"clave's date":       {"factura", []string{"02012027", "01012027"}, "/58"},
		"clave's series":     {"factura", []string{"estab 001", "estab 002"}, "/58"},
		"consumidor final":   {"factura", final, ok},
		"final over limit":   {"factura", append([]string{"27.42", "50.01"}, final...), "/69"},
		"final credited":     {"notaCredito", final, "/69"},
		"final as a RUC":     {"factura", final[2:], "/69"},
		"cédula as a RUC":    {"liquidacionCompra", []string{"Proveedor 05", "Proveedor 04"}, "/69"},
		"a cent off":         {"factura", []string{"27.42", "27.43"}, ok},
		"two cents off":      {"factura", []string{"27.42", "27.44"}, "/52"},
		"line":               {"factura", []string{"cantidad 6", "cantidad 7"}, "/52"},
		"discount":           {"factura", []string{"totalDescuento 1", "totalDescuento 4"}, "/52"},
		"ICE out of base":    {"factura", []string{"22.00", "20.00", "3.30", "3.00", "27.42", "27.12"}, "/52"},
		"IVA":                {"factura", []string{"3.30", "3.40", "27.42", "27.52"}, "/52"},
		"rate against code":  {"factura", []string{"tarifa 15", "tarifa 12"}, "/52"},
		"tax left out":       {"factura", []string{"(totalImpuesto(codigo 5)(codigoPorcentaje 5001)(baseImponible 6.00)(valor 0.12))", "", "27.42", "27.30"}, "/52"},
		"propina":            {"factura", []string{"propina 2", "propina 3", "27.42", "28.42"}, "/52"},
		"liquidación total":  {"liquidacionCompra", []string{"23.46", "23.00"}, "/52"},
		"credit total":       {"notaCredito", []string{"23.46", "23.00"}, "/52"},
		"debit motivos":      {"notaDebito", []string{"valor 0.40", "valor 0.50"}, "/52"},
		"withheld":           {"comprobanteRetencion", []string{"valorRetenido 2.00", "valorRetenido 1.75"}, "/52"},
		"class of residents": {"comprobanteRetencion", []string{"(parteRel", "(tipoSujetoRetenido 01)(parteRel"}, "/52"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, s := newRig(t, Faults{}), build(t, c.root, 1, c.edits...)
			expect(t, strings.TrimPrefix(r.submit(s), "RECIBIDA")+strings.TrimSuffix("/"+r.query(s), "/"), c.want)
		})
	}
}

func TestWrongCheckDigit(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{}), build(t, "factura", 1)
	wrong := s.clave[:48] + string(s.clave[48]^1)
	s = sample{wrong, bytes.Replace(s.signed, []byte(s.clave), []byte(wrong), 1)}
	expect(t, r.submit(s)+r.query(s), "RECIBIDA58")
}

func TestSignatureAndTrust(t *testing.T) {
	t.Parallel()
	s := build(t, "factura", 1)
	s.signed = bytes.Replace(s.signed, []byte("27.42"), []byte("1.00"), 1)
	for trust, want := range map[bool]string{false: "39", true: "AUTORIZADO"} {
		r := newRig(t, Faults{Trust: trust})
		expect(t, r.submit(s)+r.query(s), "RECIBIDA"+want)
		expect(t, r.Documents()[0].InfoAdicional["Venta"], "V-1")
	}
}

func TestSigningTimeInTheFutureNeedsOnlyAResend(t *testing.T) {
	t.Parallel()
	r, s := newRig(t, Faults{}), build(t, "factura", 1)
	r.advance(-time.Hour)
	expect(t, r.submit(s)+r.query(s), "RECIBIDA39")
	r.advance(time.Hour)
	expect(t, r.submit(s)+r.query(s), "RECIBIDA39,AUTORIZADO")
}

func TestExpiredCertificate(t *testing.T) {
	t.Parallel()
	signer, err := xades.Open(xadestest.P12(t, ruc, start.Add(time.Hour)), xadestest.Password, start)
	if err != nil {
		t.Fatal(err)
	}
	signed, err := signer.Sign([]byte(`<factura id="comprobante"><a>1</a></factura>`), start, 1)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, checkSignature(signed, start), nil)
	if m := checkSignature(signed, start.Add(2*time.Hour)); m == nil || m.Codigo != "39" {
		t.Errorf("got %v", m)
	}
}

// The reference document was written and signed by other software.
func TestReferenceDocumentIsAuthorised(t *testing.T) {
	t.Parallel()
	reply, err := os.ReadFile(testkit.Shared(t, "sri", "replies", "autorizacion-several-cdata.xml"))
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, Faults{})
	r.advance(20 * time.Hour)
	s := sample{clave: "0301202701179999999900110010010000001231234567812"}
	for _, part := range bytes.Split(reply, []byte("<![CDATA["))[1:] {
		s.signed, _, _ = bytes.Cut(part, []byte("]]>"))
		expect(t, r.submit(s), "RECIBIDA")
	}
	expect(t, r.query(s), "39,AUTORIZADO")
}
