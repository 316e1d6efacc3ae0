package api

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	"github.com/unavez/unavez/internal/files"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// signatureWait spares a client that asks for the XML right after issuing a retry of its own.
const signatureWait = 2 * time.Second

// withComprobante finds the comprobante that the address names, among the caller's own.
func withComprobante(handle func(*call, *store.Comprobante) error) func(*call) error {
	return func(c *call) error {
		found, err := store.FindComprobante(c.read(), c.caller.Account.ID, c.r.PathValue("id"))
		if err != nil {
			return err
		}
		return handle(c, found)
	}
}

func (c *call) get(found *store.Comprobante) error {
	return c.reply(http.StatusOK, c.dialect.Comprobante(found))
}

func (c *call) events(found *store.Comprobante) error {
	events, err := store.Events(c.read(), found.ID)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.NewEventos(events))
}

func (c *call) xml(found *store.Comprobante) error {
	for start := time.Now(); time.Since(start) < signatureWait; time.Sleep(50 * time.Millisecond) {
		if file, err := files.XML(c.read(), found); !errors.Is(err, files.ErrUnsigned) {
			return c.serve(file, err)
		}
	}
	return wire.InvalidState.Refuse("El comprobante aún no está firmado. Repita la consulta más tarde; la causa, si la hay, está en /eventos.")
}

func (c *call) pdf(found *store.Comprobante) error {
	return c.serve(files.PDF(c.ctx, c.read(), c.Issuing.Catalog, &c.caller.Account, found))
}

func (c *call) serve(file *files.File, err error) error {
	if err == nil {
		c.outcome.Status = http.StatusOK
		file.Serve(c.w)
	}
	return err
}

func (c *call) resend(found *store.Comprobante) error {
	body, err := c.readBody()
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("null")
	}
	err = c.withJSON(body, func(tree jsontree.Value) (err error) {
		correction := &tree
		// Many clients cannot POST without sending {} or null.
		if tree.Kind == jsontree.Null || tree.Kind == jsontree.Object && len(tree.Items) == 0 {
			correction = nil
		}
		found, err = c.Issuing.Resend(c.ctx, &c.caller.Account, found, correction)
		return err
	})
	if err != nil {
		return err
	}
	return c.reply(http.StatusAccepted, c.dialect.Comprobante(found))
}

func (c *call) consult(found *store.Comprobante) error {
	found, _, err := c.Dispatcher.Consult(c.ctx, &c.caller.Account, found)
	if silence := new(sri.Error); errors.As(err, &silence) {
		return wire.Unavailable.Refuse("%s El comprobante no cambió; repita la consulta más tarde.", silence.Text).RetryIn(5 * time.Second)
	}
	if err != nil {
		return err
	}
	return c.get(found)
}

func (c *call) account() error {
	account := &c.caller.Account
	credits, err := store.Credits(c.read(), account.ID)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.Cuenta{
		RUC: account.Company.Emisor.RUC, RazonSocial: account.Company.Emisor.RazonSocial, Ambiente: account.Ambiente,
		Creditos: credits, Certificado: wire.Certificado{VenceEn: wire.Time(account.Company.NotAfter)},
	})
}
