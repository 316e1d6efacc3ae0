<guiaRemision id="comprobante" version="1.1.0">
<infoTributaria>
<ambiente>1</ambiente>
<tipoEmision>1</tipoEmision>
<razonSocial>Ñandú &amp; Pingüino &lt;Cía&gt; "Sur"</razonSocial>
<ruc>1790000001001</ruc>
<claveAcceso>0201202706179000000100110010010000004811234567811</claveAcceso>
<codDoc>06</codDoc>
<estab>001</estab>
<ptoEmi>001</ptoEmi>
<secuencial>000000481</secuencial>
<dirMatriz>Av. 6 de Diciembre N24-100, Quito</dirMatriz>
</infoTributaria>
<infoGuiaRemision>
<dirEstablecimiento>Calle Larga 7-45, Cuenca</dirEstablecimiento>
<dirPartida>Bodega Norte, Av. Eloy Alfaro N58-20, Quito</dirPartida>
<razonSocialTransportista>Transportista de Ejemplo</razonSocialTransportista>
<tipoIdentificacionTransportista>05</tipoIdentificacionTransportista>
<rucTransportista>0960000016</rucTransportista>
<obligadoContabilidad>SI</obligadoContabilidad>
<fechaIniTransporte>02/01/2027</fechaIniTransporte>
<fechaFinTransporte>02/01/2027</fechaFinTransporte>
<placa>PBC1234</placa>
</infoGuiaRemision>
<destinatarios>
<destinatario>
<identificacionDestinatario>1799999991001</identificacionDestinatario>
<razonSocialDestinatario>Cafetería El Ñandú S.A.</razonSocialDestinatario>
<dirDestinatario>Av. Cevallos 12-40, Ambato</dirDestinatario>
<motivoTraslado>Venta</motivoTraslado>
<ruta>Quito - Latacunga - Ambato</ruta>
<codDocSustento>01</codDocSustento>
<numDocSustento>001-002-000004512</numDocSustento>
<fechaEmisionDocSustento>15/06/2026</fechaEmisionDocSustento>
<detalles>
<detalle>
<codigoInterno>CAF-500</codigoInterno>
<descripcion>Café tostado de Loja, 500 g</descripcion>
<cantidad>120.00</cantidad>
</detalle>
<detalle>
<codigoInterno>MOL-02</codigoInterno>
<descripcion>Molino manual</descripcion>
<cantidad>6.00</cantidad>
</detalle>
</detalles>
</destinatario>
</destinatarios>
</guiaRemision>
