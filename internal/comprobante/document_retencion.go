package comprobante

// InfoRetencion is the header of a comprobante de retención.
type InfoRetencion struct {
	Emision
	Contribuyente
	TipoIdentificacion string `xml:"tipoIdentificacionSujetoRetenido"`
	TipoSujetoRetenido string `xml:"tipoSujetoRetenido"`
	ParteRel           string `xml:"parteRel"`
	RazonSocial        string `xml:"razonSocialSujetoRetenido"`
	Identificacion     string `xml:"identificacionSujetoRetenido"`
	PeriodoFiscal      string `xml:"periodoFiscal"`
}

// DocSustento is a supplier's document and what was withheld from it.
type DocSustento struct {
	CodSustento    string `xml:"codSustento"`
	CodDocSustento string `xml:"codDocSustento"`
	// NumDocSustento is 15 digits with no dashes.
	NumDocSustento          string                `xml:"numDocSustento"`
	FechaEmisionDocSustento string                `xml:"fechaEmisionDocSustento"`
	FechaRegistroContable   string                `xml:"fechaRegistroContable"`
	NumAutDocSustento       string                `xml:"numAutDocSustento"`
	PagoLocExt              string                `xml:"pagoLocExt"`
	TipoRegi                string                `xml:"tipoRegi"`
	PaisEfecPago            string                `xml:"paisEfecPago"`
	AplicConvDobTrib        string                `xml:"aplicConvDobTrib"`
	PagExtSujRetNorLeg      string                `xml:"pagExtSujRetNorLeg"`
	PagoRegFis              string                `xml:"pagoRegFis"`
	TotalSinImpuestos       string                `xml:"totalSinImpuestos"`
	ImporteTotal            string                `xml:"importeTotal"`
	Impuestos               []ImpuestoDocSustento `xml:"impuestosDocSustento>impuestoDocSustento"`
	Retenciones             []Retenido            `xml:"retenciones>retencion"`
	Pagos                   []Pago                `xml:"pagos>pago"`
}

// ImpuestoDocSustento is a tax that the supplier charged.
type ImpuestoDocSustento struct {
	Codigo           string `xml:"codImpuestoDocSustento"`
	CodigoPorcentaje string `xml:"codigoPorcentaje"`
	BaseImponible    string `xml:"baseImponible"`
	Tarifa           string `xml:"tarifa"`
	Valor            string `xml:"valorImpuesto"`
}

// Retenido is one amount withheld. Codigo is 1 for renta, 2 for IVA, 6 for ISD.
type Retenido struct {
	Codigo            string       `xml:"codigo"`
	CodigoRetencion   string       `xml:"codigoRetencion"`
	BaseImponible     string       `xml:"baseImponible"`
	PorcentajeRetener string       `xml:"porcentajeRetener"`
	ValorRetenido     string       `xml:"valorRetenido"`
	Dividendos        *Dividendos  `xml:"dividendos"`
	Banano            *CajasBanano `xml:"compraCajBanano"`
}

// Dividendos details a withholding on dividends.
type Dividendos struct {
	FechaPago       string `xml:"fechaPagoDiv"`
	ImpuestoRenta   string `xml:"imRentaSoc"`
	EjercicioFiscal string `xml:"ejerFisUtDiv"`
}

// CajasBanano details a withholding on a purchase of bananas.
type CajasBanano struct {
	Cajas      string `xml:"numCajBan"`
	PrecioCaja string `xml:"precCajBan"`
}
