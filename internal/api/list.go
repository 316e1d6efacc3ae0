package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func (c *call) list() error {
	filter := store.Filter{AccountID: c.caller.Account.ID, Limit: defaultPage}
	err := c.eachParameter(func(name, value string) (string, error) { return c.setFilter(&filter, name, value) })
	if err != nil {
		return err
	}
	if filter.To != "" && filter.From > filter.To {
		return wire.Invalid(badParameter("desde", "Es posterior a «hasta»."))
	}
	limit := filter.Limit
	filter.Limit++ // one more tells whether there is a next page
	found, err := store.Search(c.read(), filter)
	if err != nil {
		return err
	}
	var page wire.Pagina
	if len(found) > limit {
		found, page.Siguiente = found[:limit], &found[limit-1].PublicID
	}
	for i := range found {
		page.Datos = append(page.Datos, c.dialect.Comprobante(&found[i]))
	}
	return c.reply(http.StatusOK, page)
}

// setFilter applies one parameter, or says what is wrong with it. A client searches
// to learn whether a sale was invoiced, and a filter silently dropped would tell it yes.
func (c *call) setFilter(filter *store.Filter, name, value string) (problem string, err error) {
	switch name {
	case "referencia":
		filter.Referencia = comprobante.CleanText(value)
		problem = unless(filter.Referencia != "", "Está vacío.")
	case "idempotency_key":
		filter.IdempotencyKey = value
		problem = unless(value != "", "Está vacío.")
	case "identificacion":
		filter.Identificacion = comprobante.CleanIdentificacion(value)
		problem = unless(filter.Identificacion != "", "Está vacío.")
	case "estado":
		estado := store.Estado(strings.ReplaceAll(strings.ToUpper(value), " ", "_"))
		filter.Estados = c.dialect.Estados(estado)
		problem = unless(slices.Contains(store.Estados, estado), "Debe ser PENDIENTE, EN_PROCESO, AUTORIZADO, DEVUELTO, NO_AUTORIZADO o ANULADO.")
	case "tipo":
		filter.Tipo = comprobante.TipoNamed(value)
		problem = unless(filter.Tipo != "", "Debe ser factura, nota_credito, retencion, nota_debito, guia_remision o liquidacion_compra.")
	case "desde":
		filter.From, problem = dateParameter(value)
	case "hasta":
		filter.To, problem = dateParameter(value)
	case "limite":
		filter.Limit, problem = pageSize(value)
	case "cursor":
		if value == "" {
			break
		}
		after, err := store.FindComprobante(c.read(), filter.AccountID, value)
		if err != nil {
			return unknown(err, "Use el valor de «siguiente» de la página anterior.")
		}
		filter.Cursor = after.ID
	default:
		problem = "No existe. Los parámetros son referencia, idempotency_key, estado, tipo, identificacion, desde, hasta, limite y cursor."
	}
	return problem, nil
}
