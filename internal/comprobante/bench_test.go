package comprobante_test

import (
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/jsontree"
)

// BenchmarkAccept times what this package adds to accepting a request.
func BenchmarkAccept(b *testing.B) {
	for _, tc := range []struct {
		name string
		tipo c.Tipo
		body string
	}{
		{"factura/3", c.Factura, example(b, c.Factura)},
		{"factura/3-included", c.Factura, with(example(b, c.Factura), included)},
		{"factura/50", c.Factura, longFactura(50, "")},
		{"factura/500", c.Factura, longFactura(500, "")},
		{"factura/500-included", c.Factura, longFactura(500, included)},
		{"retencion", c.Retencion, example(b, c.Retencion)},
	} {
		b.Run(tc.name, func(b *testing.B) {
			tree, _ := jsontree.Parse([]byte(tc.body))
			ctx := context()
			b.ReportAllocs()
			for b.Loop() {
				draft, err := c.Parse(tc.tipo, tree).Build(ctx)
				if err != nil {
					b.Fatal(err)
				}
				draft.XML(c.Clave{Fecha: draft.Fecha, Tipo: tc.tipo, RUC: ctx.Emisor.RUC, Series: draft.Series, Secuencial: 1})
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	xml := issue(b, c.Factura, example(b, c.Factura), context()).xml
	b.ReportAllocs()
	for b.Loop() {
		if _, err := c.Read(xml); err != nil {
			b.Fatal(err)
		}
	}
}
