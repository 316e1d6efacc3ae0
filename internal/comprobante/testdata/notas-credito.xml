<notaCredito id="comprobante" version="1.1.0">
<infoTributaria>
<ambiente>1</ambiente>
<tipoEmision>1</tipoEmision>
<razonSocial>Ñandú &amp; Pingüino &lt;Cía&gt; "Sur"</razonSocial>
<ruc>1790000001001</ruc>
<claveAcceso>0201202704179000000100110010010000004811234567819</claveAcceso>
<codDoc>04</codDoc>
<estab>001</estab>
<ptoEmi>001</ptoEmi>
<secuencial>000000481</secuencial>
<dirMatriz>Av. 6 de Diciembre N24-100, Quito</dirMatriz>
</infoTributaria>
<infoNotaCredito>
<fechaEmision>02/01/2027</fechaEmision>
<dirEstablecimiento>Calle Larga 7-45, Cuenca</dirEstablecimiento>
<tipoIdentificacionComprador>04</tipoIdentificacionComprador>
<razonSocialComprador>Cafetería El Ñandú S.A.</razonSocialComprador>
<identificacionComprador>1799999991001</identificacionComprador>
<obligadoContabilidad>SI</obligadoContabilidad>
<codDocModificado>01</codDocModificado>
<numDocModificado>001-002-000004512</numDocModificado>
<fechaEmisionDocSustento>15/06/2026</fechaEmisionDocSustento>
<totalSinImpuestos>42.00</totalSinImpuestos>
<valorModificacion>48.30</valorModificacion>
<moneda>DOLAR</moneda>
<totalConImpuestos>
<totalImpuesto>
<codigo>2</codigo>
<codigoPorcentaje>4</codigoPorcentaje>
<baseImponible>42.00</baseImponible>
<valor>6.30</valor>
</totalImpuesto>
</totalConImpuestos>
<motivo>Devolución de un molino con defecto de fábrica</motivo>
</infoNotaCredito>
<detalles>
<detalle>
<codigoInterno>MOL-02</codigoInterno>
<descripcion>Molino manual</descripcion>
<cantidad>1.00</cantidad>
<precioUnitario>42.00</precioUnitario>
<descuento>0.00</descuento>
<precioTotalSinImpuesto>42.00</precioTotalSinImpuesto>
<impuestos>
<impuesto>
<codigo>2</codigo>
<codigoPorcentaje>4</codigoPorcentaje>
<tarifa>15</tarifa>
<baseImponible>42.00</baseImponible>
<valor>6.30</valor>
</impuesto>
</impuestos>
</detalle>
</detalles>
<infoAdicional>
<campoAdicional nombre="Email">compras@example.com</campoAdicional>
</infoAdicional>
</notaCredito>
