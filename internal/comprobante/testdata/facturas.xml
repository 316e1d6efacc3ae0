<factura id="comprobante" version="1.1.0">
<infoTributaria>
<ambiente>1</ambiente>
<tipoEmision>1</tipoEmision>
<razonSocial>Ñandú &amp; Pingüino &lt;Cía&gt; "Sur"</razonSocial>
<ruc>1790000001001</ruc>
<claveAcceso>0201202701179000000100110010010000004811234567811</claveAcceso>
<codDoc>01</codDoc>
<estab>001</estab>
<ptoEmi>001</ptoEmi>
<secuencial>000000481</secuencial>
<dirMatriz>Av. 6 de Diciembre N24-100, Quito</dirMatriz>
</infoTributaria>
<infoFactura>
<fechaEmision>02/01/2027</fechaEmision>
<dirEstablecimiento>Calle Larga 7-45, Cuenca</dirEstablecimiento>
<obligadoContabilidad>SI</obligadoContabilidad>
<tipoIdentificacionComprador>04</tipoIdentificacionComprador>
<razonSocialComprador>Cafetería El Ñandú S.A.</razonSocialComprador>
<identificacionComprador>1799999991001</identificacionComprador>
<direccionComprador>Av. Amazonas N34-120, Quito</direccionComprador>
<totalSinImpuestos>66.10</totalSinImpuestos>
<totalDescuento>2.91</totalDescuento>
<totalConImpuestos>
<totalImpuesto>
<codigo>2</codigo>
<codigoPorcentaje>4</codigoPorcentaje>
<baseImponible>62.40</baseImponible>
<tarifa>15</tarifa>
<valor>9.36</valor>
</totalImpuesto>
<totalImpuesto>
<codigo>2</codigo>
<codigoPorcentaje>0</codigoPorcentaje>
<baseImponible>3.70</baseImponible>
<tarifa>0</tarifa>
<valor>0.00</valor>
</totalImpuesto>
</totalConImpuestos>
<propina>0.00</propina>
<importeTotal>75.46</importeTotal>
<moneda>DOLAR</moneda>
<pagos>
<pago>
<formaPago>19</formaPago>
<total>75.46</total>
</pago>
</pagos>
</infoFactura>
<detalles>
<detalle>
<codigoPrincipal>CAF-500</codigoPrincipal>
<descripcion>Café tostado de Loja, 500 g</descripcion>
<cantidad>3.00</cantidad>
<precioUnitario>7.77</precioUnitario>
<descuento>2.91</descuento>
<precioTotalSinImpuesto>20.40</precioTotalSinImpuesto>
<impuestos>
<impuesto>
<codigo>2</codigo>
<codigoPorcentaje>4</codigoPorcentaje>
<tarifa>15</tarifa>
<baseImponible>20.40</baseImponible>
<valor>3.06</valor>
</impuesto>
</impuestos>
</detalle>
<detalle>
<codigoPrincipal>PAN-1K</codigoPrincipal>
<descripcion>Panela granulada, 1 kg</descripcion>
<cantidad>2.00</cantidad>
<precioUnitario>1.85</precioUnitario>
<descuento>0.00</descuento>
<precioTotalSinImpuesto>3.70</precioTotalSinImpuesto>
<impuestos>
<impuesto>
<codigo>2</codigo>
<codigoPorcentaje>0</codigoPorcentaje>
<tarifa>0</tarifa>
<baseImponible>3.70</baseImponible>
<valor>0.00</valor>
</impuesto>
</impuestos>
</detalle>
<detalle>
<codigoPrincipal>MOL-02</codigoPrincipal>
<descripcion>Molino manual</descripcion>
<cantidad>1.00</cantidad>
<precioUnitario>42.00</precioUnitario>
<descuento>0.00</descuento>
<precioTotalSinImpuesto>42.00</precioTotalSinImpuesto>
<detallesAdicionales>
<detAdicional nombre="Garantía" valor="12 meses">
</detAdicional>
</detallesAdicionales>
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
<campoAdicional nombre="Vendedor">Tienda en línea</campoAdicional>
<campoAdicional nombre="Email">compras@example.com</campoAdicional>
</infoAdicional>
</factura>
