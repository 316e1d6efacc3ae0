package comprobante_test

import (
	"encoding/xml"
	"net/mail"
	"strings"
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/jsontree"
)

// FuzzBuild wants faults or well-formed XML with right sums, and never a panic.
func FuzzBuild(f *testing.F) {
	for i, tipo := range c.Tipos {
		f.Add(uint8(i), example(f, tipo))
	}
	f.Add(uint8(0), factura(included, `"propina":0.5`, detalles(`"ice":{"codigo":3610,"tarifa":20},"irbpnr":{},"descuento":1`, "")))
	f.Add(uint8(1), note(detalles(`"precio_unitario":1.1`)))
	f.Add(uint8(1), note(""))
	ctx := sold(f, factura())
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		tree, err := jsontree.Parse([]byte(body))
		if err != nil {
			return
		}
		draft, err := c.Parse(c.Tipos[int(which)%len(c.Tipos)], tree).Build(ctx)
		if err != nil {
			return
		}
		number(t, draft, ctx)
		if email := draft.Summary.Email; email != "" {
			if _, err := mail.ParseAddressList(email); err != nil || strings.ContainsAny(email, "\r\n") {
				t.Fatalf("e-mail %q: %v", email, err)
			}
		}
	})
}

func FuzzCleanText(f *testing.F) {
	f.Add(" Arroz\r\n2 kg n\u0303\u200b\x00\xff")
	f.Fuzz(func(t *testing.T, text string) {
		clean := c.CleanText(text)
		same(t, "cleaned twice", c.CleanText(clean), clean)
		// EscapeText replaces what XML cannot carry.
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(clean))
		same(t, "replacements", strings.Count(escaped.String(), "\ufffd"), strings.Count(clean, "\ufffd"))
		same(t, "has a line break", strings.ContainsAny(clean, "\r\n\t\u0085\u2028"), false)
	})
}

// FuzzIdentifiers wants whatever is accepted to read the same once written.
func FuzzIdentifiers(f *testing.F) {
	for _, seed := range append([]string{"1-1", "02/01/2027"}, realClaves...) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if clave, err := c.ParseClave(text); err == nil {
			same(t, "clave", clave.String(), text)
		}
		if series, err := c.ParseSeries(text); err == nil {
			again, _ := c.ParseSeries(series.String())
			same(t, "series", again, series)
		}
		if date, err := c.ParseDate(text); err == nil {
			again, _ := c.ParseDate(date.DayFirst())
			same(t, "date", again, date)
		}
	})
}

// FuzzLoadCatalog wants any catalogue that loads to be usable.
func FuzzLoadCatalog(f *testing.F) {
	f.Add([]byte(operatorRates))
	f.Add([]byte("irbpnr,5001,0.03,2027-01-01,,,\nretencion_iva,1,40,,,,"))
	bodies := map[c.Tipo]string{c.Factura: factura(detalles(`"irbpnr":{}`)), c.Retencion: example(f, c.Retencion)}
	f.Fuzz(func(t *testing.T, file []byte) {
		ctx := context()
		var err error
		if ctx.Catalog, err = c.LoadCatalog(file); err != nil {
			return
		}
		for tipo, body := range bodies {
			if draft, faults := build(t, tipo, body, ctx); faults == nil {
				number(t, draft, ctx)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, tipo := range c.Tipos {
		f.Add(issue(f, tipo, example(f, tipo), context()).xml)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if doc, err := c.Read(data); err == nil && doc.Tipo().Route() == "" {
			t.Fatalf("read a document of no type from %q", data)
		}
	})
}
