<liquidacionCompra id="comprobante" version="1.1.0">
<infoTributaria>
<ambiente>1</ambiente>
<tipoEmision>1</tipoEmision>
<razonSocial>Ñandú &amp; Pingüino &lt;Cía&gt; "Sur"</razonSocial>
<ruc>1790000001001</ruc>
<claveAcceso>0201202703179000000100110010010000004811234567812</claveAcceso>
<codDoc>03</codDoc>
<estab>001</estab>
<ptoEmi>001</ptoEmi>
<secuencial>000000481</secuencial>
<dirMatriz>Av. 6 de Diciembre N24-100, Quito</dirMatriz>
</infoTributaria>
<infoLiquidacionCompra>
<fechaEmision>02/01/2027</fechaEmision>
<dirEstablecimiento>Calle Larga 7-45, Cuenca</dirEstablecimiento>
<obligadoContabilidad>SI</obligadoContabilidad>
<tipoIdentificacionProveedor>05</tipoIdentificacionProveedor>
<razonSocialProveedor>Productora de Ejemplo</razonSocialProveedor>
<identificacionProveedor>0960000016</identificacionProveedor>
<direccionProveedor>Vilcabamba, Loja</direccionProveedor>
<totalSinImpuestos>191.10</totalSinImpuestos>
<totalDescuento>0.00</totalDescuento>
<totalConImpuestos>
<totalImpuesto>
<codigo>2</codigo>
<codigoPorcentaje>0</codigoPorcentaje>
<baseImponible>191.10</baseImponible>
<tarifa>0</tarifa>
<valor>0.00</valor>
</totalImpuesto>
</totalConImpuestos>
<importeTotal>191.10</importeTotal>
<moneda>DOLAR</moneda>
<pagos>
<pago>
<formaPago>01</formaPago>
<total>191.10</total>
</pago>
</pagos>
</infoLiquidacionCompra>
<detalles>
<detalle>
<codigoPrincipal>CAF-PER</codigoPrincipal>
<descripcion>Café pergamino</descripcion>
<unidadMedida>kg</unidadMedida>
<cantidad>45.50</cantidad>
<precioUnitario>4.20</precioUnitario>
<descuento>0.00</descuento>
<precioTotalSinImpuesto>191.10</precioTotalSinImpuesto>
<impuestos>
<impuesto>
<codigo>2</codigo>
<codigoPorcentaje>0</codigoPorcentaje>
<tarifa>0</tarifa>
<baseImponible>191.10</baseImponible>
<valor>0.00</valor>
</impuesto>
</impuestos>
</detalle>
</detalles>
</liquidacionCompra>
