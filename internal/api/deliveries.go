package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func (c *call) listDeliveries() error {
	filter := store.DeliveryFilter{AccountID: c.caller.Account.ID, Limit: defaultPage}
	err := c.eachParameter(func(name, value string) (string, error) { return c.setDeliveryFilter(&filter, name, value) })
	if err != nil {
		return err
	}
	limit := filter.Limit
	filter.Limit++ // one more tells whether there is a next page
	found, err := store.Deliveries(c.read(), filter)
	if err != nil {
		return err
	}
	page := wire.NewEntregas(found[:min(len(found), limit)])
	if len(found) > limit {
		page.Siguiente = &found[limit-1].PublicID
	}
	return c.reply(http.StatusOK, page)
}

// setDeliveryFilter applies one parameter, or says what is wrong with it.
func (c *call) setDeliveryFilter(filter *store.DeliveryFilter, name, value string) (problem string, err error) {
	switch name {
	case "webhook_id":
		webhook, err := store.FindWebhook(c.read(), filter.AccountID, value)
		if err != nil {
			return unknown(err, "No es un webhook de esta empresa en este ambiente.")
		}
		problem, filter.WebhookID = unless(filter.WebhookID == nil, "No se puede combinar con canal=correo."), &webhook.ID
	case "canal":
		if strings.EqualFold(value, wire.CanalCorreo) {
			filter.WebhookID = new(int64)
			break
		}
		filter.NoMail = true
		problem = unless(strings.EqualFold(value, wire.CanalWebhook), "Debe ser webhook o correo.")
	case "comprobante_id":
		found, err := store.FindComprobante(c.read(), filter.AccountID, value)
		if err != nil {
			return unknown(err, "No es un comprobante de esta empresa en este ambiente.")
		}
		filter.ComprobanteID = found.ID
	case "estado":
		filter.Estado = store.DeliveryState(strings.ToUpper(value))
		problem = unless(slices.Contains(store.DeliveryStates, filter.Estado), "Debe ser PENDIENTE, ENTREGADA, FALLIDA o CANCELADA.")
	case "limite":
		filter.Limit, problem = pageSize(value)
	case "cursor":
		if value == "" {
			break
		}
		after, err := store.FindDelivery(c.read(), filter.AccountID, value)
		if err != nil {
			return unknown(err, "Use el valor de «siguiente» de la página anterior.")
		}
		filter.Cursor = after.ID
	default:
		problem = "No existe. Los parámetros son webhook_id, canal, comprobante_id, estado, limite y cursor."
	}
	return problem, nil
}
