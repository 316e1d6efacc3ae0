package monthend

import (
	"context"
	"errors"
	"slices"

	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// Resend queues again, oldest first, each comprobante of an account that stands
// rejected with an SRI code. A running server signs and sends them.
func Resend(ctx context.Context, service *issuing.Service, account *store.Account, codigo string, listener Listener) error {
	q := service.DB.Read(ctx)
	rejected := store.Filter{AccountID: account.ID, Estados: []store.Estado{store.Devuelto, store.NoAutorizado}}
	return store.Walk(q, rejected, func(c *store.Comprobante) error {
		if !slices.ContainsFunc(c.Mensajes, func(m sri.Message) bool { return m.Codigo == codigo }) {
			return ctx.Err()
		}
		replacement, err := store.Replacement(q, c.ID)
		if err != nil {
			return err
		}
		if replacement != nil {
			listener.Done(c, Skipped, "replaced by "+replacement.Numero())
			return nil
		}
		_, err = service.Resend(ctx, account, c, nil)
		return reportResent(c, err, listener)
	})
}

// reportResent returns the errors that would stop every other comprobante too.
func reportResent(c *store.Comprobante, err error, listener Listener) error {
	refusal, refused := errors.AsType[*wire.Refusal](err)
	switch {
	case err == nil:
		listener.Done(c, Resent, "")
	case !refused:
		return err
	case refusal.Kind == wire.IssuerNotReady:
		return errors.New("the company's certificate is not valid now; load one with `unavez company set --cert`")
	case refusal.Kind == wire.InvalidState:
		listener.Done(c, Skipped, "resent, replaced or authorised meanwhile")
	default:
		listener.Done(c, Failed, "no longer valid as it stands: "+refusal.Faults.Error())
	}
	return nil
}
