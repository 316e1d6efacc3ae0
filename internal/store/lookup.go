package store

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// MostParties is how many buyers or suppliers one name may stand for.
const MostParties = 20

// Lookup is a search for what a person typed, who need not say what it is.
type Lookup struct {
	Filter
	// Text is a number, an identification, a name, a referencia or an idempotency key. It must be Storable.
	Text string
	// Thorough reads every name, however many there are.
	Thorough bool
}

// Matches is a page of what a Lookup found, newest first.
type Matches struct {
	Comprobantes []Comprobante
	// Crowded says that the name is of more than MostParties, and the rest were left out.
	Crowded bool
	// Partial says that a Thorough lookup may find more.
	Partial bool
}

// Run tries every meaning of the text, within the filter.
func (l Lookup) Run(q database.Querier) (m Matches, err error) {
	clean := comprobante.CleanText(l.Text)
	if clean == "" {
		m.Comprobantes, err = Search(q, l.Filter)
		return m, err
	}
	all, err := l.numbered(q, clean)
	if err != nil {
		return m, err
	}
	var parties []string
	if parties, m.Partial, err = partiesNamed(q, l.AccountID, clean, l.Thorough, MostParties+1); err != nil {
		return m, err
	}
	m.Crowded = len(parties) > MostParties
	for _, filter := range l.meanings(clean, parties[:min(len(parties), MostParties)]) {
		found, err := Search(q, filter)
		if err != nil {
			return m, err
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b Comprobante) int { return cmp.Compare(b.ID, a.ID) })
	all = slices.CompactFunc(all, func(a, b Comprobante) bool { return a.ID == b.ID })
	m.Comprobantes = all[:min(len(all), l.Limit)]
	return m, nil
}

func (l Lookup) meanings(clean string, parties []string) []Filter {
	filters := []Filter{l.Filter, l.Filter}
	filters[0].IdempotencyKey, filters[1].Referencia = l.Text, clean
	for _, identificacion := range append(parties, comprobante.CleanIdentificacion(clean)) {
		if l.Identificacion = identificacion; identificacion != "" {
			filters = append(filters, l.Filter)
		}
	}
	return filters
}

// numeroPattern reads 001-001-000000123, 1-1-123, those 15 digits together, or just 123.
var numeroPattern = regexp.MustCompile(`^(?:(\d{1,3})[\pP ]+(\d{1,3})[\pP ]+(\d{1,9})|(\d{3})(\d{3})(\d{9})|#?(\d{1,9}))$`)

// numbered finds a number in every series that the text and the filter allow.
func (l Lookup) numbered(q database.Querier, text string) ([]Comprobante, error) {
	parts := numeroPattern.FindStringSubmatch(text)
	if parts == nil {
		return nil, nil
	}
	secuencial, _ := strconv.ParseInt(parts[3]+parts[6]+parts[7], 10, 64) // the pattern admits only digits
	found, err := database.All(q, (*Comprobante).fields,
		selectComprobante+` WHERE c.series_id IN (SELECT id FROM series WHERE account_id = ?) AND c.secuencial = ?`, l.AccountID, secuencial)
	series, _ := comprobante.ParseSeries(parts[1] + parts[4] + "-" + parts[2] + parts[5]) // zero, which is no series, for 000
	return slices.DeleteFunc(found, func(c Comprobante) bool {
		return parts[7] == "" && c.ParsedClave().Series != series || !l.admits(&c)
	}), err
}

func (l Lookup) admits(c *Comprobante) bool {
	return (l.Cursor == 0 || c.ID < l.Cursor) && (l.Tipo == "" || c.Tipo == l.Tipo) &&
		(len(l.Estados) == 0 || slices.Contains(l.Estados, c.Estado)) && l.From <= c.Fecha && c.Fecha <= l.lastDate()
}
