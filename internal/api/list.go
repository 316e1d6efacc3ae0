package api

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const (
	defaultPage = 50
	largestPage = 500
)

func (c *call) list() error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	limit := filter.Limit
	filter.Limit++ // one more tells whether there is a next page
	found, err := store.Search(c.read(), filter)
	if err != nil {
		return err
	}
	var page wire.Pagina
	if len(found) > limit {
		found, page.Siguiente = found[:limit], &found[limit-1].PublicID
	}
	for i := range found {
		page.Datos = append(page.Datos, c.dialect.Comprobante(&found[i]))
	}
	return c.reply(http.StatusOK, page)
}

// filter refuses what it cannot apply. A client searches to learn whether a sale
// was invoiced, and a filter silently dropped would tell it yes.
func (c *call) filter() (store.Filter, error) {
	filter := store.Filter{AccountID: c.caller.Account.ID, Limit: defaultPage}
	query, err := url.ParseQuery(c.r.URL.RawQuery)
	if err != nil {
		return filter, wire.Invalid(badParameter("", "Los parámetros no están bien codificados; escriba «%» como %25 y «;» como %3B."))
	}
	var faults comprobante.Faults
	for _, name := range slices.Sorted(maps.Keys(query)) {
		value := strings.TrimSpace(query.Get(name))
		var problem string
		switch {
		case len(query[name]) > 1:
			problem = "Está repetido; envíelo una sola vez."
		case !store.Storable(value):
			problem = "Tiene caracteres que no son texto UTF-8."
		case name == "cursor" && value != "":
			after, err := store.FindComprobante(c.read(), filter.AccountID, value)
			if errors.Is(err, database.ErrNotFound) {
				problem = "Use el valor de «siguiente» de la página anterior."
			} else if err != nil {
				return filter, err
			} else {
				filter.Cursor = after.ID
			}
		case name != "cursor":
			problem = c.setFilter(&filter, name, value)
		}
		if problem != "" {
			faults = append(faults, badParameter(name, problem))
		}
	}
	if faults != nil {
		return filter, wire.Invalid(faults...)
	}
	return filter, nil
}

// setFilter applies one parameter, or says what is wrong with it.
func (c *call) setFilter(filter *store.Filter, name, value string) (problem string) {
	var err error
	switch name {
	case "referencia":
		filter.Referencia = comprobante.CleanText(value)
		return unless(filter.Referencia != "", "Está vacío.")
	case "idempotency_key":
		filter.IdempotencyKey = value
		return unless(value != "", "Está vacío.")
	case "identificacion":
		filter.Identificacion = comprobante.CleanIdentificacion(value)
		return unless(filter.Identificacion != "", "Está vacío.")
	case "estado":
		estado := store.Estado(strings.ReplaceAll(strings.ToUpper(value), " ", "_"))
		filter.Estados = c.dialect.Estados(estado)
		return unless(slices.Contains(store.Estados, estado), "Debe ser PENDIENTE, EN_PROCESO, AUTORIZADO, DEVUELTO, NO_AUTORIZADO o ANULADO.")
	case "tipo":
		filter.Tipo = store.TipoNamed(value)
		return unless(filter.Tipo != "", "Debe ser factura, nota_credito, retencion, nota_debito, guia_remision o liquidacion_compra.")
	case "desde":
		filter.From, err = comprobante.ParseDate(value)
	case "hasta":
		filter.To, err = comprobante.ParseDate(value)
	case "limite":
		filter.Limit, err = strconv.Atoi(value)
		return unless(err == nil && filter.Limit >= 1 && filter.Limit <= largestPage, "Debe ser un número entre 1 y 500.")
	default:
		return "No existe. Los parámetros son referencia, idempotency_key, estado, tipo, identificacion, desde, hasta, limite y cursor."
	}
	return unless(err == nil, "Debe ser una fecha como 2027-01-31 o 31/01/2027.")
}

func unless(valid bool, problem string) string {
	if valid {
		return ""
	}
	return problem
}

func badParameter(name, problem string) comprobante.Fault {
	return comprobante.Fault{Campo: name, Codigo: "parametro_invalido", Mensaje: problem}
}
