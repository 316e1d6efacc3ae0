package ride

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/testkit/property"
)

// rewrite replaces each string of a document, given the path of its field.
func rewrite(v reflect.Value, path string, with func(path, old string) string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(with(path, v.String()))
	case reflect.Pointer:
		rewrite(v.Elem(), path, with)
	case reflect.Slice:
		for i := range v.Len() {
			rewrite(v.Index(i), path, with)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			rewrite(v.Field(i), path+"."+v.Type().Field(i).Name, with)
		}
	}
}

// freeText is the longest that the schemas let each field of free text be.
var freeText = map[string]int{
	"RazonSocial": 300, "NombreComercial": 300, "DirMatriz": 300, "DirEstablecimiento": 300, "Direccion": 300,
	"Descripcion": 300, "Nombre": 300, "Motivo": 300, "Razon": 300, "DirPartida": 300, "MotivoTraslado": 300, "Ruta": 300,
	"CampoAdicional": 300, "CodigoPrincipal": 25, "CodigoAuxiliar": 25, "Identificacion": 20,
}

// withFreeText gives each line three extra details, and replaces all free text.
func withFreeText(doc *comprobante.Document, with func(path string, limit int) string) {
	for i := range doc.Detalles {
		doc.Detalles[i].DetallesAdicionales = make([]comprobante.DetAdicional, 3)
	}
	doc.InfoAdicional = make([]comprobante.CampoAdicional, 15)
	rewrite(reflect.ValueOf(doc), "", func(path, old string) string {
		limit := freeText[path[strings.LastIndex(path, ".")+1:]]
		if strings.HasSuffix(path, "Adicional.Valor") || strings.HasSuffix(path, "Adicionales.Valor") {
			limit = 300
		}
		if limit == 0 || limit == 25 && old == "" {
			return old
		}
		return with(path, limit)
	})
}

// checkLayout fails if text leaves the margins or touches other text, and
// returns all of it.
func checkLayout(t rapid.TB, in Input) string {
	t.Helper()
	out, err := layOut(in)
	if err != nil {
		t.Fatal(err)
	}
	const slack = 0.01
	var all strings.Builder
	for n, pg := range out.pages {
		labels := slices.SortedFunc(slices.Values(pg.labels), func(a, b label) int { return cmp.Compare(a.y, b.y) })
		for i, a := range labels {
			all.WriteString(a.s)
			inFooter := strings.HasPrefix(a.s, "Página ") || strings.HasPrefix(a.s, "Representación impresa")
			if a.x < margin-slack || a.x+a.width() > pageWidth-margin+slack || a.y < margin || a.y+a.lineHeight() > pageBottom+slack && !inFooter {
				t.Fatalf("page %d: %q at %.1f, %.1f is outside the margins", n+1, a.s, a.x, a.y)
			}
			for _, b := range labels[i+1:] {
				if b.y >= a.y+a.lineHeight()-slack {
					break
				}
				if a.x < b.x+b.width()-slack && b.x < a.x+a.width()-slack {
					t.Fatalf("page %d: %q overlaps %q", n+1, a.s, b.s)
				}
			}
		}
	}
	return all.String()
}

// Every field at its limit, in the widest letter, makes rows taller than a page.
func TestLongestTextIsNeverCut(t *testing.T) {
	t.Parallel()
	for _, tipo := range comprobante.Tipos {
		t.Run(string(tipo), func(t *testing.T) {
			t.Parallel()
			doc := example(t, tipo)
			want := 0
			withFreeText(doc, func(path string, limit int) string {
				want += limit
				if path == ".InfoTributaria.NombreComercial" { // printed only if it differs from the name
					return strings.Repeat("Œ", limit) + "."
				}
				return strings.Repeat("Œ", limit)
			})
			in := authorised(t, doc)
			in.Estado = "ANULADO"
			in.Logo = asPNG(noise(100, 100))
			checkLayout(t, in)
			pages := pagesOf(t, in)
			if got := strings.Count(strings.Join(pages, ""), "Œ"); got != want {
				t.Errorf("the PDF has %d of the %d letters", got, want)
			}
			if tipo == comprobante.Factura {
				for _, page := range pages[1:5] {
					mustShow(t, page, "Código Descripción Cantidad")
				}
			}
		})
	}
}

func TestLargestNumbersStayOnThePage(t *testing.T) {
	t.Parallel()
	doc := example(t, comprobante.Factura)
	const amount, precise = "999999999999.99", "888888888888.888888"
	line := &doc.Detalles[0]
	line.CodigoPrincipal, line.Cantidad, line.PrecioUnitario = strings.Repeat("W", 25), precise, precise
	line.Descuento, line.PrecioTotalSinImpuesto, doc.Factura.ImporteTotal = amount, amount, amount
	if all := checkLayout(t, authorised(t, doc)); !strings.Contains(all, "USD "+amount) {
		t.Errorf("the total is not on one line: %s", all)
	}
}

func TestAnyTextFitsThePage(t *testing.T) {
	t.Parallel()
	property.Check(t, func(rt *rapid.T) {
		doc := example(t, rapid.SampledFrom(comprobante.Tipos).Draw(rt, "tipo"))
		repeatLines(doc, rapid.IntRange(1, 30).Draw(rt, "lines"))
		word := rapid.SampledFrom([]string{"W", "i", "arroz ", "Ñandú y ", "漢", "q̣̇"}).Draw(rt, "word")
		withFreeText(doc, func(path string, limit int) string {
			return string([]rune(strings.Repeat(word, limit))[:rapid.IntRange(1, limit).Draw(rt, path)])
		})
		in := authorised(t, doc)
		in.Estado = rapid.SampledFrom([]string{"AUTORIZADO", "DEVUELTO"}).Draw(rt, "estado")
		checkLayout(rt, in)
	})
}

func FuzzWrap(f *testing.F) {
	f.Add("Arroz  de 2 kg\r\nsin cáscara", 40.0)
	f.Add("WWW e\u0301\u0323 😀\xff", 1.0)
	f.Fuzz(func(t *testing.T, s string, width float64) {
		whole := bodyStyle.of(s)
		var joined string
		for _, line := range (cell{whole}).wrap(width) {
			if width >= 2*bodyStyle.size && line.width() > width+0.001 {
				t.Errorf("%q is wider than %v", line.s, width)
			}
			joined += line.s
		}
		if squeezed(joined) != squeezed(whole.s) {
			t.Errorf("%q became %q", whole.s, joined)
		}
	})
}
