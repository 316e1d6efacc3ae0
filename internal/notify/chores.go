package notify

import (
	"context"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const (
	// retention is how long the log keeps a delivery after it was last queued.
	retention = 60 * 24 * time.Hour
	// purgeStep is small enough to share a commit with requests and not be noticed.
	purgeStep = 100
)

// Purge deletes old deliveries, a few at a time, and the deleted webhooks that they named.
func (s *Service) Purge(ctx context.Context) error {
	before := s.db.Now().Add(-retention)
	return s.db.WriteInSteps(ctx, func(tx *database.Tx) (bool, error) {
		old, err := store.OldDeliveries(tx, before, purgeStep)
		if err != nil {
			return false, err
		}
		for i := range old {
			if deleted, err := store.DeleteDelivery(tx, old[i].ID, before); err != nil {
				return false, err
			} else if deleted {
				outbox.Cancel(tx, laneOf(&old[i]), old[i].ID)
			}
		}
		more := len(old) == purgeStep
		if !more {
			store.PurgeWebhooks(tx, before)
		}
		return more, nil
	})
}

// WarnOfExpiry tells the log and each webhook, once, of every certificate in its last 30 days.
func (s *Service) WarnOfExpiry(ctx context.Context) error {
	due, err := store.DueExpiryWarnings(s.db.Read(ctx), s.db.Now().Add(store.RenewWithin))
	for i := 0; i < len(due) && err == nil; i++ {
		err = s.db.Write(ctx, func(tx *database.Tx) error { return s.warn(tx, &due[i]) })
	}
	return err
}

func (s *Service) warn(tx *database.Tx, warning *store.ExpiryWarning) error {
	if mine, err := store.ClaimExpiryWarning(tx, warning); err != nil || !mine {
		return err
	}
	emisor, expiry := &warning.Company.Emisor, wire.Time(warning.Company.NotAfter)
	if warning.WebhookID == 0 {
		tx.OnCommit(func() {
			s.log.Warn("a signing certificate is about to expire; renew it with `unavez company set --cert`", "ruc", emisor.RUC, "expires_at", expiry)
		})
		return nil
	}
	w, err := store.WebhookByID(tx, warning.WebhookID)
	if err != nil {
		return err
	}
	data := wire.CertificadoPorVencer{RUC: emisor.RUC, RazonSocial: emisor.RazonSocial, VenceEn: expiry}
	return queuePost(tx, w, store.EventPorVencer, 0, encode(tx, store.EventPorVencer, data))
}
