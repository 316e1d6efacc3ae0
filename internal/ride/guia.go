package ride

import (
	"fmt"

	"github.com/unavez/unavez/internal/comprobante"
)

func (r *ride) guia(info *comprobante.InfoGuiaRemision) body {
	b := body{
		branch: info.DirEstablecimiento,
		taxpayer: comprobante.Contribuyente{
			ContribuyenteEspecial: info.ContribuyenteEspecial, ObligadoContabilidad: info.ObligadoContabilidad,
		},
		party: append(r.party("Transportista", info.RazonSocial, info.TipoIdentificacion, info.Identificacion),
			fact("Punto de partida", info.DirPartida, 3),
			fact("Placa", info.Placa, 1),
			fact("Inicio del transporte", info.FechaIniTransporte, 1),
			fact("Fin del transporte", info.FechaFinTransporte, 1),
		),
	}
	for i, stop := range r.doc.Destinatarios {
		role := "Destinatario"
		if stops := len(r.doc.Destinatarios); stops > 1 {
			role = fmt.Sprintf("Destinatario %d de %d", i+1, stops)
		}
		goods := r.lines(stop.Detalles)
		goods.caption = role
		b.sections = append(b.sections, section{table: goods, fields: append(r.party(role, stop.RazonSocial, "", stop.Identificacion),
			fact("Punto de llegada", stop.Direccion, 3),
			fact("Establecimiento de destino", stop.CodEstabDestino, 1),
			fact("Motivo del traslado", stop.MotivoTraslado, 2),
			fact("Ruta", stop.Ruta, 2),
			fact("Documento de sustento", r.reference(stop.CodDocSustento, stop.NumDocSustento), 2),
			fact("Emitido el", stop.FechaEmisionDocSustento, 1),
			fact("Documento aduanero", stop.DocAduaneroUnico, 1),
			fact("Autorización del documento de sustento", stop.NumAutDocSustento, 2),
		)})
	}
	return b
}
