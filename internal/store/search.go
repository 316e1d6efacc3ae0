package store

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// Filter selects comprobantes of one account. Zero fields select all.
type Filter struct {
	AccountID      int64
	IdempotencyKey string
	Referencia     string
	Identificacion string
	// Estados holds the states wanted; a comprobante in any of them matches.
	Estados []Estado
	Tipo    comprobante.Tipo
	// From and To bound the date of issue, inclusive.
	From, To comprobante.Date
	// Cursor continues a listing after the comprobante with this ID.
	Cursor int64
	// OldestFirst reverses the usual order.
	OldestFirst bool
	Limit       int
}

// Search lists the comprobantes that match, newest first.
func Search(q database.Querier, f Filter) ([]Comprobante, error) {
	first, last, err := f.idRange(q)
	if err != nil || first > last {
		return nil, err
	}
	order := ` ORDER BY id DESC LIMIT ?`
	if f.OldestFirst {
		order = ` ORDER BY id LIMIT ?`
	}
	estados := f.Estados
	if len(estados) == 0 && f.Identificacion != "" {
		estados = Estados // its index is by state first
	} else if len(estados) == 0 {
		estados = []Estado{""}
	}
	// One page of ids for each state, each in the order of its index, then merged.
	var pages []string
	var args []any
	for _, estado := range estados {
		columns, err := f.columns(q, estado, first, last)
		if err != nil {
			return nil, err
		}
		conditions, values := f.conditions(columns)
		pages = append(pages, `SELECT id FROM (SELECT id FROM comprobantes WHERE id BETWEEN ? AND ?`+conditions+order+`) AS page`)
		args = append(append(append(args, first, last), values...), f.Limit)
	}
	return database.All(q, (*Comprobante).fields,
		selectComprobante+` WHERE c.id IN (`+strings.Join(pages, ` UNION ALL `)+`)`+order, append(args, f.Limit)...)
}

// idRange narrows the search to the ids that the dates and the cursor allow.
func (f Filter) idRange(q database.Querier) (first, last int64, err error) {
	last = math.MaxInt64
	if f.From != "" || f.To != "" {
		err = q.Query(`SELECT coalesce(min(first_id), 1), coalesce(max(last_id), 0) FROM series_days
			WHERE account_id = ? AND fecha BETWEEN ? AND ?`, []any{f.AccountID, f.From, f.lastDate()},
			func(row database.Row) error { return row.Scan(&first, &last) })
	}
	if f.Cursor != 0 && f.OldestFirst {
		first = max(first, f.Cursor+1)
	} else if f.Cursor != 0 {
		last = min(last, f.Cursor-1)
	}
	return first, last, err
}

func (f Filter) lastDate() comprobante.Date { return cmp.Or(f.To, "9999-12-31") }

// fewRows is how many rows are quick to read through, to test them for other columns.
const fewRows = 5000

// column is a column that has an index, and the value wanted in it.
type column struct{ name, value string }

// columns lists those that the filter sets, the most selective first. Where that
// is in doubt it counts: consumidor final may be half of the store, and a state may be none of it.
func (f Filter) columns(q database.Querier, estado Estado, first, last int64) ([]column, error) {
	columns := []column{{"referencia", f.Referencia}, {"identificacion", f.Identificacion}, {"estado", string(estado)}, {"tipo", string(f.Tipo)}}
	if f.Identificacion != "" {
		columns[1], columns[2] = column{"estado || identificacion", string(estado) + f.Identificacion}, column{}
	}
	if estado == Autorizado { // nearly all are
		columns[2], columns[3] = columns[3], columns[2]
	}
	columns = slices.DeleteFunc(columns, func(c column) bool { return c.value == "" })
	if len(columns) < 2 || f.Referencia != "" || f.IdempotencyKey != "" {
		return columns, nil
	}
	for i, c := range columns {
		rows, err := database.Value[int](q, `SELECT count(*) FROM (SELECT id FROM comprobantes
			WHERE account_id = ? AND `+c.name+` = ? AND id BETWEEN ? AND ? ORDER BY id LIMIT ?) AS sample`, f.AccountID, c.value, first, last, fewRows)
		if err != nil || rows < fewRows {
			columns[0], columns[i] = c, columns[0]
			return columns, err
		}
	}
	return columns, nil
}

// conditions leaves the first column as the only one that an index can serve, by
// appending an empty string to the others: SQLite's planner has no statistics to choose by.
func (f Filter) conditions(columns []column) (string, []any) {
	var sql strings.Builder
	var args []any
	indexed := f.IdempotencyKey != ""
	if indexed {
		sql.WriteString(` AND id IN (SELECT comprobante_id FROM idempotency_keys WHERE account_id = ? AND name = ?)`)
		args = append(args, f.AccountID, f.IdempotencyKey)
	} else {
		sql.WriteString(` AND account_id = ?`)
		args = append(args, f.AccountID)
	}
	if f.Referencia != "" {
		sql.WriteString(` AND referencia <> ''`) // admits the partial index
	}
	for _, column := range columns {
		sql.WriteString(` AND ` + column.name)
		if indexed {
			sql.WriteString(` || ''`)
		}
		sql.WriteString(` = ?`)
		args, indexed = append(args, column.value), true
	}
	if f.From != "" || f.To != "" {
		sql.WriteString(` AND fecha BETWEEN ? AND ?`)
		args = append(args, f.From, f.lastDate())
	}
	return sql.String(), args
}

// Walk calls visit for every comprobante that matches, oldest first, holding
// only a page of them at a time. Visit may use the database.
func Walk(q database.Querier, f Filter, visit func(*Comprobante) error) error {
	f.OldestFirst, f.Limit = true, 500
	for {
		page, err := Search(q, f)
		if err != nil || len(page) == 0 {
			return err
		}
		for i := range page {
			if err := visit(&page[i]); err != nil {
				return err
			}
		}
		f.Cursor = page[len(page)-1].ID
	}
}

// TipoNamed returns the type that a person means by its name or its route, or "".
func TipoNamed(name string) comprobante.Tipo {
	for _, tipo := range comprobante.Tipos {
		if strings.EqualFold(name, string(tipo)) || strings.EqualFold(name, tipo.Route()) {
			return tipo
		}
	}
	return ""
}
