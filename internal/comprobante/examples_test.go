package comprobante_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	c "github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

var update = flag.Bool("update", false, "rewrite the golden XML in testdata")

func TestExamplesGiveTheirGoldenXML(t *testing.T) {
	t.Parallel()
	for _, tipo := range c.Tipos {
		got := issue(t, tipo, example(t, tipo), context())
		// One element a line makes the diff readable.
		lines := append(bytes.ReplaceAll(got.xml, []byte("><"), []byte(">\n<")), '\n')
		path := filepath.Join("testdata", tipo.Route()+".xml")
		if *update {
			if err := os.WriteFile(path, lines, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); !bytes.Equal(lines, want) {
			t.Errorf("%s differs; run go test -update and read the diff:\n%s", path, lines)
		}
	}
}

func TestExamplesAreValidOnAnyDay(t *testing.T) {
	t.Parallel()
	for _, tipo := range c.Tipos {
		for _, day := range []c.Date{today, "2027-12-31", "2028-02-29", "2040-07-01"} {
			ctx := context()
			ctx.Today = day
			got := issue(t, tipo, example(t, tipo), ctx)
			same(t, "date", got.Fecha, day)
			same(t, "advertencias", len(got.Summary.Advertencias), 0)
		}
	}
}

func TestSignedExamplesAreValidAndReadBack(t *testing.T) {
	t.Parallel()
	signer := xadestest.Signer(t, context().Emisor.RUC)
	for _, tipo := range c.Tipos {
		t.Run(string(tipo), func(t *testing.T) {
			t.Parallel()
			got := issue(t, tipo, example(t, tipo), context())
			signed, err := signer.Sign(got.xml, time.Now(), 1)
			if err != nil {
				t.Fatal(err)
			}
			if doc, err := c.Read(signed); err != nil || !reflect.DeepEqual(doc, got.doc) {
				t.Fatalf("signed, it reads as %+v, %v", doc, err)
			}
			same(t, "issuer", got.doc.InfoTributaria.RazonSocial, context().Emisor.RazonSocial)
			same(t, "number", got.doc.Numero(), "001-001-000000481")
			checkXML(t, tipo, got.xml)
			testkit.Run(t, "xmllint", "--nonet", "--noout", "--schema", testkit.Shared(t, "sri", "xsd", schemas[tipo]), testkit.TempFile(t, "signed.xml", signed))
			xadestest.CheckWithXmlsec(t, signed)
		})
	}
}

func TestReadRefusesOtherXML(t *testing.T) {
	t.Parallel()
	for _, xml := range []string{
		"", "<html></html>", "<factura>",
		"<factura><infoTributaria><codDoc>01</codDoc></infoTributaria></factura>",
		"<notaCredito><infoTributaria><codDoc>01</codDoc></infoTributaria><infoFactura/></notaCredito>",
	} {
		if _, err := c.Read([]byte(xml)); err == nil {
			t.Errorf("read %q", xml)
		}
	}
}

// Every member must be described for OpenAPI and stand in the manual.
func TestEveryMemberIsDocumented(t *testing.T) {
	t.Parallel()
	var walk func(reflect.Type, string)
	walk = func(typ reflect.Type, manual string) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct {
			return
		}
		for _, field := range reflect.VisibleFields(typ) {
			if name := field.Tag.Get("json"); name != "" {
				if field.Tag.Get("doc") == "" || !strings.Contains(manual, name+"`") {
					t.Errorf("%s.%s lacks its doc tag or its line in the manual", typ.Name(), name)
				}
				walk(field.Type, manual)
			}
		}
	}
	for _, tipo := range c.Tipos {
		// The lines of every type are described with the factura's.
		walk(c.RequestType(tipo), page(t, "README")+page(t, "facturas")+page(t, tipo.Route()))
	}
}

func TestBodiesInTheManualAreValid(t *testing.T) {
	t.Parallel()
	for _, tipo := range c.Tipos {
		_, rest, _ := strings.Cut(page(t, tipo.Route()), "```json")
		body, _, _ := strings.Cut(rest, "```")
		issue(t, tipo, body, sold(t, factura()))
	}
	_, rest, _ := strings.Cut(page(t, "catalogues"), "```csv")
	file, _, found := strings.Cut(rest, "```")
	if _, err := c.LoadCatalog([]byte(file)); err != nil || !found {
		t.Errorf("the rates file: found %t, %v", found, err)
	}
}

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(testkit.Root("docs", "comprobantes", name+".md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
