package notify

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const (
	// maxWebhooks bounds, for one account, the rows that each event adds and the connections held open.
	maxWebhooks = 10
	// overlap is how long a rotated secret goes on signing beside its successor.
	overlap = 24 * time.Hour
	// maxSecrets bounds the signatures of one request.
	maxSecrets = 5
)

// endpoint is the part of a webhook that is stored sealed.
type endpoint struct {
	URL string `json:"url"`
	// Secrets is newest first. A rotation that is retried because its answer was
	// lost must not end the secret that the receiver has, so there may be several.
	Secrets []secret `json:"secrets"`
}

type secret struct {
	Text  string        `json:"text"`
	Until database.Time `json:"until"`
}

// addSecret puts a new secret in front and returns it.
func (e *endpoint) addSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	e.Secrets = slices.Insert(e.Secrets, 0, secret{"whsec_" + base64.StdEncoding.EncodeToString(key), database.Never})
	return e.Secrets[0].Text
}

func (s *Service) seal(w *store.Webhook, e *endpoint) []byte {
	return s.vault.Seal("webhook "+w.PublicID, wire.Encode(e))
}

// unseal returns a webhook's URL and the secrets that sign now.
func (s *Service) unseal(w *store.Webhook) (*endpoint, error) {
	text, err := s.vault.Unseal("webhook "+w.PublicID, w.Sealed)
	if err != nil {
		return nil, err
	}
	var e endpoint
	err = json.Unmarshal(text, &e)
	now := s.db.Now()
	e.Secrets = slices.DeleteFunc(e.Secrets, func(old secret) bool { return old.Until <= now })
	return &e, err
}

// CreateWebhook adds a webhook to an account. Its secret is never shown again.
func (s *Service) CreateWebhook(ctx context.Context, accountID int64, request wire.WebhookRequest) (*wire.WebhookConSecreto, error) {
	address, err := s.guard.checkURL(ctx, request.URL)
	if err != nil {
		return nil, err
	}
	w := &store.Webhook{PublicID: store.NewPublicID("wh"), AccountID: accountID, URL: masked(*address), CreatedAt: s.db.Now()}
	for _, event := range store.EventTypes {
		if slices.Contains(request.Eventos, string(event)) {
			w.Events = append(w.Events, event)
		}
	}
	e := &endpoint{URL: address.String()}
	text := e.addSecret()
	w.Sealed = s.seal(w, e)
	err = s.db.Write(ctx, func(tx *database.Tx) error {
		lockWebhooks(tx, accountID)
		existing, err := store.Webhooks(tx, accountID)
		if err != nil {
			return err
		}
		if len(existing) >= maxWebhooks {
			return wire.InvalidField("", "demasiados_elementos",
				"Esta empresa ya tiene "+strconv.Itoa(maxWebhooks)+" webhooks en este ambiente, que es el máximo. Elimine uno antes de crear otro.")
		}
		return store.InsertWebhook(tx, w)
	})
	return &wire.WebhookConSecreto{Webhook: wire.NewWebhook(w), Secreto: text}, err
}

// masked hides the user too, since a token often stands there alone.
func masked(address url.URL) string {
	if address.User != nil {
		address.User = url.User("xxxxx")
	}
	return address.String()
}

// lockWebhooks makes the changes to one account's webhooks take turns.
func lockWebhooks(tx *database.Tx, accountID int64) {
	tx.Lock("webhooks " + strconv.FormatInt(accountID, 10))
}

func (s *Service) changeWebhook(ctx context.Context, accountID int64, id string, change func(*database.Tx, *store.Webhook) error) error {
	return s.db.Write(ctx, func(tx *database.Tx) error {
		lockWebhooks(tx, accountID)
		w, err := store.FindWebhook(tx, accountID, id)
		if err != nil {
			return err
		}
		if w.DeletedAt != 0 {
			return database.ErrNotFound
		}
		return change(tx, w)
	})
}

// RotateWebhook gives a webhook a new secret. The one it had also signs for a day more.
func (s *Service) RotateWebhook(ctx context.Context, accountID int64, id string) (rotated *wire.WebhookConSecreto, err error) {
	err = s.changeWebhook(ctx, accountID, id, func(tx *database.Tx, w *store.Webhook) error {
		e, err := s.unseal(w)
		if err != nil {
			return err
		}
		if len(e.Secrets) >= maxSecrets {
			return wire.InvalidState.Refuse("Este webhook ya firma con %d secretos, que es el máximo. "+
				"Espere a que venza el más antiguo, 24 horas después de su rotación, o cree otro webhook.", maxSecrets)
		}
		e.Secrets[0].Until = tx.Now().Add(overlap)
		rotated = &wire.WebhookConSecreto{Webhook: wire.NewWebhook(w), Secreto: e.addSecret()}
		store.SealWebhook(tx, w.ID, s.seal(w, e))
		return nil
	})
	return rotated, err
}

// DeleteWebhook ends a webhook. Its pending deliveries are cancelled, and its log is kept.
func (s *Service) DeleteWebhook(ctx context.Context, accountID int64, id string) error {
	return s.changeWebhook(ctx, accountID, id, func(tx *database.Tx, w *store.Webhook) error {
		store.DeleteWebhook(tx, w.ID)
		outbox.Hurry(tx, outbox.Lane{Kind: webhookLanes, Owner: w.ID})
		return nil
	})
}
