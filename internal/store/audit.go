package store

import (
	"math"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
)

// stream scans each row into the same fields and calls visit, which must not use the database.
func stream(q database.Querier, fields []any, visit func(), statement string, args ...any) error {
	return q.Query(statement, args, func(row database.Row) error {
		err := row.Scan(fields...)
		if err == nil {
			visit()
		}
		return err
	})
}

// Jump is a run of numbers, From to To inclusive, that `series set` passed over.
type Jump struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Jumps lists a series' jumps in order.
func Jumps(q database.Querier, seriesID int64) ([]Jump, error) {
	return database.All(q, func(j *Jump) []any { return []any{&j.From, &j.To} },
		`SELECT from_number, to_number - 1 FROM series_jumps WHERE series_id = ? ORDER BY from_number`, seriesID)
}

// EachNumber calls visit with the secuencial of every comprobante of a series,
// in order. Visit must not use the database.
func EachNumber(q database.Querier, seriesID int64, visit func(int64)) error {
	var number int64
	return stream(q, []any{&number}, func() { visit(number) },
		`SELECT secuencial FROM comprobantes WHERE series_id = ? ORDER BY secuencial`, seriesID)
}

// CreditedFacturas lists, in order, up to limit of the ids above after that notas de crédito refer to.
func CreditedFacturas(q database.Querier, after int64, limit int) ([]int64, error) {
	return database.Values[int64](q, `SELECT DISTINCT modifies_id FROM comprobantes
		WHERE modifies_id > ? AND modifies_id <> 0 ORDER BY modifies_id LIMIT ?`, after, limit)
}

// EachLinkedPair is PossibleDuplicates with no limit, giving only public ids. Visit must not use the database.
func EachLinkedPair(q database.Querier, accountID int64, visit func(earlier, later string, reason DuplicateReason)) error {
	for _, link := range duplicateLinks {
		var earlier, later string
		err := stream(q, []any{&earlier, &later}, func() { visit(earlier, later, link.reason) },
			`SELECT (SELECT public_id FROM comprobantes WHERE id = pair.earlier), (SELECT public_id FROM comprobantes WHERE id = pair.later)
			FROM (`+link.pairs()+`) AS pair`, accountID, int64(math.MaxInt64))
		if err != nil {
			return err
		}
	}
	return nil
}

// EachLookalikePair calls visit with the public ids of an account's comprobantes
// that count and have the type, referencia, other party and total of an earlier
// one, unless EachLinkedPair gives the later. Visit must not use the database.
func EachLookalikePair(q database.Querier, accountID int64, visit func(earlier, later string)) error {
	var (
		sale, current [3]string
		id            string
		summary       comprobante.Summary
		linked        bool
		latest        = map[comprobante.Amount]string{}
	)
	return stream(q, []any{&sale[0], &sale[1], &sale[2], &id, jsonColumn{&summary}, &linked}, func() {
		if sale != current {
			current, latest = sale, map[comprobante.Amount]string{}
		}
		total := summary.Totales.ImporteTotal
		if earlier, seen := latest[total]; seen && !linked {
			visit(earlier, id)
		}
		latest[total], summary = id, comprobante.Summary{}
	}, `SELECT c.referencia, c.tipo, c.identificacion, c.public_id, v.summary,
			coalesce(`+duplicateLinks[0].earlier()+`, `+duplicateLinks[1].earlier()+`) IS NOT NULL
		FROM comprobantes c JOIN versions v ON v.comprobante_id = c.id AND v.version = c.version
		WHERE c.account_id = ? AND c.referencia <> '' AND c.estado NOT IN `+notCounting+` AND c.referencia IN
			(SELECT referencia FROM comprobantes WHERE account_id = ? AND referencia <> '' GROUP BY referencia HAVING count(*) > 1)
		ORDER BY c.referencia, c.tipo, c.identificacion, c.id`, accountID, accountID)
}
