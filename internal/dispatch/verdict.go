package dispatch

import (
	"cmp"
	"slices"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/notify"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/xades"
)

// verdict is what the SRI's answers about a clave come to. Its State is empty
// when they say nothing of the current version.
type verdict struct {
	sri.Authorization
	// version is the one that was authorised.
	version int
}

// judge lets an authorisation of any version win. A refusal counts only if it is
// of the current version: after reenviar, a query may still show the old one.
func judge(answers []sri.Authorization, versions []store.Version) verdict {
	var v verdict
	for _, answer := range answers {
		version := judgedVersion(answer, versions)
		switch {
		case version == 0: // nothing of ours was ever signed
		case answer.State == sri.Authorized:
			return verdict{answer, version}
		case answer.State == sri.Processing:
			v.Authorization = answer
		case version == len(versions) && v.State != sri.Processing && !answer.Fecha.Before(v.Fecha):
			v.Authorization = answer
		}
	}
	return v
}

// judgedVersion tells which signed version an answer is about: by its signature
// or, where the SRI left the document out, the last one signed before its date.
func judgedVersion(answer sri.Authorization, versions []store.Version) int {
	signed := versions
	if len(signed) > 0 && signed[len(signed)-1].Signed == nil {
		signed = signed[:len(signed)-1]
	}
	if len(signed) <= 1 {
		return len(signed)
	}
	if signature := xades.SignatureValue(answer.Comprobante); signature != "" {
		for _, version := range signed {
			if xades.SignatureValue(version.Signed) == signature {
				return version.Number
			}
		}
	}
	for _, version := range slices.Backward(signed) {
		if answer.Fecha.IsZero() || !answer.Fecha.Before(version.SignedAt.Time().Truncate(time.Second)) {
			return version.Number
		}
	}
	return 1
}

// authorize makes a locked comprobante AUTORIZADO, showing the version that was.
func authorize(tx *database.Tx, c *store.Comprobante, v verdict, earlier []store.Event) error {
	if v.version != c.Version {
		if err := store.RevertVersion(tx, c, v.version); err != nil {
			return err
		}
	}
	store.ResetCollisions(tx, c)
	c.Mensajes, c.AuthorizedAt = v.Messages, cmp.Or(database.At(v.Fecha), tx.Now())
	return settle(tx, c, store.Autorizado, earlier)
}

// settle is the one way into a final state: its event, webhooks and e-mail are
// queued together.
func settle(tx *database.Tx, c *store.Comprobante, estado store.Estado, earlier []store.Event) error {
	store.Record(tx, c, append(slices.Clip(earlier), store.Event{At: tx.Now(), Estado: estado})...)
	return notify.Settled(tx, c)
}
