package ride

import (
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
)

func TestEachTypeShowsItsDocument(t *testing.T) {
	t.Parallel()
	const buyer = "Cliente Cafetería El Ñandú S.A. RUC 1799999991001"
	const modified = "Comprobante que se modifica Factura 001-002-000004512 Emitido el 15/06/2026"
	for tipo, phrases := range map[comprobante.Tipo][]string{
		comprobante.Factura: {"FACTURA", buyer, "Av. Amazonas N34-120, Quito",
			"CAF-500 Café tostado de Loja, 500 g 3 7.77 2.91 15% 20.40", "Molino manual Garantía: 12 meses",
			"Subtotal 15% 62.40 Subtotal 0% 3.70 Subtotal sin impuestos 66.10 Total descuento (ya aplicado) 2.91 IVA 15% 9.36 Valor total USD 75.46",
			"Tarjeta de crédito 75.46", "Vendedor Tienda en línea", "Gran Contribuyente NAC-GCFOIOC21-00000868-E"},
		comprobante.NotaCredito: {"NOTA DE CRÉDITO", buyer, modified, "Devolución de un molino con defecto de fábrica",
			"MOL-02 Molino manual 1 42.00 0.00 15% 42.00", "Subtotal 15% 42.00 Subtotal sin impuestos 42.00 IVA 15% 6.30 Valor total USD 48.30"},
		comprobante.NotaDebito: {"NOTA DE DÉBITO", buyer, modified, "Intereses de mora 4.35", "Subtotal no objeto de IVA 4.35",
			"IVA 15% 1.50 Valor total USD 15.85", "Otros con utilización del sistema financiero 15 días 15.85"},
		comprobante.Retencion: {"COMPROBANTE DE RETENCIÓN", "Sujeto retenido Empaques del Litoral Cía. Ltda. RUC 0999999994001",
			"Período fiscal 01/2027", "Factura 002-001-000018734 Emitido el 15/06/2026", "Autorización 1234567890",
			"Renta 312 Bienes muebles 1000.00 2% 20.00", "150.00 30% 45.00",
			"Retención de Renta 20.00 Retención de IVA 45.00 Total retenido USD 65.00"},
		comprobante.GuiaRemision: {"GUÍA DE REMISIÓN", "Transportista de Ejemplo Cédula 0960000016", "Placa PBC1234",
			"Punto de partida Bodega Norte", "Inicio del transporte 02/01/2027 Fin del transporte 02/01/2027",
			"Destinatario Cafetería El Ñandú S.A. Identificación 1799999991001", "Punto de llegada Av. Cevallos 12-40, Ambato",
			"Motivo del traslado Venta", "Ruta Quito - Latacunga - Ambato", "Factura 001-002-000004512",
			"Código Descripción Cantidad CAF-500 Café tostado de Loja, 500 g 120 MOL-02"},
		comprobante.LiquidacionCompra: {"LIQUIDACIÓN DE COMPRA DE BIENES Y PRESTACIÓN DE SERVICIOS",
			"Proveedor Productora de Ejemplo Cédula 0960000016", "Vilcabamba, Loja", "Café pergamino 45.5 kg 4.20 0.00 0% 191.10",
			"Sin utilización del sistema financiero 191.10", "Valor total USD 191.10"},
	} {
		t.Run(string(tipo), func(t *testing.T) {
			t.Parallel()
			in := Input{XML: exampleXML(t, tipo, comprobante.Produccion), Estado: "AUTORIZADO", AuthorizedAt: authorisedAt}
			clave := example(t, tipo).InfoTributaria.ClaveAcceso
			text := textOf(t, in)
			mustShow(t, text, phrases...)
			mustShow(t, text, emisor.NombreComercial, emisor.RazonSocial, "RUC "+emisor.RUC, "Matriz: "+emisor.DirMatriz,
				"Establecimiento: "+emisor.Direcciones["001"], "Obligado a llevar contabilidad: SI", "Contribuyente Especial N.º 536",
				"Agente de Retención, Resolución N.º 1", "CONTRIBUYENTE NEGOCIO POPULAR - RÉGIMEN RIMPE", "RUC Proveedor "+emisor.RUCProveedor,
				"N.º 001-001-000000042", "Fecha de emisión: 02/01/2027", "Autorización 02/01/2027 20:30:07",
				"Ambiente PRODUCCIÓN", "Emisión NORMAL", "Número de autorización y clave de acceso "+clave, "Página 1 de 1")
			for _, dpi := range []string{"150", "203"} {
				if got := scan(t, in, dpi); got != clave {
					t.Errorf("at %s dpi the barcode reads %q, want %q", dpi, got, clave)
				}
			}
		})
	}
}

func TestEveryKindOfTotal(t *testing.T) {
	t.Parallel()
	doc := example(t, comprobante.Factura)
	tax := func(codigo, porcentaje, base, tarifa, valor string) comprobante.TotalImpuesto {
		return comprobante.TotalImpuesto{Codigo: codigo, CodigoPorcentaje: porcentaje, BaseImponible: base, Tarifa: tarifa, Valor: valor}
	}
	doc.Factura.Impuestos = []comprobante.TotalImpuesto{
		tax("2", "8", "50.00", "8.00", "4.00"), tax("2", "5", "20.00", "5", "1.00"), tax("2", "7", "7.00", "0", "0.00"),
		tax("3", "3031", "10.00", "", "7.50"), tax("3", "3610", "10.00", "", "2.05"), tax("5", "5001", "6.00", "", "0.12"),
	}
	doc.Factura.Propina, doc.Factura.Placa, doc.Factura.GuiaRemision = "6.61", "ABC0123", "001-001-000000007"
	doc.Factura.Pagos[0].FormaPago = "02"
	doc.Detalles[0].PrecioUnitario, doc.Detalles[0].CodigoAuxiliar = "8.695650", "F010101"
	mustShow(t, textOf(t, authorised(t, doc)),
		"Subtotal tarifa especial 8% 50.00 Subtotal 5% 20.00 Subtotal exento de IVA 7.00",
		"ICE 9.55 IRBPNR 0.12 IVA tarifa especial 8% 4.00 IVA 5% 1.00 Propina 6.61",
		"Placa ABC0123", "Guía de remisión 001-001-000000007", "Código 02 75.46", "CAF-500 F010101", "3 8.69565 2.91")
}

func TestNotaCreditoTakesDiscountAndRateFromItsLines(t *testing.T) {
	t.Parallel()
	doc := example(t, comprobante.NotaCredito)
	line := &doc.Detalles[0]
	line.Descuento, line.Impuestos[0].CodigoPorcentaje, line.Impuestos[0].Tarifa = "1.55", "10", "13"
	doc.NotaCredito.Impuestos[0].CodigoPorcentaje = "10"
	repeatLines(doc, 2)
	mustShow(t, textOf(t, authorised(t, doc)), "Subtotal 13% 42.00", "Total descuento (ya aplicado) 3.10 IVA 13% 6.30")
}

func TestRetencionSumsItsDocuments(t *testing.T) {
	t.Parallel()
	doc := example(t, comprobante.Retencion)
	abroad := doc.DocsSustento[0]
	abroad.NumDocSustento, abroad.PaisEfecPago, abroad.AplicConvDobTrib = "001001000000009", "110", "NO"
	abroad.Retenciones = []comprobante.Retenido{
		{Codigo: "6", CodigoRetencion: "4580", BaseImponible: "201.00", PorcentajeRetener: "5.00", ValorRetenido: "10.05"},
		{Codigo: "1", CodigoRetencion: "327", BaseImponible: "100.00", PorcentajeRetener: "12", ValorRetenido: "12.00",
			Dividendos: &comprobante.Dividendos{FechaPago: "30/12/2026", ImpuestoRenta: "25", EjercicioFiscal: "2025"}},
		{Codigo: "1", CodigoRetencion: "338", BaseImponible: "80.00", PorcentajeRetener: "1.25", ValorRetenido: "1.00",
			Banano: &comprobante.CajasBanano{Cajas: "10", PrecioCaja: "8"}},
	}
	doc.DocsSustento = append(doc.DocsSustento, abroad)
	mustShow(t, textOf(t, authorised(t, doc)), "Factura 001-001-000000009", "Pago al exterior País 110",
		"ISD 4580 Salida de divisas 201.00 5% 10.05", "Utilidades de 2025, pagadas el 30/12/2026", "10 cajas de banano a 8.00",
		"Retención de Renta 33.00 Retención de IVA 45.00 Retención de ISD 10.05 Total retenido USD 88.05")
}

func TestGuiaNamesTheStopOnEachPage(t *testing.T) {
	t.Parallel()
	doc := example(t, comprobante.GuiaRemision)
	first := doc.Destinatarios[0]
	repeatLines(doc, 50)
	doc.Destinatarios = append(doc.Destinatarios, first)
	pages := pagesOf(t, authorised(t, doc))
	mustShow(t, pages[1], "Destinatario 1 de 2 (continuación)")
	mustShow(t, pages[len(pages)-1], "Destinatario 2 de 2")
}
