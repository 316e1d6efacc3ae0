package simulator

import (
	"cmp"
	"fmt"

	"github.com/unavez/unavez/internal/sri"
)

var titles = map[string]string{
	"26": "TAMAÑO MÁXIMO SUPERADO",
	"35": "ARCHIVO NO CUMPLE ESTRUCTURA XML",
	"36": "VERSION DE ESQUEMA DESCONTINUADA",
	"39": "FIRMA INVALIDA",
	"43": "CLAVE ACCESO REGISTRADA",
	"45": "ERROR SECUENCIAL REGISTRADO",
	"47": "TIPO DE COMPROBANTE NO EXISTE",
	"49": "ARGUMENTOS QUE ENVIAN AL WS NULOS",
	"50": "ERROR INTERNO GENERAL",
	"52": "ERROR EN DIFERENCIAS",
	"58": "ERROR EN LA ESTRUCTURA DE LA CLAVE DE ACCESO",
	"65": "FECHA EMISION EXTEMPORANEA",
	"67": "FECHA INVALIDA",
	"69": "ERROR EN LA IDENTIFICACION DEL RECEPTOR",
	"70": "CLAVE DE ACCESO EN PROCESAMIENTO",
	"80": "ERROR EN LA ESTRUCTURA DE LA CLAVE DE ACCESO",
	"82": "ERROR EN LA FECHA DE INICIO DE TRANSPORTE",
	"99": "ERROR AL CONSULTAR DATOS DEL SERVICIO WEB",
}

var testWarning = &sri.Message{Codigo: "60", Tipo: "ADVERTENCIA", Mensaje: "ESTE PROCESO FUE REALIZADO EN EL AMBIENTE DE PRUEBAS"}

// problem is an error of the SRI. Checks return nil when they find none.
func problem(code, format string, args ...any) *sri.Message {
	return &sri.Message{Codigo: code, Tipo: "ERROR", Mensaje: cmp.Or(titles[code], "ERROR SIMULADO"), Detalle: fmt.Sprintf(format, args...)}
}

func injected(code string) *sri.Message { return problem(code, "Fallo provocado por el simulador.") }
