package panel

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

const (
	searchPath = home + "/comprobantes"
	pageSize   = 25
	// longestSearch is the longest text that a comprobante can be found by: a name.
	longestSearch = 300

	// The filters that take in two states.
	waitingFilter  = "EN_COLA"
	rejectedFilter = "RECHAZADO"
)

// choice is an option of a filter.
type choice struct {
	Value, Name string
	estados     []store.Estado
}

var estadoChoices = func() []choice {
	all := []choice{
		{"", "Todos", nil},
		{waitingFilter, "En cola", []store.Estado{store.Pendiente, store.EnProceso}},
		{rejectedFilter, "Rechazados", []store.Estado{store.Devuelto, store.NoAutorizado}},
	}
	for _, estado := range store.Estados {
		all = append(all, choice{string(estado), estadoLabels[estado].Text, []store.Estado{estado}})
	}
	return all
}()

// pager holds the addresses of a list's first and next pages. Either may be "".
type pager struct{ First, Next string }

type results struct {
	store.Matches
	pager
	Lookup store.Lookup
	Estado string
	// Problem says why nothing was searched.
	Problem  string
	Filtered bool
	// Thorough is the address of the same search among all names.
	Thorough string

	Estados     []choice
	Tipos       []comprobante.Tipo
	MostParties int
}

func (v *visit) search() error {
	query := v.r.URL.Query()
	page := results{Estado: query.Get("estado"), Estados: estadoChoices, Tipos: comprobante.Tipos, MostParties: store.MostParties}
	page.Lookup, page.Problem = readLookup(query)
	if page.Problem != "" {
		v.status = http.StatusBadRequest
		return v.show(searchPage, "Comprobantes", page)
	}
	lookup := &page.Lookup
	page.Filtered = lookup.Text+page.Estado+string(lookup.Tipo)+string(lookup.From+lookup.To) != ""
	// A clave is often printed in groups.
	named, err := database.Optional(store.FindComprobante(v.read(), v.account.ID, strings.ToLower(comprobante.CleanIdentificacion(lookup.Text))))
	if err != nil {
		return err
	}
	if named != nil {
		return v.redirect(pathOf(named))
	}
	if cursor := query.Get("cursor"); cursor != "" {
		after, err := store.FindComprobante(v.read(), v.account.ID, cursor)
		if err != nil {
			return err
		}
		lookup.Cursor = after.ID
	}
	lookup.AccountID, lookup.Limit = v.account.ID, pageSize+1
	if page.Matches, err = lookup.Run(v.read()); err != nil {
		return err
	}
	page.Comprobantes, page.pager = paginate(v.r.URL, page.Comprobantes, func(c store.Comprobante) string { return c.PublicID })
	page.Thorough = changed(v.r.URL, url.Values{"nombres": {"todos"}, "cursor": nil})
	return v.show(searchPage, "Comprobantes", page)
}

// readLookup refuses a filter that it cannot apply: dropping it would answer another question.
func readLookup(query url.Values) (l store.Lookup, problem string) {
	l.Text, l.Thorough = strings.TrimSpace(query.Get("q")), query.Get("nombres") == "todos"
	l.Tipo = comprobante.TipoNamed(query.Get("tipo"))
	l.From, _ = comprobante.ParseDate(query.Get("desde")) // a bad date is "", and is told from none below
	l.To, _ = comprobante.ParseDate(query.Get("hasta"))
	estado := slices.IndexFunc(estadoChoices, func(c choice) bool { return c.Value == query.Get("estado") })
	switch {
	case !store.Storable(l.Text) || utf8.RuneCountInString(l.Text) > longestSearch:
		return store.Lookup{}, "La búsqueda debe ser un texto de hasta 300 caracteres."
	case estado < 0:
		return l, "Ese estado no existe. Elija uno de la lista."
	case l.Tipo == "" && query.Get("tipo") != "":
		return l, "Ese tipo no existe. Elija uno de la lista."
	case l.From == "" && query.Get("desde") != "", l.To == "" && query.Get("hasta") != "":
		return l, "«Desde» y «Hasta» deben ser fechas como 31/01/2027."
	case l.To != "" && l.From > l.To:
		return l, "«Desde» es posterior a «Hasta»."
	}
	l.Estados = estadoChoices[estado].estados
	return l, ""
}

// paginate takes a list that was read with one more than a page, which tells whether there is a next.
func paginate[T any](address *url.URL, found []T, cursor func(T) string) ([]T, pager) {
	var p pager
	if address.Query().Get("cursor") != "" {
		p.First = changed(address, url.Values{"cursor": nil})
	}
	if len(found) > pageSize {
		p.Next = changed(address, url.Values{"cursor": {cursor(found[pageSize-1])}})
	}
	return first(found, pageSize), p
}

// changed is an address with some parameters replaced or, where nil, removed.
func changed(address *url.URL, changes url.Values) string {
	query := address.Query()
	maps.Copy(query, changes)
	return (&url.URL{Path: address.Path, RawQuery: query.Encode()}).String()
}
