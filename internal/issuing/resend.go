package issuing

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
)

// Resend gives a rejected comprobante a new version to be signed and sent, made
// from body if there is one. Its number, date and clave stay, and no credit is used.
func (s *Service) Resend(ctx context.Context, account *store.Account, rejected *store.Comprobante, body *jsontree.Value) (*store.Comprobante, error) {
	var correction *order
	if body != nil {
		clave := rejected.ParsedClave()
		correction = s.newOrder(account, rejected.Tipo, *body)
		correction.resending, correction.context.Fixed = rejected.ID, &clave
	}
	var c *store.Comprobante
	err := s.DB.Write(ctx, func(tx *database.Tx) (err error) {
		var factura *store.Comprobante
		if rejected.ModifiesID != 0 {
			if factura, err = store.LockComprobante(tx, rejected.ModifiesID); err != nil {
				return err
			}
		}
		if c, err = store.LockComprobante(tx, rejected.ID); err != nil {
			return err
		}
		refusal, err := checkRejected(tx, c)
		if err := cmp.Or(err, refusal, checkCertificate(&account.Company, tx.Now())); err != nil {
			return err
		}
		if correction != nil {
			err = correction.addVersion(tx, c)
		} else {
			err = repeatVersion(tx, c, factura)
		}
		if err != nil {
			return err
		}
		c.Mensajes = nil
		store.Record(tx, c, store.Event{At: tx.Now(), Estado: store.Pendiente, Detail: fmt.Sprintf("Reenvío solicitado: versión %d.", c.Version)})
		outbox.Put(tx, tenants.SRILane(account), c.ID)
		return nil
	})
	return c, err
}

// addVersion stores a corrected body. It may not move the comprobante to another factura or replacement.
func (o *order) addVersion(tx *database.Tx, c *store.Comprobante) error {
	links, err := o.findLinks(tx, unlocked)
	if err != nil {
		return err
	}
	if links.modifiesID != c.ModifiesID {
		campo := "factura_id"
		if o.request.FacturaID() == "" {
			campo = "documento_modificado"
		}
		links.faults = append(links.faults, cannotChange(campo))
	}
	if links.replacesID != 0 && links.replacesID != c.ReplacesID {
		links.faults = append(links.faults, cannotChange("reemplaza_a"))
	}
	draft, err := o.build(links, tx.Now())
	if err != nil {
		return err
	}
	store.AddVersion(tx, c, draft.Summary, draft.XML(*o.context.Fixed))
	return nil
}

func cannotChange(campo string) comprobante.Fault {
	return comprobante.Fault{Campo: campo, Codigo: "no_modificable",
		Mensaje: "No puede cambiar en un reenvío. Envíe el mismo valor o emita otro comprobante con reemplaza_a."}
}

// repeatVersion stores the current text again. A note is measured against its
// factura anew, as others may have been issued while it stood rejected.
func repeatVersion(tx *database.Tx, c, factura *store.Comprobante) error {
	if factura != nil {
		original, err := loadOriginal(tx, factura, c.ID)
		if err != nil {
			return err
		}
		var faults comprobante.Faults
		if errors.As(original.Admits(c.Summary), &faults) {
			return wire.Invalid(faults...)
		}
	}
	version, err := store.CurrentVersion(tx, c)
	if err != nil {
		return err
	}
	store.AddVersion(tx, c, c.Summary, version.Document)
	return nil
}
