package ride

import (
	"cmp"
	"slices"

	"github.com/unavez/unavez/internal/comprobante"
)

func (r *ride) factura(info *comprobante.InfoFactura) (body, error) {
	subtotals, err := r.subtotals(info.Impuestos, info.TotalSinImpuestos, info.TotalDescuento)
	if !isZero(info.Propina) {
		subtotals = append(subtotals, figure{"Propina", info.Propina})
	}
	return body{
		branch: info.DirEstablecimiento, taxpayer: info.Contribuyente,
		party: append(r.party("Cliente", info.RazonSocial, info.TipoIdentificacion, info.Identificacion),
			fact("Dirección", info.Direccion, 3),
			fact("Guía de remisión", info.GuiaRemision, 1),
			fact("Placa", info.Placa, 1),
		),
		sections:  []section{{table: r.lines(r.doc.Detalles)}},
		pagos:     info.Pagos,
		subtotals: subtotals, total: figure{"Valor total", info.ImporteTotal},
	}, err
}

func (r *ride) liquidacion(info *comprobante.InfoLiquidacionCompra) (body, error) {
	subtotals, err := r.subtotals(info.Impuestos, info.TotalSinImpuestos, info.TotalDescuento)
	return body{
		branch: info.DirEstablecimiento, taxpayer: info.Contribuyente,
		party: append(r.party("Proveedor", info.RazonSocial, info.TipoIdentificacion, info.Identificacion),
			fact("Dirección", info.Direccion, 4)),
		sections:  []section{{table: r.lines(r.doc.Detalles)}},
		pagos:     info.Pagos,
		subtotals: subtotals, total: figure{"Valor total", info.ImporteTotal},
	}, err
}

// nota is what both notes share.
func (r *ride) nota(info comprobante.InfoNota, t *table, total string) body {
	return body{
		branch: info.DirEstablecimiento, taxpayer: info.Contribuyente,
		party: append(r.party("Cliente", info.RazonSocial, info.TipoIdentificacion, info.Identificacion),
			fact("Comprobante que se modifica", r.reference(info.CodDocModificado, info.NumDocModificado), 3),
			fact("Emitido el", info.FechaEmisionDocSustento, 1),
		),
		sections: []section{{table: t}},
		total:    figure{"Valor total", total},
	}
}

func (r *ride) notaCredito(info *comprobante.InfoNotaCredito) (b body, err error) {
	b = r.nota(info.InfoNota, r.lines(r.doc.Detalles), info.ValorModificacion)
	b.party = append(b.party, fact("Razón de la modificación", info.Motivo, 4))
	// This type states its discounts and its rates only on the lines.
	var descuento sum
	tarifas := map[string]string{}
	for _, line := range r.doc.Detalles {
		descuento.add(line.Descuento)
		iva := ivaOf(line)
		tarifas[iva.CodigoPorcentaje] = iva.Tarifa
	}
	taxes := slices.Clone(info.Impuestos)
	for i := range taxes {
		taxes[i].Tarifa = tarifas[taxes[i].CodigoPorcentaje]
	}
	b.subtotals, err = r.subtotals(taxes, info.TotalSinImpuestos, descuento.total.String())
	return b, cmp.Or(err, descuento.err)
}

func (r *ride) notaDebito(info *comprobante.InfoNotaDebito) (b body, err error) {
	t := &table{columns: []column{{"Razón de la modificación", left, 0}, {"Valor", right, numberLimit}}}
	for _, motivo := range r.doc.Motivos {
		t.row(plain(motivo.Razon), plain(money(motivo.Valor)))
	}
	var taxes []comprobante.TotalImpuesto
	for _, tax := range info.Impuestos {
		taxes = append(taxes, comprobante.TotalImpuesto{
			Codigo: tax.Codigo, CodigoPorcentaje: tax.CodigoPorcentaje, BaseImponible: tax.BaseImponible, Tarifa: tax.Tarifa, Valor: tax.Valor,
		})
	}
	b = r.nota(info.InfoNota, t, info.ValorTotal)
	b.pagos = info.Pagos
	b.subtotals, err = r.subtotals(taxes, info.TotalSinImpuestos, "")
	return b, err
}

// lines is the table of goods. Those of a guía have no prices, so those columns go.
func (r *ride) lines(detalles []comprobante.Detalle) *table {
	t := &table{columns: []column{
		{"Código", left, codeLimit}, {"Descripción", left, 0}, {"Cantidad", right, numberLimit},
		{"P. unitario", right, numberLimit}, {"Descuento", right, numberLimit}, {"IVA", right, numberLimit}, {"Subtotal", right, numberLimit},
	}}
	for _, line := range detalles {
		principal, auxiliar := line.Codigos()
		description := plain(line.Descripcion)
		for _, extra := range line.DetallesAdicionales {
			description = append(description, noteStyle.of(extra.Nombre+": "+extra.Valor))
		}
		iva := ivaOf(line)
		t.row(
			cell{bodyStyle.of(principal), noteStyle.of(auxiliar)},
			description,
			plain(number(line.Cantidad, 0)+" "+line.UnidadMedida),
			plain(money(line.PrecioUnitario)),
			plain(money(line.Descuento)),
			plain(r.rate(iva.CodigoPorcentaje, iva.Tarifa)),
			plain(money(line.PrecioTotalSinImpuesto)),
		)
	}
	return t
}

func ivaOf(line comprobante.Detalle) comprobante.Impuesto {
	for _, tax := range line.Impuestos {
		if tax.Codigo == comprobante.CodigoIVA {
			return tax
		}
	}
	return comprobante.Impuesto{}
}
