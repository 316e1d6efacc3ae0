package issuing

import (
	"errors"
	"math/rand/v2"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
)

// create stores the order as a comprobante with its number, its charge and its
// work for the SRI. Every refusal comes before a number is taken.
func (o *order) create(tx *database.Tx, key, duplicateOf string) (*store.Comprobante, error) {
	links, err := o.lockLinks(tx)
	if err != nil {
		return nil, err
	}
	draft, err := o.build(links, tx.Now())
	if err != nil {
		return nil, err
	}
	if err := checkCertificate(&o.account.Company, tx.Now()); err != nil {
		return nil, err
	}
	series, err := o.lockSeries(tx, draft)
	if err != nil {
		return nil, err
	}
	// The date is taken with the series in hand, so that numbers run in date order across midnight.
	now := tx.Now()
	if draft, err = o.build(links, now); err != nil {
		return nil, err
	}
	if series.Credits != nil && *series.Credits < 1 {
		return nil, wire.InsufficientCredits.Refuse("No quedan créditos y no se creó nada. Agregue más con %s.", o.account.Command("credits add", "N"))
	}

	clave := comprobante.Clave{
		Fecha: draft.Fecha, Tipo: draft.Tipo, RUC: o.account.Company.Emisor.RUC, Ambiente: o.account.Ambiente,
		Series: draft.Series, Secuencial: store.TakeNumber(tx, &series.Series), Code: rand.IntN(100_000_000),
	}
	c := &store.Comprobante{
		ID: series.ComprobanteID, PublicID: store.NewPublicID("cmp"), AccountID: o.account.ID, SeriesID: series.ID, Secuencial: clave.Secuencial,
		Tipo: draft.Tipo, Clave: clave.String(), Fecha: draft.Fecha, Summary: draft.Summary,
		IdempotencyKey: key, DuplicateOf: duplicateOf, ModifiesID: links.modifiesID, ReplacesID: links.replacesID,
		Metered: series.Credits != nil, CreatedAt: now,
	}
	store.InsertComprobante(tx, c, o.summary, draft.XML(clave))
	outbox.Put(tx, tenants.SRILane(o.account), c.ID)
	if c.Metered {
		store.Charge(tx, c)
	}
	return c, nil
}

func checkCertificate(company *store.Company, now database.Time) error {
	if company.CanSign(now) {
		return nil
	}
	return wire.IssuerNotReady.Refuse("El certificado de firma no está vigente: vale del %s al %s. "+
		"Cargue uno vigente con `unavez company set --ruc %s --cert ARCHIVO.p12` y repita la solicitud.",
		comprobante.Today(company.NotBefore.Time()), comprobante.Today(company.NotAfter.Time()), company.Emisor.RUC)
}

// lockSeries returns the draft's series if it may issue. In produccion only an
// operator opens a series, so that neither a typo nor a move from another
// provider reuses numbers.
func (o *order) lockSeries(tx *database.Tx, draft *comprobante.Draft) (*store.IssuingSeries, error) {
	key := store.SeriesKey{AccountID: o.account.ID, Tipo: draft.Tipo, Code: draft.Series.String()}
	series, err := store.LockSeriesToIssue(tx, key)
	if errors.Is(err, database.ErrNotFound) && o.account.Ambiente == comprobante.Pruebas {
		store.OpenSeries(tx, key)
		series, err = store.LockSeriesToIssue(tx, key)
	}
	switch {
	case errors.Is(err, database.ErrNotFound):
		return nil, wire.IssuerNotReady.Refuse("La serie %s no está abierta. Ábrala con su siguiente número libre: %s.", key.Code, o.account.SeriesCommand(key.Tipo, key.Code))
	case err != nil:
		return nil, err
	case series.Held:
		return nil, wire.IssuerNotReady.Refuse("La serie %s está detenida porque el SRI podría tener ya sus siguientes números. "+
			"Revise el último en el portal del SRI y confirme el siguiente: %s.", key.Code, o.account.SeriesCommand(key.Tipo, key.Code))
	case series.Next > store.LastNumber:
		return nil, wire.IssuerNotReady.Refuse("La serie %s agotó sus números. Use otro punto de emisión; ábralo con `unavez series set`.", key.Code)
	}
	return series, nil
}
