package panel

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const deliveriesPath = home + "/entregas"

type deliveryLog struct {
	pager
	Deliveries  []store.Delivery
	Destination string
	Estado      store.DeliveryState

	Destinations []destination
	Estados      []store.DeliveryState
}

// destination is an option of the filter: everything, e-mail or one webhook.
type destination struct {
	Value, Name string
	webhookID   *int64
}

func (v *visit) deliveries() error {
	query := v.r.URL.Query()
	page := deliveryLog{
		Destination: query.Get("destino"), Estado: store.DeliveryState(query.Get("estado")), Estados: store.DeliveryStates,
		Destinations: []destination{{"", "Todos", nil}, {"correo", "Correo", new(int64)}},
	}
	webhooks, err := store.Webhooks(v.read(), v.account.ID)
	if err != nil {
		return err
	}
	for _, webhook := range webhooks {
		page.Destinations = append(page.Destinations, destination{webhook.PublicID, webhook.URL, &webhook.ID})
	}
	chosen := slices.IndexFunc(page.Destinations, func(d destination) bool { return d.Value == page.Destination })
	if chosen < 0 || page.Estado != "" && !slices.Contains(page.Estados, page.Estado) {
		return database.ErrNotFound
	}
	filter := store.DeliveryFilter{AccountID: v.account.ID, WebhookID: page.Destinations[chosen].webhookID, Estado: page.Estado, Limit: pageSize + 1}
	if cursor := query.Get("cursor"); cursor != "" {
		after, err := store.FindDelivery(v.read(), v.account.ID, cursor)
		if err != nil {
			return err
		}
		filter.Cursor = after.ID
	}
	found, err := store.Deliveries(v.read(), filter)
	if err != nil {
		return err
	}
	page.Deliveries, page.pager = paginate(v.r.URL, found, func(d store.Delivery) string { return d.PublicID })
	return v.show(deliveriesPage, "Entregas", page)
}

func (v *visit) redeliver() error {
	_, err := v.Notify.Redeliver(v.ctx, v.account.ID, v.r.PathValue("id"))
	return v.conclude(cmp.Or(v.referringPage(), deliveriesPath), notice{good, "La entrega volvió a la cola, y se intenta ahora."}, err)
}

// referringPage is the page of the panel that a form was on, with its filters, or "".
func (v *visit) referringPage() string {
	from, err := url.Parse(v.r.Referer())
	if err != nil {
		return ""
	}
	if from.Path = path.Clean(from.Path); !strings.HasPrefix(from.Path, home+"/") {
		return ""
	}
	return changed(from, nil)
}

func (v *visit) mail(c *store.Comprobante) error {
	var request wire.CorreoRequest
	typed := jsontree.Value{Kind: jsontree.String, Name: "email", Text: v.r.PostForm.Get("email")}
	if faults := comprobante.Decode(jsontree.Value{Kind: jsontree.Object, Items: []jsontree.Value{typed}}, &request); faults != nil {
		return v.conclude(pathOf(c), notice{}, wire.Invalid(faults...))
	}
	_, err := v.Notify.SendMail(v.ctx, c, request)
	return v.conclude(pathOf(c), notice{good, "El correo está en cola. Su resultado aparece en «Entregas», al final de esta página."}, err)
}
