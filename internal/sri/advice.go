package sri

// Sentences that several codes share. Advice prefers reenviar, which keeps the
// clave and so cannot duplicate a sale, and names a new comprobante only with
// reemplaza_a, which works once.
const (
	thenResend  = " Después use reenviar, que conserva el número y la clave de acceso; no cree otro comprobante para la misma operación."
	thenBulk    = " Después use reenviar, o `unavez resend` para todos los afectados; no cree otros comprobantes para las mismas operaciones."
	correctBody = " Use reenviar con el cuerpo corregido, que conserva el número y la clave de acceso; no cree otro comprobante para la misma operación."
	report      = " Actualice unavez y, si persiste, informe del fallo con el detalle de este mensaje." + thenResend
	justWait    = " No haga nada ni cree otro comprobante: unavez sigue consultando al SRI hasta conocer el resultado."
	stillValid  = " Es solo una advertencia: no impide la autorización ni hay que emitir de nuevo."

	unknownWarning = "Revise el texto del mensaje." + stillValid
	unknownError   = "Revise el mensaje y su detalle. Si el comprobante quedó DEVUELTO o NO_AUTORIZADO, corrija la causa y use reenviar, " +
		"que conserva el número y la clave de acceso; en cualquier otro estado, no haga nada. No cree otro comprobante para la misma operación."
)

// advice has the codes of the ficha técnica, section 11, and of ConsultaComprobante.
var advice = map[string]string{
	"2":  "El RUC del emisor no está activo. El contribuyente debe reactivarlo ante el SRI." + thenBulk,
	"10": "El establecimiento está clausurado. Deje de emitir desde él hasta que el SRI levante la sanción." + thenBulk,
	"26": "El comprobante supera el tamaño que admite el SRI. Acorte las descripciones y los detalles adicionales." + correctBody,
	"27": "La clase de contribuyente del emisor no puede emitir comprobantes electrónicos. Debe resolverlo con el SRI." + thenBulk,
	"28": "El emisor no ha aceptado el acuerdo de uso de medios electrónicos. Debe aceptarlo en SRI en Línea." + thenBulk,
	"34": "El emisor no está autorizado para este tipo de comprobante. Debe solicitarlo al SRI." + thenBulk,
	"35": "El XML no cumple el esquema del SRI; el detalle indica el campo. Si es un dato del emisor, corríjalo antes con `unavez company set`." + correctBody,
	"36": "El SRI retiró la versión del esquema con que se generó el comprobante." + report,
	"37": "El RUC no está habilitado para emitir comprobantes electrónicos en este ambiente. Solicite la autorización en SRI en Línea." + thenBulk,
	"39": "El SRI no aceptó la firma. Compruebe que el reloj del servidor esté en hora y que el certificado esté vigente y sea del emisor; " +
		"si hace falta, cámbielo con `unavez company set --cert`." + thenBulk,
	"40": "El SRI no encontró o no pudo leer el certificado de la firma. Cargue uno válido con `unavez company set --cert`." + thenBulk,
	"42": "El certificado de firma está revocado o caducado. Obtenga uno nuevo y cárguelo con `unavez company set --cert`." + thenBulk,
	"43": "El SRI ya tiene esta clave de acceso; no es un rechazo." + justWait,
	"45": "El SRI ya tiene este número con otra clave de acceso: lo usó otro sistema o se restauró una copia antigua. " +
		"Busque ese número en SRI en Línea y adelante la serie más allá del último usado con `unavez series set`. " +
		"Si el comprobante que tiene el SRI es de esta misma operación, no emita otro. Solo si es de otra, emita uno nuevo con reemplaza_a.",
	"46": "El SRI no encuentra el RUC del emisor o el del receptor. Compruebe ambos en SRI en Línea y corrija el del receptor si está mal." + correctBody,
	"47": "El SRI no reconoce el tipo de comprobante." + report,
	"48": "El SRI no tiene un esquema para este tipo de comprobante." + report,
	"49": "El SRI recibió la petición sin el comprobante. Revise si un proxy altera las llamadas al SRI." + thenResend,
	"50": "El SRI tuvo un error interno pasajero. No cree otro comprobante: mientras siga en proceso, unavez reintenta por sí solo; " +
		"si quedó DEVUELTO o NO_AUTORIZADO, use reenviar.",
	"52": "El SRI encontró diferencias en los cálculos o datos que no concuerdan; el detalle las enumera." + correctBody,
	"56": "El establecimiento consta como cerrado. Si debe estar abierto, actualice el RUC ante el SRI y use reenviar. " +
		"Si la operación es de otro establecimiento, emita desde él un comprobante nuevo con reemplaza_a.",
	"57": "La autorización para emitir está suspendida o no existía en la fecha de emisión. Resuélvalo con el SRI y use reenviar. " +
		"Solo si la autorización empieza después de esa fecha, emita un comprobante nuevo con reemplaza_a.",
	"58": "La clave de acceso no concuerda con los datos del comprobante." + report,
	"59": "El SRI no conoce la identificación del receptor; confírmela para próximas ocasiones." + stillValid,
	"60": "El comprobante es del ambiente de pruebas y no tiene validez tributaria. No hay nada que corregir.",
	"62": "La identificación del receptor parece incorrecta; confírmela para próximas ocasiones." + stillValid,
	"63": "El RUC del emisor está clausurado. Deje de emitir hasta que el SRI levante la sanción." + thenBulk,
	"64": "El SRI no reconoce el código del documento de sustento." + correctBody,
	"65": "La fecha de emisión está fuera del plazo que admite el SRI. Si es futura, ponga en hora el reloj del servidor, espere a esa fecha y use reenviar. " +
		"Si es demasiado antigua no se puede corregir, porque forma parte de la clave de acceso: " +
		"confirme con consultar que no fue autorizado y emita un comprobante nuevo con reemplaza_a.",
	"67": "El SRI no pudo leer una de las fechas; el detalle indica cuál." + correctBody,
	"68": "El documento de sustento no consta como electrónico; compruebe su número si debería serlo." + stillValid,
	"69": "El SRI no acepta la identificación del receptor: no corresponde a su tipo, o es consumidor final en una factura " +
		"que supera el límite o en un comprobante que no lo admite. Identifique al receptor." + correctBody,
	"70": "El SRI todavía procesa esta clave de acceso y puede tardar hasta 24 horas." + justWait,
	"80": "El SRI no pudo leer la clave de acceso de la consulta; esto no dice nada del comprobante. No cree otro: si persiste, informe del fallo.",
	"82": "El transporte empieza antes de la fecha de la guía de remisión. Corrija la fecha de inicio." + correctBody,
	"92": "La devolución del IVA no coincide con el valor que autorizó el SRI." + correctBody,
	"99": "El SRI no pudo responder a la consulta; esto no dice nada del comprobante. No cree otro: use consultar más tarde.",
}

// Advice says in Spanish what to do about a message of the SRI.
func Advice(m Message) string {
	if text, ok := advice[m.Codigo]; ok {
		return text
	}
	if m.Tipo == "ADVERTENCIA" || m.Tipo == "INFORMATIVO" {
		return unknownWarning
	}
	return unknownError
}
