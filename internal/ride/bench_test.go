package ride

import (
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
)

func BenchmarkRender(b *testing.B) {
	for _, c := range []struct {
		name  string
		lines int
		logo  []byte
	}{
		{"3 lines", 3, nil},
		{"3 lines and the heaviest logo", 3, asPNG(noise(750, 250))},
		{"50 lines", 50, nil},
		{"500 lines", 500, nil},
		{"5000 lines", 5000, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			doc := example(b, comprobante.Factura)
			repeatLines(doc, c.lines)
			in := authorised(b, doc)
			var err error
			if c.logo != nil {
				if in.Logo, err = PrepareLogo(c.logo); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportAllocs()
			var pdf []byte
			for b.Loop() {
				if pdf, err = Render(in); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(pdf)), "bytes/file")
		})
	}
}
