package comprobante

import (
	"fmt"
	"strings"
)

// Fault is one thing wrong with a request or, as an advertencia, worth knowing.
type Fault struct {
	Campo   string `json:"campo" doc:"Ruta del campo, como detalles[0].cantidad; vacía si atañe a todo el cuerpo."`
	Codigo  string `json:"codigo" doc:"Código estable de la regla."`
	Mensaje string `json:"mensaje" doc:"Qué ocurre y qué hacer."`
}

// Faults is the error of a request that cannot be issued.
type Faults []Fault

// Error joins the faults into one line.
func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = strings.TrimPrefix(fault.Campo+": "+fault.Mensaje, ": ")
	}
	return strings.Join(lines, " ")
}

// The codes of faults. Clients branch on them, so they never change.
const (
	codeRequired        = "requerido"
	codeUnknown         = "campo_desconocido"
	codeType            = "tipo_invalido"
	codeFormat          = "formato_invalido"
	codeValue           = "valor_invalido"
	codeRange           = "fuera_de_rango"
	codeDecimals        = "demasiados_decimales"
	codeTooLong         = "demasiado_largo"
	codeTooMany         = "demasiados_elementos"
	codeConflict        = "campos_incompatibles"
	codeIdentificacion  = "identificacion_invalida"
	codeCheckDigit      = "digito_verificador"
	codeConsumidorFinal = "consumidor_final"
	codeRate            = "tarifa_no_vigente"
	codeDate            = "fecha_invalida"
	codeMismatch        = "total_no_coincide"
	codeFactura         = "factura_no_valida"
	codeOverCredit      = "excede_factura"
	codeFixed           = "no_modificable"
	codeTooBig          = "comprobante_demasiado_grande"
	codeMoreFaults      = "demasiados_errores"
)

// The codes of advertencias.
const (
	codeBackdated = "fecha_anterior"
	codeOddRate   = "porcentaje_inusual"
	codeOddBase   = "base_inusual"
	codeOddDate   = "fecha_inusual"
	codeUnlisted  = "codigo_no_catalogado"
	codeAssumed   = "valor_supuesto"
	codePropina   = "propina_no_acreditada"
)

// maxFaults bounds the answer to a large body that is wrong throughout.
const maxFaults = 100

// add records a fault, unless it only follows from one already recorded on the
// same field or on what contains it.
func (f *Faults) add(campo, codigo, format string, args ...any) {
	if f.full() {
		return
	}
	for _, known := range *f {
		if within(campo, known.Campo) {
			return
		}
	}
	if len(*f) == maxFaults {
		*f = append(*f, Fault{"", codeMoreFaults, fmt.Sprintf("Hay más errores; solo se muestran los primeros %d.", maxFaults)})
		return
	}
	*f = append(*f, Fault{campo, codigo, fmt.Sprintf(format, args...)})
}

func (f Faults) full() bool { return len(f) > maxFaults }

// touch reports whether one of the fields, or anything in it, is at fault.
func (f Faults) touch(campos ...string) bool {
	for _, fault := range f {
		for _, campo := range campos {
			if within(fault.Campo, campo) {
				return true
			}
		}
	}
	return f.full()
}

func within(campo, outer string) bool {
	rest, ok := strings.CutPrefix(campo, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
