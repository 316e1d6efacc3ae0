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
	ids, err := f.idRange(q)
	if err != nil || ids.first > ids.last {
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
		columns, err := f.columns(q, estado, ids)
		if err != nil {
			return nil, err
		}
		conditions, values := ids.bound(f.conditions(columns))
		pages = append(pages, `SELECT id FROM (SELECT id FROM comprobantes WHERE `+conditions+order+`) AS page`)
		args = append(append(args, values...), f.Limit)
	}
	return database.All(q, (*Comprobante).fields,
		selectComprobante+` WHERE c.id IN (`+strings.Join(pages, ` UNION ALL `)+`)`+order, append(args, f.Limit)...)
}

// idRange is the ids that the dates and the cursor allow.
type idRange struct{ first, last int64 }

func (f Filter) idRange(q database.Querier) (ids idRange, err error) {
	ids.last = math.MaxInt64
	if f.From != "" || f.To != "" {
		err = q.Query(`SELECT coalesce(min(first_id), 1), coalesce(max(last_id), 0) FROM series_days
			WHERE account_id = ? AND fecha BETWEEN ? AND ?`, []any{f.AccountID, f.From, f.lastDate()},
			func(row database.Row) error { return row.Scan(&ids.first, &ids.last) })
	}
	if f.Cursor != 0 && f.OldestFirst {
		ids.first = max(ids.first, f.Cursor+1)
	} else if f.Cursor != 0 {
		ids.last = min(ids.last, f.Cursor-1)
	}
	return ids, err
}

// bound adds only the ends that exclude something. Until it has statistics,
// PostgreSQL takes any range with two ends for a few rows, and walks it.
func (ids idRange) bound(conditions string, args []any) (string, []any) {
	if ids.first > 1 {
		conditions, args = conditions+` AND id >= ?`, append(args, ids.first)
	}
	if ids.last < math.MaxInt64 {
		conditions, args = conditions+` AND id <= ?`, append(args, ids.last)
	}
	return conditions, args
}

func (f Filter) lastDate() comprobante.Date { return cmp.Or(f.To, "9999-12-31") }

// fewRows is how many rows are quick to read through, to test them for other columns.
const fewRows = 5000

// column is a column that has an index, and the value wanted in it.
type column struct{ name, value string }

// columns lists those that the filter sets, the most selective first. Where that
// is in doubt it counts: consumidor final may be half of the store, and a state may be none of it.
func (f Filter) columns(q database.Querier, estado Estado, ids idRange) ([]column, error) {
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
		conditions, args := ids.bound(`account_id = ? AND `+c.name+` = ?`, []any{f.AccountID, c.value})
		rows, err := database.Value[int](q, `SELECT count(*) FROM (SELECT id FROM comprobantes WHERE `+conditions+` ORDER BY id LIMIT ?) AS sample`,
			append(args, fewRows)...)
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
		sql.WriteString(`id IN (SELECT comprobante_id FROM idempotency_keys WHERE account_id = ? AND name = ?)`)
		args = append(args, f.AccountID, f.IdempotencyKey)
	} else {
		sql.WriteString(`account_id = ?`)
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
