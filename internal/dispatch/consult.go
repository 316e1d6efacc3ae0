package dispatch

import (
	"context"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
)

// consultTimeout keeps `consultar` within a client's 30 s.
const consultTimeout = 25 * time.Second

// Consult asks the SRI about a comprobante now, records an authorisation or an
// annulment, and returns the comprobante with what the SRI said of it. If the SRI
// does not answer, the error is an *sri.Error. Refusals are left to the job.
func (d *Dispatcher) Consult(ctx context.Context, account *store.Account, c *store.Comprobante) (*store.Comprobante, sri.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, consultTimeout)
	defer cancel()
	status, err := d.status(ctx, account, c.Clave)
	if err != nil {
		return nil, "", err
	}
	var found verdict
	if !c.Estado.WasAuthorized() {
		if found, err = d.findAuthorization(ctx, account, c, status); err != nil {
			return nil, "", err
		}
	}
	id := c.ID
	err = d.db.Write(ctx, func(tx *database.Tx) (err error) {
		if c, err = store.LockComprobante(tx, id); err != nil {
			return err
		}
		store.Record(tx, c, store.Event{At: tx.Now(), Detail: consultDetail(status)})
		if found.State == sri.Authorized && !c.Estado.WasAuthorized() {
			outbox.Cancel(tx, tenants.SRILane(account), id)
			if err := authorize(tx, c, found, nil); err != nil {
				return err
			}
		}
		if status == sri.StatusAnnulled && c.Estado == store.Autorizado {
			return settle(tx, c, store.Anulado, nil)
		}
		return nil
	})
	return c, status, err
}

func (d *Dispatcher) findAuthorization(ctx context.Context, account *store.Account, c *store.Comprobante, status sri.Status) (verdict, error) {
	answers, err := d.authorizations(ctx, account, c.Clave)
	if err != nil {
		return verdict{}, err
	}
	// Read after the call, so that the version the SRI speaks of is among them.
	versions, err := store.Versions(d.db.Read(ctx), c.ID)
	if err != nil {
		return verdict{}, err
	}
	valid := status == sri.StatusAuthorized || status == sri.StatusAnnulling || status == sri.StatusAnnulled
	if valid && len(versions) == 1 {
		// The other service may show nothing of an old clave, and there is no doubt of the version.
		answers = append(answers, sri.Authorization{State: sri.Authorized})
	}
	return judge(answers, versions), nil
}

func consultDetail(status sri.Status) string {
	if status == sri.StatusUnknown {
		return "Consulta a pedido: el SRI no dio información."
	}
	return "Consulta a pedido: " + string(status) + "."
}
