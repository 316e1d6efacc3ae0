package comprobante_test

import (
	"reflect"
	"strings"
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
)

func TestInputAsPeopleSendIt(t *testing.T) {
	t.Parallel()
	for _, tc := range [][2]string{
		{detalles(`"descripcion":"Arroz\r\n2 kg"`), detalles(`"descripcion":"Arroz 2 kg"`)},
		{`"razon_social":"\ufeff  ACME\t\u00a0 S.A.\u200b\u0000\uffff\n"`, ""},
		{`"razon_social":"N\u0303andu\u0301"`, `"razon_social":"Ñandú"`},
		{detalles(`"tarifa_iva":"15"`), ""}, {detalles(`"tarifa_iva":15.0`), ""}, {detalles(`"tarifa_iva":" 15 %"`), ""},
		{detalles(`"tarifa_iva":15.000000000000002`), ""},
		{detalles(`"tarifa_iva":"No Objeto"`), detalles(`"tarifa_iva":"no_objeto"`)},
		{detalles(`"tarifa_iva":"EXENTO"`), detalles(`"tarifa_iva":"exento"`)},
		{detalles(`"precio_unitario":" 10.000000000 ","cantidad":1e0`), ""},
		{detalles(`"precio_unitario":0.30000000000000004`), detalles(`"precio_unitario":0.3`)},
		{detalles(`"descuento":0.09999999999999964`), detalles(`"descuento":0.1`)},
		{detalles(`"precio_unitario":123456789.11999999`), detalles(`"precio_unitario":123456789.12`)},
		{detalles(`"descuento":-2.7755575615628914e-17`), ""}, {detalles(`"descuento":-0.0`), ""},
		{detalles(`"descuento":0,"descuento_porcentaje":10`), detalles(`"descuento":1`)},
		{detalles(`"descuento":1,"descuento_porcentaje":0`), detalles(`"descuento":1`)},
		{detalles(`"codigo_principal":1205`), detalles(`"codigo_principal":"1205"`)},
		{`"establecimiento":1,"punto_emision":1.0`, ""},
		{`"tipo_identificacion":4`, ""}, {`"tipo_identificacion":"RUC"`, ""},
		{`"identificacion":" 099 123 4567–001 "`, ""},
		{`"identificacion":1799999991001`, `"identificacion":"1799999991001"`},
		{`"tipo_identificacion":"Cédula","identificacion":"096000001-6"`, `"tipo_identificacion":"05","identificacion":"0960000016"`},
		{`"fecha_emision":"2/1/2027"`, ""}, {`"fecha_emision":"2027-01-02"`, ""},
		{`"direccion":null,"email":" ","propina":"","pagos":[],"nota":null,"info_adicional":{"a":null,"b":""}`, ""},
		{`"email":" Ana@Example.com ;luis@example.com,\r\nAna <ana@example.com>; "`, `"email":"ana@example.com, luis@example.com"`},
		{`"placa":"abc-123"`, `"placa":"ABC0123"`},
		{`"guia_remision":"1-2-33"`, `"guia_remision":"001002000000033"`},
		{`"precios_incluyen_iva":"Sí"`, included}, {`"precios_incluyen_iva":0`, ""},
		{`"info_adicional":{" Mesa\n":4,"Socio":true}`, `"info_adicional":{"Mesa":"4","Socio":"true"}`},
	} {
		typed, clean := issue(t, c.Factura, factura(tc[0]), context()), issue(t, c.Factura, factura(tc[1]), context())
		if !reflect.DeepEqual(typed, clean) {
			t.Errorf("%s gives\n%s\nwant\n%s", tc[0], typed.xml, clean.xml)
		}
	}
	windows := "\ufeff" + strings.ReplaceAll(example(t, c.Factura), "\n", "\r\n")
	same(t, "saved on Windows", string(issue(t, c.Factura, windows, context()).xml), string(issue(t, c.Factura, example(t, c.Factura), context()).xml))
	contains(t, issue(t, c.Factura, factura(detalles(`"descripcion":"Arroz\r\n2 kg"`)), context()).xml, "<descripcion>Arroz 2 kg<")
}

func TestFaultsNameFieldAndCause(t *testing.T) {
	t.Parallel()
	cedula := `"tipo_identificacion":"05","identificacion":`
	for _, tc := range []struct{ members, fault, says string }{
		{detalles(`"precio_unitario":"1,50"`), "detalles[0].precio_unitario formato_invalido", "punto decimal"},
		{detalles(`"precio_unitario":"$1.50"`), "detalles[0].precio_unitario formato_invalido", "sin símbolos"},
		{detalles(`"precio_unitario":8.695652173913045`), "detalles[0].precio_unitario demasiados_decimales", "6 decimales"},
		{detalles(`"precio_unitario":-1`), "detalles[0].precio_unitario fuera_de_rango", "negativo"},
		{detalles(`"precio_unitario":1e12`), "detalles[0].precio_unitario fuera_de_rango", "12 cifras"},
		{detalles(`"precio_unitario":"1e999"`), "detalles[0].precio_unitario fuera_de_rango", "exponente"},
		{detalles(`"precio_unitario":999999999999,"cantidad":999999999999`), "detalles[0] fuera_de_rango", "999999999999.99"},
		{detalles(`"precio_unitario":999999999999`), "detalles fuera_de_rango", "999999999999.99"},
		{detalles(`"cantidad":0`), "detalles[0].cantidad fuera_de_rango", "mayor que cero"},
		{detalles(`"cantidad":true`), "detalles[0].cantidad tipo_invalido", "número"},
		{detalles("", `"tarifa_iva":0.15`), "detalles[1].tarifa_iva valor_invalido", "porcentaje: 15"},
		{detalles(`"tarifa_iva":12`), "detalles[0].tarifa_iva tarifa_no_vigente", "0, 15, 5, no_objeto, exento"},
		{detalles(`"tarifa_iva":8`), "detalles[0].tarifa_iva tarifa_no_vigente", "--rates"},
		{detalles(`"tarifa_iva":"iva"`), "detalles[0].tarifa_iva valor_invalido", "exento"},
		{detalles(`"tarifa_iva":null`), "detalles[0].tarifa_iva requerido", "obligatorio"},
		{detalles(`"descuento":10.01`), "detalles[0].descuento fuera_de_rango", "10.00"},
		{detalles(`"descuento":0.005`), "detalles[0].descuento demasiados_decimales", "2 decimales"},
		{detalles(`"descuento_porcentaje":100.5`), "detalles[0].descuento_porcentaje fuera_de_rango", "100"},
		{detalles(`"descuento":1,"descuento_porcentaje":10`), "detalles[0].descuento_porcentaje campos_incompatibles", "no ambos"},
		{detalles(`"descripcion":"\n"`), "detalles[0].descripcion requerido", "vacío"},
		{detalles(`"descripcion":"` + strings.Repeat("ñ", 301) + `"`), "detalles[0].descripcion demasiado_largo", "301"},
		{detalles(`"detalles_adicionales":{"a":1,"b":2,"c":3,"d":4}`), "detalles[0].detalles_adicionales demasiados_elementos", "3"},
		{detalles(`"ice":{"codigo":3610}`), "detalles[0].ice.tarifa requerido", "valor"},
		{detalles(`"ice":{"codigo":3610,"tarifa":100.25}`), "detalles[0].ice.tarifa demasiados_decimales", "4 cifras"},
		{detalles(`"ice":0.5`), "detalles[0].ice tipo_invalido", "objeto"},
		{included + "," + detalles(`"ice":{"codigo":3031,"valor":9}`), "detalles[0] fuera_de_rango", "ICE"},
		{included + "," + detalles(`"irbpnr":{"botellas":501}`), "detalles[0].irbpnr fuera_de_rango", "IRBPNR"},
		{detalles(`"cantidad":1.5,"irbpnr":{}`), "detalles[0].irbpnr.botellas requerido", "botellas"},
		{detalles(`"precio":1`), "detalles[0].precio campo_desconocido", `"precio_unitario"`},
		{detalles(`"iva":15`), "detalles[0].iva campo_desconocido", `"tarifa_iva"`},
		{`"razonSocial":"x"`, "razonSocial campo_desconocido", `"razon_social"`},
		{`"emial":"x"`, "emial campo_desconocido", `"email"`},
		{`"zzzz":1`, "zzzz campo_desconocido", "se admiten: referencia"},
		{`"detalles":[]`, "detalles requerido", "al menos un"},
		{`"detalles":{}`, "detalles tipo_invalido", "lista"},
		{`"detalles":[null]`, "detalles[0] tipo_invalido", "objeto"},
		{cedula + `960000016`, "identificacion identificacion_invalida", "cero inicial"},
		{`"identificacion":991234567001`, "identificacion identificacion_invalida", "cero inicial"},
		{`"identificacion":1.79999999e12`, "identificacion identificacion_invalida", "ningún otro carácter"},
		{cedula + `"0960000017"`, "identificacion digito_verificador", "omitir_digito_verificador"},
		{cedula + `"0960000016001"`, "identificacion identificacion_invalida", "tipo_identificacion 04"},
		{`"identificacion":"9999999999999"`, "identificacion identificacion_invalida", "07"},
		{`"tipo_identificacion":"07"`, "identificacion identificacion_invalida", "9999999999999"},
		{`"tipo_identificacion":"09"`, "tipo_identificacion valor_invalido", "04 (RUC)"},
		{`"email":"a@example.com\r\nBcc: b@example.com"`, "email formato_invalido", "correo"},
		{`"email":"ana@example"`, "email formato_invalido", "correo"},
		{`"establecimiento":0`, "establecimiento formato_invalido", "001"},
		{`"fecha_emision":"2027-01-03"`, "fecha_emision fecha_invalida", "futura"},
		{`"fecha_emision":"2026-12-25"`, "fecha_emision fecha_invalida", "7 días"},
		{`"fecha_emision":"12/31/2026"`, "fecha_emision fecha_invalida", "día primero"},
		{`"fecha_emision":"2027-01-02T03:00:00Z"`, "fecha_emision fecha_invalida", "lleva hora"},
		{`"propina":1.01`, "propina fuera_de_rango", "1.00"},
		{`"importe_total":11.49`, "importe_total total_no_coincide", "11.50"},
		{`"pagos":[{"total":11}]`, "pagos total_no_coincide", "11.50"},
		{`"pagos":[{"total":12},{}]`, "pagos total_no_coincide", "12.00"},
		{`"pagos":[{},{}]`, "pagos[1].total requerido", "Solo uno"},
		{`"pagos":[{"forma_pago":2}]`, "pagos[0].forma_pago valor_invalido", "01, 15"},
		{`"referencia":"` + strings.Repeat("x", 256) + `"`, "referencia demasiado_largo", "255"},
		{fields(16), "info_adicional demasiados_elementos", "15"},
		{`"info_adicional":{" ":"x"}`, "info_adicional.  formato_invalido", "nombre"},
	} {
		contains(t, refused(t, c.Factura, factura(tc.members), context(), tc.fault), tc.says)
	}
	refused(t, c.Factura, "[]", context(), " tipo_invalido")
}

func TestEveryFaultAtOnceAndNoneDerived(t *testing.T) {
	t.Parallel()
	refused(t, c.Factura, factura(detalles(`"cantidad":"x"`, `"tarifa_iva":12`), `"identificacion":"1","fecha_emision":"2030-01-01","importe_total":1,"pagos":[{"total":1}]`), context(),
		"detalles[0].cantidad formato_invalido", "fecha_emision fecha_invalida", "identificacion identificacion_invalida", "detalles[1].tarifa_iva tarifa_no_vigente")
	refused(t, c.Factura, "{}", context(), "detalles requerido", "tipo_identificacion requerido", "identificacion requerido", "razon_social requerido")
}

func TestFaultsAreCapped(t *testing.T) {
	t.Parallel()
	_, faults := build(t, c.Factura, `{"detalles":[{}`+strings.Repeat(",{}", 900)+`]}`, context())
	same(t, "faults", len(faults), 101)
	same(t, "the last", faults[100].Codigo, "demasiados_errores")
	refused(t, c.Factura, factura(`"detalles":[{}`+strings.Repeat(",{}", 1000)+`]`), context(), "detalles demasiados_elementos")
	refused(t, c.Factura, factura(`"pagos":[{}`+strings.Repeat(",{}", 5999)+`]`), context(), "pagos comprobante_demasiado_grande")
}
