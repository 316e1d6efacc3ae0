package comprobante_test

import (
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
)

// Public claves whose sums give 7, 11 (so 0) and 10 (so 1).
var realClaves = []string{
	"3108202004099215390300120010060000024868331943317",
	"1811202301179001691900120721260002540020711013510",
	"0202202101099255878400120010020000016100000007211",
}

func TestClave(t *testing.T) {
	t.Parallel()
	want := c.Clave{
		Fecha: "2020-08-31", Tipo: c.NotaCredito, RUC: "0992153903001", Ambiente: c.Produccion,
		Series: c.Series{Establecimiento: "001", PuntoEmision: "006"}, Secuencial: 2486, Code: 83319433,
	}
	got, _ := c.ParseClave(realClaves[0])
	same(t, "parts", got, want)
	for _, text := range realClaves {
		clave, err := c.ParseClave(text)
		same(t, "error", err, nil)
		same(t, "digits", clave.String(), text)
		for _, wrong := range []string{text[:48] + "5", text[:48], text[:48] + "x"} {
			if _, err := c.ParseClave(wrong); err == nil {
				t.Errorf("accepted %s", wrong)
			}
		}
	}
}

func TestParseSeries(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"2-13", "002-013", " 2 - 0013 "} {
		series, _ := c.ParseSeries(text)
		same(t, text, series.Numero(7), "002-013-000000007")
	}
	for _, text := range []string{"", "1", "0-1", "1-1000", "1-1-1", "a-b"} {
		if _, err := c.ParseSeries(text); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
}

func TestParseDate(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]c.Date{
		"2027-01-02": today, "02/01/2027": today, "2/1/2027": today, "29/02/2028": "2028-02-29",
		"29/02/2027": "", "1999-12-31": "", "02/01/27": "", "02-01-2027": "", "": "",
	} {
		got, err := c.ParseDate(text)
		same(t, text, got, want)
		same(t, "refusal of "+text, err != nil, want == "")
	}
}
