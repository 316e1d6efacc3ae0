package panel

import (
	"context"
	"errors"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/files"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// resultWait lets the page that follows a resend show its result, when the SRI is quick.
const resultWait = 3 * time.Second

type detail struct {
	wire.Comprobante
	Email      string
	Events     []wire.Evento
	Related    []relation
	Deliveries []store.Delivery
	Replaced   bool
	SendsMail  bool
}

// relation is another comprobante, and what it is to this one.
type relation struct {
	Name  string
	Other *store.Comprobante
}

func pathOf(c *store.Comprobante) string { return searchPath + "/" + c.PublicID }

// onComprobante finds the comprobante that the address names, among the account's own.
func onComprobante(handle func(*visit, *store.Comprobante) error) func(*visit) error {
	return signedIn(func(v *visit) error {
		c, err := store.FindComprobante(v.read(), v.account.ID, v.r.PathValue("id"))
		if err != nil {
			return err
		}
		return handle(v, c)
	})
}

func (v *visit) comprobante(c *store.Comprobante) error {
	events, errEvents := store.Events(v.read(), c.ID)
	replacement, errReplacement := store.Replacement(v.read(), c.ID)
	related, errRelated := v.relations(c, replacement)
	deliveries, errDeliveries := store.Deliveries(v.read(), store.DeliveryFilter{AccountID: c.AccountID, ComprobanteID: c.ID, Limit: pageSize})
	if err := errors.Join(errEvents, errReplacement, errRelated, errDeliveries); err != nil {
		return err
	}
	return v.show(comprobantePage, c.Tipo.Title()+" "+c.Numero(), detail{
		Comprobante: wire.NewComprobante(c), Email: c.Summary.Email, Events: wire.NewEventos(events).Datos,
		Related: related, Deliveries: deliveries, Replaced: replacement != nil, SendsMail: v.Notify.SendsMail(),
	})
}

func (v *visit) relations(c, replacement *store.Comprobante) (all []relation, err error) {
	q := v.read()
	// An absent link is zero or "", which finds nothing.
	replaced, errReplaced := database.Optional(store.ComprobanteByID(q, c.ReplacesID))
	modified, errModified := database.Optional(store.ComprobanteByID(q, c.ModifiesID))
	twin, errTwin := database.Optional(store.FindComprobante(q, c.AccountID, c.DuplicateOf))
	notes, errNotes := store.NotesOf(q, c.ID)
	for _, r := range []relation{{"Reemplazado por", replacement}, {"Reemplaza a", replaced}, {"Modifica a", modified}, {"Posible duplicado de", twin}} {
		if r.Other != nil {
			all = append(all, r)
		}
	}
	for i := range notes {
		all = append(all, relation{"Nota de crédito", &notes[i]})
	}
	return all, errors.Join(errReplaced, errModified, errTwin, errNotes)
}

func (v *visit) xml(c *store.Comprobante) error {
	file, err := files.XML(v.read(), c)
	if errors.Is(err, files.ErrUnsigned) {
		return v.conclude(pathOf(c), notice{wary, "Aún no hay XML, porque el comprobante no está firmado."}, nil)
	}
	if err == nil {
		file.Serve(v.w)
	}
	return err
}

func (v *visit) pdf(c *store.Comprobante) error {
	file, err := files.PDF(v.ctx, v.read(), v.Issuing.Catalog, v.account, c)
	if err == nil {
		// Some browsers hold their own PDF viewer to the response's policy.
		v.w.Header().Set("Content-Security-Policy", noFraming)
		file.Serve(v.w)
	}
	return err
}

func (v *visit) resend(c *store.Comprobante) error {
	resent, err := v.Issuing.Resend(v.ctx, v.account, c, nil)
	done := notice{wary, "Quedó en cola para reenviarse con el mismo número. El resultado aparecerá en esta página."}
	if err == nil {
		ctx, cancel := context.WithTimeout(v.ctx, resultWait)
		defer cancel()
		if estado := v.Dispatcher.AwaitFinal(ctx, resent).Estado; estado.Rejected() {
			done = notice{bad, "Se reenvió, y el SRI lo rechazó de nuevo."}
		} else if estado.Final() {
			done = notice{good, "Se reenvió, y el SRI lo autorizó."}
		}
	}
	return v.conclude(pathOf(c), done, err)
}

func (v *visit) consult(c *store.Comprobante) error {
	_, status, err := v.Dispatcher.Consult(v.ctx, v.account, c)
	done := notice{neutral, "En el SRI consta como " + string(status) + "."}
	if silence := new(sri.Error); errors.As(err, &silence) {
		done, err = notice{bad, silence.Text + " El comprobante no cambió; repita la consulta más tarde."}, nil
	} else if status == sri.StatusUnknown {
		done = notice{wary, "El SRI no dio información sobre esta clave de acceso."}
	}
	return v.conclude(pathOf(c), done, err)
}
