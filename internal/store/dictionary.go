package store

// boilerplate is the markup that most stored documents and signatures repeat, and
// the dictionary of their compression. It is part of the store's format: with one
// byte changed, nothing stored so far could be read.
const boilerplate = `` +
	`<factura id="comprobante" version="1.1.0"><infoTributaria><ambiente></ambiente><tipoEmision>1</tipoEmision><razonSocial>` +
	`</razonSocial><ruc></ruc><claveAcceso></claveAcceso><codDoc>01</codDoc><estab>001</estab><ptoEmi>001</ptoEmi><secuencial>` +
	`</secuencial><dirMatriz></dirMatriz></infoTributaria><infoFactura><fechaEmision></fechaEmision><dirEstablecimiento>` +
	`</dirEstablecimiento><obligadoContabilidad></obligadoContabilidad><tipoIdentificacionComprador></tipoIdentificacionComprador>` +
	`<razonSocialComprador></razonSocialComprador><identificacionComprador></identificacionComprador><direccionComprador>` +
	`</direccionComprador><totalSinImpuestos></totalSinImpuestos><totalDescuento></totalDescuento><totalConImpuestos>` +
	`<totalImpuesto><codigo>2</codigo><codigoPorcentaje>4</codigoPorcentaje><baseImponible></baseImponible><tarifa>15</tarifa>` +
	`<valor></valor></totalImpuesto></totalConImpuestos><propina>0.00</propina><importeTotal></importeTotal><moneda>DOLAR</moneda>` +
	`<pagos><pago><formaPago></formaPago><total></total></pago></pagos></infoFactura><detalles><detalle><codigoPrincipal>` +
	`</codigoPrincipal><descripcion></descripcion><cantidad></cantidad><precioUnitario></precioUnitario><descuento>` +
	`0.00</descuento><precioTotalSinImpuesto></precioTotalSinImpuesto><detallesAdicionales><detAdicional nombre="" valor="">` +
	`</detAdicional></detallesAdicionales><impuestos><impuesto><codigo>2</codigo><codigoPorcentaje>4</codigoPorcentaje><tarifa>` +
	`15</tarifa><baseImponible></baseImponible><valor></valor></impuesto></impuestos></detalle></detalles><infoAdicional>` +
	`<campoAdicional nombre=""></campoAdicional></infoAdicional></factura><?xml version="1.0" encoding="UTF-8"?>` +
	`<ds:Signature xmlns:ds="http://www.w3.org/2000/09/xmldsig#" xmlns:etsi="http://uri.etsi.org/01903/v1.3.2#" Id="Signature1">` +
	`<ds:SignedInfo Id="Signature-SignedInfo1">` +
	`<ds:CanonicalizationMethod Algorithm="http://www.w3.org/TR/2001/REC-xml-c14n-20010315"></ds:CanonicalizationMethod>` +
	`<ds:SignatureMethod Algorithm="http://www.w3.org/2000/09/xmldsig#rsa-sha1"></ds:SignatureMethod>` +
	`<ds:Reference Id="SignedPropertiesID1" Type="http://uri.etsi.org/01903#SignedProperties" URI="#Signature1-SignedProperties1">` +
	`<ds:DigestMethod Algorithm="http://www.w3.org/2000/09/xmldsig#sha1"></ds:DigestMethod><ds:DigestValue>=</ds:DigestValue>` +
	`</ds:Reference><ds:Reference URI="#Certificate1"><ds:Reference Id="Reference-ID-1" URI="#comprobante"><ds:Transforms>` +
	`<ds:Transform Algorithm="http://www.w3.org/2000/09/xmldsig#enveloped-signature"></ds:Transform></ds:Transforms>` +
	`</ds:SignedInfo><ds:SignatureValue Id="SignatureValue1">==</ds:SignatureValue><ds:KeyInfo Id="Certificate1"></ds:KeyInfo>` +
	`<ds:Object Id="Signature1-Object1"><etsi:QualifyingProperties Target="#Signature1">` +
	`<etsi:SignedProperties Id="Signature1-SignedProperties1"><etsi:SignedSignatureProperties><etsi:SigningTime>` +
	`-05:00</etsi:SigningTime><etsi:SigningCertificate><etsi:Cert><etsi:CertDigest></etsi:CertDigest><etsi:IssuerSerial>` +
	`<ds:X509IssuerName>CN=,C=EC</ds:X509IssuerName><ds:X509SerialNumber></ds:X509SerialNumber></etsi:IssuerSerial></etsi:Cert>` +
	`</etsi:SigningCertificate></etsi:SignedSignatureProperties><etsi:SignedDataObjectProperties>` +
	`<etsi:DataObjectFormat ObjectReference="#Reference-ID-1"><etsi:Description>contenido comprobante</etsi:Description>` +
	`<etsi:MimeType>text/xml</etsi:MimeType></etsi:DataObjectFormat></etsi:SignedDataObjectProperties></etsi:SignedProperties>` +
	`</etsi:QualifyingProperties></ds:Object></ds:Signature></factura>`
