package ride

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/testkit"
)

// scan reads the barcode of the first page at a resolution.
func scan(t *testing.T, in Input, dpi string) string {
	t.Helper()
	image := filepath.Join(t.TempDir(), "page")
	testkit.Run(t, "pdftoppm", "-r", dpi, "-gray", "-singlefile", render(t, in), image)
	return strings.TrimSpace(testkit.Run(t, "zbarimg", "--quiet", "--raw", "--nodbus", image+".pgm"))
}

func TestStatesAreMarkedOnEveryPage(t *testing.T) {
	t.Parallel()
	const pruebas = "AMBIENTE DE PRUEBAS"
	for estado, banner := range map[string]string{
		"PENDIENTE": "PENDIENTE DE AUTORIZACIÓN", "EN_PROCESO": "PENDIENTE DE AUTORIZACIÓN", "AUTORIZADO": "",
		"DEVUELTO": "DEVUELTO POR EL SRI", "NO_AUTORIZADO": "NO AUTORIZADO POR EL SRI", "ANULADO": "ANULADO Este comprobante fue anulado",
	} {
		for _, ambiente := range []comprobante.Ambiente{comprobante.Produccion, comprobante.Pruebas} {
			t.Run(estado+" "+string(ambiente), func(t *testing.T) {
				t.Parallel()
				doc := example(t, comprobante.Factura)
				doc.InfoTributaria.Ambiente = ambiente.Code()
				repeatLines(doc, 40)
				in := authorised(t, doc)
				in.Estado = estado
				pages := pagesOf(t, in)
				void := ambiente == comprobante.Pruebas || estado == "DEVUELTO" || estado == "NO_AUTORIZADO" || estado == "ANULADO"
				for n, page := range pages {
					mustShow(t, page, banner)
					if strings.Contains(page, pruebas) != (ambiente == comprobante.Pruebas) || strings.Contains(page, "tiene validez tributaria") != void {
						t.Errorf("page %d is marked wrongly:\n%s", n+1, page)
					}
				}
				if out, _ := layOut(in); (out.watermark.s != "") != void {
					t.Errorf("the watermark is %q", out.watermark.s)
				}
				wasAuthorised := estado == "AUTORIZADO" || estado == "ANULADO"
				if strings.Contains(pages[0], "Número de autorización") != wasAuthorised || strings.Contains(pages[0], "20:30:07") != wasAuthorised {
					t.Errorf("the authorisation is shown wrongly:\n%s", pages[0])
				}
			})
		}
	}
}

func TestBarcodeScansUnderAWatermark(t *testing.T) {
	t.Parallel()
	in := Input{XML: exampleXML(t, comprobante.Factura, comprobante.Pruebas), Estado: "NO_AUTORIZADO", Logo: asPNG(noise(240, 80))}
	mustShow(t, pagesOf(t, in)[0], "Página 1 de 1 NO AUTORIZADO")
	if got := scan(t, in, "150"); len(got) != 49 || !bytes.Contains(in.XML, []byte(got)) {
		t.Errorf("the barcode reads %q", got)
	}
}

func TestHundredsOfLines(t *testing.T) {
	t.Parallel()
	const lines = "Código Descripción Cantidad"
	for tipo, header := range map[comprobante.Tipo]string{
		comprobante.Factura: lines, comprobante.NotaCredito: lines, comprobante.LiquidacionCompra: lines, comprobante.GuiaRemision: lines,
		comprobante.NotaDebito: "Razón de la modificación Valor", comprobante.Retencion: "Impuesto Código Concepto",
	} {
		t.Run(string(tipo), func(t *testing.T) {
			t.Parallel()
			doc := example(t, tipo)
			repeatLines(doc, 500)
			pages := pagesOf(t, authorised(t, doc))
			next := 1
			for n, page := range pages {
				mustShow(t, page, fmt.Sprintf("Página %d de %d", n+1, len(pages)), doc.Numero(), doc.InfoTributaria.ClaveAcceso)
				for _, row := range strings.Split(page, "L0")[1:] {
					if want := fmt.Sprintf("%03d", next); !strings.HasPrefix(row, want) {
						t.Fatalf("page %d has row %.3s, want %s", n+1, row, want)
					}
					next++
				}
				if strings.Contains(page, "L0") {
					mustShow(t, page, header)
				}
			}
			if next != 501 {
				t.Errorf("%d rows on %d pages, want 500", next-1, len(pages))
			}
		})
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	for typed, printed := range map[string]string{
		"Ñandú pingüino Łódź Timișoara Nguyễn Thị Hường İğdır Straße €": "",
		`<script>alert("x")</script> =1+1 &amp; %s {nb}`:                "",
		`a) Tj ET (b \) \\ \050 ((`:                                     "",
		"Ĩĩ Ŝ č Ċ":                                                      "", // their UTF-16 holds ( ) \ CR and LF
		"Nguye\u0302\u0303n":                                            "Nguyễn",
		"té 漢字 😀 \uFFFD שם fin":                                         "té □□ □ □ □□ fin",
	} {
		doc := example(t, comprobante.Factura)
		// The name is in bold and in the file's properties; the description is neither.
		doc.InfoTributaria.RazonSocial, doc.Detalles[0].Descripcion = typed, typed
		if printed == "" {
			printed = typed
		}
		mustShow(t, textOf(t, authorised(t, doc)), "Café Altura "+printed+" RUC", "CAF-500 "+printed+" 3")
	}
}

func TestRenderIsDeterministicAndConcurrent(t *testing.T) {
	t.Parallel()
	in := Input{XML: exampleXML(t, comprobante.Factura, comprobante.Pruebas), Estado: "ANULADO", Logo: asPNG(noise(60, 20))}
	files := make([][]byte, 8)
	var wg sync.WaitGroup
	for i := range files {
		wg.Go(func() {
			var err error
			if files[i], err = Render(in); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for _, file := range files {
		if !bytes.Equal(file, files[0]) {
			t.Fatal("equal inputs gave different files")
		}
	}
	if info := testkit.Run(t, "pdfinfo", "-rawdates", testkit.TempFile(t, "ride.pdf", files[0])); strings.Count(info, "D:20270102000000") != 2 {
		t.Errorf("the file's dates are not the date of issue:\n%s", info)
	}
	if len(files[0]) > 45_000 {
		t.Errorf("the file has %d bytes", len(files[0]))
	}
}

func TestBadInputIsAnError(t *testing.T) {
	t.Parallel()
	good := exampleXML(t, comprobante.Retencion, comprobante.Pruebas)
	replaced := func(old, with string) []byte { return bytes.Replace(good, []byte(old), []byte(with), 1) }
	for want, in := range map[string]Input{
		"not a comprobante": {XML: []byte("<html/>"), Estado: "PENDIENTE"},
		"49 digits":         {XML: replaced("<claveAcceso>", "<claveAcceso>1"), Estado: "PENDIENTE"},
		"amount":            {XML: replaced("<valorRetenido>", "<valorRetenido>x"), Estado: "PENDIENTE"},
		"not a state":       {XML: good, Estado: "autorizado"},
		"read the logo":     {XML: good, Estado: "PENDIENTE", Logo: []byte("logo")},
	} {
		if _, err := Render(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
