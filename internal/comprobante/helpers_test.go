package comprobante_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	c "github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/testkit"
)

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

const today c.Date = "2027-01-02"

func context() c.Context {
	return c.Context{
		Emisor: c.Emisor{
			RUC: "1790000001001", RazonSocial: `Ñandú & Pingüino <Cía> "Sur"`, DirMatriz: "Av. 6 de Diciembre N24-100, Quito",
			ObligadoContabilidad: "SI", Direcciones: map[string]string{"001": "Calle Larga 7-45, Cuenca"},
		},
		Ambiente: c.Pruebas, Today: today,
	}
}

func example(t failer, tipo c.Tipo) string {
	t.Helper()
	body, err := os.ReadFile(testkit.Root("examples", tipo.Route()+".json"))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(body)
}

// with replaces top-level members of a body, keeping the spelling of the values.
func with(body, members string) string {
	merged := map[string]jsontext.Value{}
	for _, text := range []string{body, "{" + members + "}"} {
		if err := json.Unmarshal([]byte(text), &merged); err != nil {
			panic(fmt.Sprint(text, err))
		}
	}
	out, _ := json.Marshal(merged, json.Deterministic(true))
	return string(out)
}

// line is a detalle of 1 × 10.00 at 15% with some members replaced.
func line(members string) string {
	return with(`{"descripcion":"Arroz","cantidad":1,"precio_unitario":10,"tarifa_iva":15}`, members)
}

func detalles(lines ...string) string {
	for i := range lines {
		lines[i] = line(lines[i])
	}
	return `"detalles":[` + strings.Join(lines, ",") + `]`
}

// factura is a body with a buyer and one plain line, with some members replaced.
func factura(members ...string) string {
	body := `{"tipo_identificacion":"04","identificacion":"0991234567001","razon_social":"ACME S.A.",` + detalles("") + `}`
	for _, m := range members {
		body = with(body, m)
	}
	return body
}

func build(t failer, tipo c.Tipo, body string, ctx c.Context) (*c.Draft, c.Faults) {
	t.Helper()
	tree, err := jsontree.Parse([]byte(body))
	if err != nil {
		t.Fatalf("%v in %s", err, body)
	}
	draft, err := c.Parse(tipo, tree).Build(ctx)
	var faults c.Faults
	if err != nil && !errors.As(err, &faults) {
		t.Fatalf("the error is not Faults: %v", err)
	}
	return draft, faults
}

type issued struct {
	*c.Draft
	xml []byte
	doc *c.Document
}

func number(t failer, draft *c.Draft, ctx c.Context) issued {
	t.Helper()
	xml := draft.XML(c.Clave{Fecha: draft.Fecha, Tipo: draft.Tipo, RUC: ctx.Emisor.RUC, Ambiente: ctx.Ambiente, Series: draft.Series, Secuencial: 481, Code: 12345678})
	doc, err := c.Read(xml)
	if err != nil {
		t.Fatalf("%v in %s", err, xml)
	}
	checkSums(t, doc, draft.Summary)
	return issued{draft, xml, doc}
}

// issue builds a body that must be valid, and checks its sums.
func issue(t failer, tipo c.Tipo, body string, ctx c.Context) issued {
	t.Helper()
	draft, faults := build(t, tipo, body, ctx)
	if faults != nil {
		t.Fatalf("%v\n%s", faults, body)
	}
	return number(t, draft, ctx)
}

// refused checks that a body has exactly the faults "campo codigo", and returns their text.
func refused(t failer, tipo c.Tipo, body string, ctx c.Context, want ...string) string {
	t.Helper()
	_, faults := build(t, tipo, body, ctx)
	if got := codes(faults); !slices.Equal(got, want) {
		t.Fatalf("faults = %q, want %q\n%v\n%.2000s", got, want, faults, body)
	}
	return faults.Error()
}

func codes(faults []c.Fault) (list []string) {
	for _, f := range faults {
		list = append(list, f.Campo+" "+f.Codigo)
	}
	return list
}

func same[T comparable](t failer, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func contains[T string | []byte](t failer, text T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Fatalf("%q is not in %s", part, text)
		}
	}
}

var schemas = map[c.Tipo]string{
	c.Factura: "factura_V1.1.0.xsd", c.NotaCredito: "NotaCredito_V1.1.0.xsd", c.Retencion: "ComprobanteRetencion_V2.0.0.xsd",
	c.NotaDebito: "NotaDebito_V1.0.0.xsd", c.GuiaRemision: "GuiaRemision_V1.1.0.xsd", c.LiquidacionCompra: "LiquidacionCompra_V1.1.0.xsd",
}

// checkXML has xmllint validate documents and confirm that they are canonical.
func checkXML(t *testing.T, tipo c.Tipo, documents ...[]byte) {
	t.Helper()
	dir := t.TempDir()
	var files []string
	for i, xml := range documents {
		files = append(files, filepath.Join(dir, fmt.Sprint(i, ".xml")))
		if err := os.WriteFile(files[i], xml, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	rest := testkit.Run(t, "xmllint", append([]string{"--nonet", "--c14n"}, files...)...)
	for _, xml := range documents {
		var ok bool
		if rest, ok = strings.CutPrefix(rest, string(xml)); !ok {
			t.Fatalf("not canonical:\n%s\nxmllint:\n%.*s", xml, len(xml), rest)
		}
	}
	schema := testkit.Shared(t, "sri", "xsd", schemas[tipo])
	testkit.Run(t, "xmllint", append([]string{"--nonet", "--noout", "--schema", schema}, files...)...)
}
