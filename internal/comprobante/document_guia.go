package comprobante

// InfoGuiaRemision is the header of a guía de remisión, whose other party is the
// carrier. A guía's date of issue stands only in its clave.
type InfoGuiaRemision struct {
	DirEstablecimiento    string `xml:"dirEstablecimiento"`
	DirPartida            string `xml:"dirPartida"`
	RazonSocial           string `xml:"razonSocialTransportista"`
	TipoIdentificacion    string `xml:"tipoIdentificacionTransportista"`
	Identificacion        string `xml:"rucTransportista"`
	ObligadoContabilidad  string `xml:"obligadoContabilidad"`
	ContribuyenteEspecial string `xml:"contribuyenteEspecial"`
	FechaIniTransporte    string `xml:"fechaIniTransporte"`
	FechaFinTransporte    string `xml:"fechaFinTransporte"`
	Placa                 string `xml:"placa"`
}

// Destinatario is one stop of a guía and the goods left there.
type Destinatario struct {
	Identificacion          string    `xml:"identificacionDestinatario"`
	RazonSocial             string    `xml:"razonSocialDestinatario"`
	Direccion               string    `xml:"dirDestinatario"`
	MotivoTraslado          string    `xml:"motivoTraslado"`
	DocAduaneroUnico        string    `xml:"docAduaneroUnico"`
	CodEstabDestino         string    `xml:"codEstabDestino"`
	Ruta                    string    `xml:"ruta"`
	CodDocSustento          string    `xml:"codDocSustento"`
	NumDocSustento          string    `xml:"numDocSustento"`
	NumAutDocSustento       string    `xml:"numAutDocSustento"`
	FechaEmisionDocSustento string    `xml:"fechaEmisionDocSustento"`
	Detalles                []Detalle `xml:"detalles>detalle"`
}
