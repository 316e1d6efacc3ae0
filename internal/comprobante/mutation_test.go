package comprobante_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	c "github.com/unavez/unavez/internal/comprobante"
)

var oddValues = []string{
	`null`, `true`, `[]`, `{}`, `[{}]`, `0`, `-1`, `1`, `0.000001`, `99.99`, `100`, `999999999999.99`, `1e-32`, `"-"`, `"]]>&\u0000"`,
	`"2000-01-01"`, `"2099-12-31"`, `"` + strings.Repeat("9", 20) + `"`, `"` + strings.Repeat("ß", 20) + `"`, `"` + strings.Repeat("😀", 150) + `"`,
}

// mutations returns a JSON value with each of its parts replaced by each odd value.
func mutations(value jsontext.Value) []string {
	all := slices.Clone(oddValues)
	var members map[string]jsontext.Value
	var items []jsontext.Value
	switch {
	case json.Unmarshal(value, &members) == nil:
		for _, name := range slices.Sorted(maps.Keys(members)) {
			for _, changed := range mutations(members[name]) {
				all = append(all, with(string(value), marshal(name)+":"+changed))
			}
		}
	case json.Unmarshal(value, &items) == nil && len(items) > 0:
		for _, changed := range mutations(items[0]) {
			all = append(all, marshal(append([]jsontext.Value{jsontext.Value(changed)}, items[1:]...)))
		}
	}
	return all
}

// Whatever stands in a member, the body is refused or its XML passes the schema.
func TestNoAcceptedBodyBreaksTheSchema(t *testing.T) {
	t.Parallel()
	sale := detalles(`"codigo_auxiliar":"A","unidad_medida":"kg","descuento":1,"detalles_adicionales":{"a":"b"},
		"ice":{"codigo":3610,"tarifa":20,"base_imponible":5},"irbpnr":{"botellas":2,"tarifa":0.02}`, "") + `,"precios_incluyen_iva":false`
	bodies := map[c.Tipo]string{
		c.Factura: factura(sale, `"propina":0.5,"placa":"ABC1234","guia_remision":"1-1-1","telefono":"1","establecimiento":1,
			"pagos":[{"forma_pago":1,"total":1,"plazo":1,"unidad_tiempo":"dias"},{}]`),
		c.NotaCredito: with(example(t, c.NotaCredito), sale),
		c.Retencion: with(retencion(`"porcentaje":2,"dividendos":{"impuesto_renta":1,"ejercicio_fiscal":2025},"banano":{"cajas":1,"precio_caja":1}`,
			`"tipo_documento":1,"fecha_pago":"2027-01-02","fecha_registro":"2027-01-02","autorizacion":"1234567890","pago_exterior":{"pais":110,"tipo_regimen":1}`),
			`"periodo_fiscal":"1/2027","tipo_identificacion":8,"tipo_sujeto":"sociedad"`),
	}
	for _, tipo := range c.Tipos {
		t.Run(string(tipo), func(t *testing.T) {
			t.Parallel()
			body, rich := bodies[tipo]
			if !rich {
				body = example(t, tipo)
			}
			ctx := context()
			accepted := [][]byte{issue(t, tipo, body, ctx).xml}
			for _, changed := range mutations(jsontext.Value(body)) {
				if draft, faults := build(t, tipo, changed, ctx); faults == nil {
					accepted = append(accepted, number(t, draft, ctx).xml)
				}
			}
			checkXML(t, tipo, accepted...)
		})
	}
}
