package ride

import (
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/testkit"
)

var emisor = comprobante.Emisor{
	RUC: "1790000000001", RazonSocial: "Tostadores de la Sierra Cía. Ltda.", NombreComercial: "Café Altura",
	DirMatriz:            "Av. República de El Salvador N35-82 y Portugal, Quito",
	Direcciones:          map[string]string{"001": "Calle Larga 7-45 y Borrero, Cuenca"},
	ObligadoContabilidad: "SI", FormaPago: "20", ContribuyenteEspecial: "536", AgenteRetencion: "1",
	GranContribuyente: "NAC-GCFOIOC21-00000868-E", Rimpe: "negocio-popular", RUCProveedor: "1799999990001",
}

// issue returns the XML of a request body, numbered 42.
func issue(t testing.TB, tipo comprobante.Tipo, ambiente comprobante.Ambiente, body []byte) []byte {
	t.Helper()
	tree, err := jsontree.Parse(body)
	if err != nil {
		t.Fatal(err)
	}
	draft, err := comprobante.Parse(tipo, tree).Build(comprobante.Context{Emisor: emisor, Ambiente: ambiente, Today: "2027-01-02"})
	if err != nil {
		t.Fatal(err)
	}
	return draft.XML(comprobante.Clave{
		Fecha: draft.Fecha, Tipo: tipo, RUC: emisor.RUC, Ambiente: ambiente, Series: draft.Series, Secuencial: 42, Code: 73910586,
	})
}

func exampleXML(t testing.TB, tipo comprobante.Tipo, ambiente comprobante.Ambiente) []byte {
	t.Helper()
	body, err := os.ReadFile(testkit.Root("examples", tipo.Route()+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return issue(t, tipo, ambiente, body)
}

// example is a type's example, issued in produccion, for a test to alter.
func example(t testing.TB, tipo comprobante.Tipo) *comprobante.Document {
	t.Helper()
	doc, err := comprobante.Read(exampleXML(t, tipo, comprobante.Produccion))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// authorisedAt is 20:30:07 on 2 January in Ecuador.
var authorisedAt = time.Date(2027, 1, 3, 1, 30, 7, 0, time.UTC)

func authorised(t testing.TB, doc *comprobante.Document) Input {
	t.Helper()
	data, err := xml.Marshal(doc)
	if err != nil {
		t.Fatal(err)
	}
	return Input{XML: data, Estado: "AUTORIZADO", AuthorizedAt: authorisedAt}
}

// repeatLines gives the document's table n rows, named "L0001" and so on.
func repeatLines(doc *comprobante.Document, n int) {
	line := func(d *comprobante.Detalle, name string) { d.Descripcion += " " + name }
	switch doc.Tipo() {
	case comprobante.NotaDebito:
		repeat(&doc.Motivos, n, func(m *comprobante.Motivo, name string) { m.Razon = name })
	case comprobante.Retencion:
		repeat(&doc.DocsSustento[0].Retenciones, n, func(r *comprobante.Retenido, name string) { r.CodigoRetencion = name })
	case comprobante.GuiaRemision:
		repeat(&doc.Destinatarios[0].Detalles, n, line)
	default:
		repeat(&doc.Detalles, n, line)
	}
}

func repeat[T any](rows *[]T, n int, name func(*T, string)) {
	many := make([]T, n)
	for i := range many {
		many[i] = (*rows)[i%len(*rows)]
		name(&many[i], fmt.Sprintf("L%04d", i+1))
	}
	*rows = many
}

// render returns the path of the RIDE.
func render(t testing.TB, in Input) string {
	t.Helper()
	pdf, err := Render(in)
	if err != nil {
		t.Fatal(err)
	}
	return testkit.TempFile(t, "ride.pdf", pdf)
}

// textOf is the RIDE's text in drawing order, with a form feed after each page.
func textOf(t testing.TB, in Input) string {
	t.Helper()
	text := testkit.Run(t, "pdftotext", "-raw", render(t, in), "-")
	if strings.Contains(text, "Syntax ") {
		t.Fatalf("the PDF is malformed: %s", text)
	}
	return text
}

func pagesOf(t testing.TB, in Input) []string {
	t.Helper()
	return strings.Split(strings.TrimSuffix(textOf(t, in), "\f"), "\f")
}

func squeezed(s string) string { return strings.Join(strings.Fields(s), "") }

// mustShow fails unless text has each phrase, wherever its lines break.
func mustShow(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(squeezed(text), squeezed(phrase)) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}
