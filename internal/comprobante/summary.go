package comprobante

// Summary is what the rest of the server knows of a comprobante without reading
// its XML.
type Summary struct {
	Referencia     string `json:"referencia,omitzero"`
	Identificacion string `json:"identificacion,omitzero"`
	RazonSocial    string `json:"razon_social,omitzero"`
	// Email holds bare addresses joined by ", ", as mail.ParseAddressList reads them.
	Email        string  `json:"email,omitzero"`
	Totales      Totales `json:"totales,omitzero"`
	Advertencias []Fault `json:"advertencias,omitzero"`
	// Impuestos is empty for a retención or a guía, which charge no tax.
	Impuestos          []TaxTotal `json:"impuestos,omitzero"`
	PreciosIncluyenIVA bool       `json:"precios_incluyen_iva,omitzero"`
}

// Totales are a comprobante's totals as the API shows them.
type Totales struct {
	Subtotal     Amount `json:"subtotal" doc:"Suma de las líneas, tras los descuentos y sin impuestos."`
	Descuento    Amount `json:"descuento" doc:"Suma de los descuentos, sin impuestos."`
	IVA          Amount `json:"iva" doc:"IVA de todas las tarifas."`
	ICE          Amount `json:"ice" doc:"Impuesto a los consumos especiales."`
	IRBPNR       Amount `json:"irbpnr,omitzero" doc:"Impuesto a las botellas plásticas; ausente si es cero."`
	Propina      Amount `json:"propina" doc:"Propina o recargo por servicio."`
	ImporteTotal Amount `json:"importe_total" doc:"Total del comprobante; en una retención, la suma retenida."`
}

// The SRI's codes for the taxes that a sale bears (ficha, table 16).
const (
	CodigoIVA    = "2"
	CodigoICE    = "3"
	CodigoIRBPNR = "5"
)

// TaxTotal is the base and the tax of one rate in a comprobante.
type TaxTotal struct {
	Codigo           string `json:"codigo"`
	CodigoPorcentaje string `json:"codigo_porcentaje"`
	// Tarifa is set for IVA only: "15", "0", "exento" or "no_objeto".
	Tarifa Tarifa `json:"tarifa,omitzero"`
	Base   Amount `json:"base"`
	Valor  Amount `json:"valor"`
}

// Tarifa names a rate of IVA: its percentage in the shortest form, "exento" or
// "no_objeto". In a request it is a JSON number or string.
type Tarifa string
