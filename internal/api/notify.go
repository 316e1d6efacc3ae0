package api

import (
	"net/http"

	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func notifyRoutes(d *wire.Dialect) []route {
	return []route{
		{"POST " + d.Prefix + "/webhooks", (*call).createWebhook},
		{"GET " + d.Prefix + "/webhooks", (*call).listWebhooks},
		{"DELETE " + d.Prefix + "/webhooks/{id}", (*call).deleteWebhook},
		{"POST " + d.Prefix + "/webhooks/{id}/rotar", (*call).rotateWebhook},
		{"GET " + d.Prefix + "/entregas", (*call).listDeliveries},
		{"POST " + d.Prefix + "/entregas/{id}/reenviar", (*call).redeliver},
		{"POST " + d.Prefix + "/comprobantes/{id}/correo", withComprobante((*call).sendMail)},
	}
}

func (c *call) createWebhook() error {
	var request wire.WebhookRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	created, err := c.Notify.CreateWebhook(c.ctx, c.caller.Account.ID, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusCreated, created)
}

func (c *call) listWebhooks() error {
	webhooks, err := store.Webhooks(c.read(), c.caller.Account.ID)
	if err != nil {
		return err
	}
	var view wire.Webhooks
	for i := range webhooks {
		view.Datos = append(view.Datos, wire.NewWebhook(&webhooks[i]))
	}
	return c.reply(http.StatusOK, view)
}

func (c *call) deleteWebhook() error {
	if err := c.Notify.DeleteWebhook(c.ctx, c.caller.Account.ID, c.r.PathValue("id")); err != nil {
		return err
	}
	c.outcome.Status = http.StatusNoContent
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func (c *call) rotateWebhook() error {
	rotated, err := c.Notify.RotateWebhook(c.ctx, c.caller.Account.ID, c.r.PathValue("id"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, rotated)
}

func (c *call) redeliver() error {
	delivery, err := c.Notify.Redeliver(c.ctx, c.caller.Account.ID, c.r.PathValue("id"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusAccepted, wire.NewEntrega(delivery))
}

func (c *call) sendMail(found *store.Comprobante) error {
	var request wire.CorreoRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	queued, err := c.Notify.SendMail(c.ctx, found, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusAccepted, wire.NewEntregas(queued))
}
