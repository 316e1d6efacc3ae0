<notaDebito id="comprobante" version="1.0.0">
<infoTributaria>
<ambiente>1</ambiente>
<tipoEmision>1</tipoEmision>
<razonSocial>Ñandú &amp; Pingüino &lt;Cía&gt; "Sur"</razonSocial>
<ruc>1790000001001</ruc>
<claveAcceso>0201202705179000000100110010010000004811234567815</claveAcceso>
<codDoc>05</codDoc>
<estab>001</estab>
<ptoEmi>001</ptoEmi>
<secuencial>000000481</secuencial>
<dirMatriz>Av. 6 de Diciembre N24-100, Quito</dirMatriz>
</infoTributaria>
<infoNotaDebito>
<fechaEmision>02/01/2027</fechaEmision>
<dirEstablecimiento>Calle Larga 7-45, Cuenca</dirEstablecimiento>
<tipoIdentificacionComprador>04</tipoIdentificacionComprador>
<razonSocialComprador>Cafetería El Ñandú S.A.</razonSocialComprador>
<identificacionComprador>1799999991001</identificacionComprador>
<obligadoContabilidad>SI</obligadoContabilidad>
<codDocModificado>01</codDocModificado>
<numDocModificado>001-002-000004512</numDocModificado>
<fechaEmisionDocSustento>15/06/2026</fechaEmisionDocSustento>
<totalSinImpuestos>14.35</totalSinImpuestos>
<impuestos>
<impuesto>
<codigo>2</codigo>
<codigoPorcentaje>6</codigoPorcentaje>
<tarifa>0</tarifa>
<baseImponible>4.35</baseImponible>
<valor>0.00</valor>
</impuesto>
<impuesto>
<codigo>2</codigo>
<codigoPorcentaje>4</codigoPorcentaje>
<tarifa>15</tarifa>
<baseImponible>10.00</baseImponible>
<valor>1.50</valor>
</impuesto>
</impuestos>
<valorTotal>15.85</valorTotal>
<pagos>
<pago>
<formaPago>20</formaPago>
<total>15.85</total>
<plazo>15</plazo>
<unidadTiempo>dias</unidadTiempo>
</pago>
</pagos>
</infoNotaDebito>
<motivos>
<motivo>
<razon>Intereses de mora</razon>
<valor>4.35</valor>
</motivo>
<motivo>
<razon>Gastos de cobranza</razon>
<valor>10.00</valor>
</motivo>
</motivos>
<infoAdicional>
<campoAdicional nombre="Email">compras@example.com</campoAdicional>
</infoAdicional>
</notaDebito>
