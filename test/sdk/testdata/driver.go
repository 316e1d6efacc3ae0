// Command driver makes, through the Go SDK, each call that is posted to it. See driver_test.go.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	unavez "github.com/unavez/unavez/sdk/go"
)

type call struct {
	Op, URL, APIKey, Tipo, ID, Body, Secret string
	Key                                     *string
	Typed, Warm                             bool
	TimeoutMS, CancelMS, WaitMS             time.Duration
	Filtros, Headers                        map[string]string
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c call
		if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
			panic(err)
		}
		value, err := c.run(r.Context())
		_ = json.NewEncoder(w).Encode(outcome(value, err))
	}))
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func outcome(value any, err error) unavez.M {
	if err == nil {
		return unavez.M{"value": value}
	}
	e := &unavez.Error{}
	errors.As(err, &e)
	return unavez.M{"error": unavez.M{
		"message": fmt.Sprintf("%+v %#v", err, e), "status": e.Status, "code": e.Code, "errores": e.Errores, "requestID": e.RequestID,
		"replayed": e.Replayed, "unknown": errors.Is(err, unavez.ErrOutcomeUnknown),
	}}
}

func (c call) run(ctx context.Context) (any, error) {
	wait := c.WaitMS * time.Millisecond
	client, err := unavez.New(c.APIKey, unavez.WithURL(c.URL), unavez.WithTimeout(c.TimeoutMS*time.Millisecond), unavez.WithRetryWaits(wait, wait, wait, wait))
	if err == nil && c.Warm {
		_, err = client.Cuenta(ctx)
	}
	if err != nil {
		return nil, err
	}
	if c.CancelMS > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, c.CancelMS*time.Millisecond)
		defer cancel()
	}
	emisor, body := c.sale(client)
	switch issued := client.Comprobantes; c.Op {
	case "crear":
		if c.Key == nil {
			return emisor.Crear(ctx, body)
		}
		return emisor.Crear(ctx, body, unavez.WithIdempotencyKey(*c.Key))
	case "validar":
		return emisor.Validar(ctx, body)
	case "obtener":
		return issued.Obtener(ctx, c.ID)
	case "esperar":
		return issued.Esperar(ctx, c.ID)
	case "xml":
		return issued.XML(ctx, c.ID)
	case "pdf":
		return issued.PDF(ctx, c.ID)
	case "eventos":
		return issued.Eventos(ctx, c.ID)
	case "reenviar":
		return issued.Reenviar(ctx, c.ID, body)
	case "consultar":
		return issued.Consultar(ctx, c.ID)
	case "cuenta":
		return client.Cuenta(ctx)
	case "listar":
		all := []*unavez.Comprobante{}
		for found, err := range issued.Listar(ctx, unavez.FiltroReferencia(c.Filtros["referencia"]), unavez.FiltroLimite(2)) {
			if err != nil {
				return nil, err
			}
			all = append(all, found)
		}
		return all, nil
	}
	header := http.Header{}
	for name, value := range c.Headers {
		header.Set(name, value)
	}
	event, err := unavez.VerificarWebhook(c.Secret, header, []byte(c.Body))
	if err != nil {
		return nil, err
	}
	return unavez.M{"type": event.Type, "timestamp": event.Timestamp, "data": event.Comprobante}, nil
}

func (c call) sale(client *unavez.Client) (*unavez.Emisor, any) {
	if c.Tipo == "" {
		return nil, nil
	}
	kind := map[string]struct {
		emisor *unavez.Emisor
		body   any
	}{
		"factura":            {client.Facturas, &unavez.FacturaRequest{}},
		"nota_credito":       {client.NotasCredito, &unavez.NotaCreditoRequest{}},
		"retencion":          {client.Retenciones, &unavez.RetencionRequest{}},
		"nota_debito":        {client.NotasDebito, &unavez.NotaDebitoRequest{}},
		"guia_remision":      {client.GuiasRemision, &unavez.GuiaRemisionRequest{}},
		"liquidacion_compra": {client.LiquidacionesCompra, &unavez.LiquidacionCompraRequest{}},
	}[c.Tipo]
	if !c.Typed {
		kind.body = &unavez.M{}
	}
	decoder := json.NewDecoder(bytes.NewReader([]byte(c.Body)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(kind.body); err != nil {
		panic(err)
	}
	return kind.emisor, kind.body
}
